// Package mpi joins the processes that mpirun or srun started. With the build tag
// "mpi" it is a thin layer over the system's MPI; without it, it has no cgo and
// only says what to install.
package mpi

import (
	"fmt"
	"os"
	"strconv"
)

// sizeVariables are where Open MPI, MPICH and Slurm tell a process how many they started.
var sizeVariables = []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}

// World is all the processes of a job, as one of them sees it. It is for one goroutine at a time.
type World struct {
	rank, size int
	// neighbours counts the ranks on this machine, and processors what they share.
	neighbours, processors int
}

// Join returns the world that this process was started in, or nil if it was started alone.
func Join() (*World, error) {
	size := launched()
	if size < 2 || os.Getenv("STRATA_MPI") == "off" {
		return nil, nil
	}
	w, err := join()
	if err != nil {
		return nil, fmt.Errorf("this is one of %d processes that were started together, but %w. To let each train by itself, set STRATA_MPI=off", size, err)
	}
	if w.size == 1 {
		w.Leave()
		return nil, fmt.Errorf("%d processes were started together, but the MPI library finds this one alone; "+
			"use the mpirun that belongs to the mpicc of the build, or srun with its --mpi option", size)
	}
	return w, nil
}

func launched() int {
	for _, name := range sizeVariables {
		if size, err := strconv.Atoi(os.Getenv(name)); err == nil {
			return size
		}
	}
	return 1
}

// Rank numbers this process from 0.
func (w *World) Rank() int { return w.rank }

// Size returns the number of processes.
func (w *World) Size() int { return w.size }

// Neighbours returns the number of processes on this machine, this one among them.
func (w *World) Neighbours() int { return w.neighbours }

// Processors returns this process's share of the machine's processors.
func (w *World) Processors() int { return max(w.processors/w.neighbours, 1) }

// Sum32 replaces each value by its sum over the processes.
func (w *World) Sum32(values []float32) error { return sum(values) }

// Sum64 replaces each value by its sum over the processes.
func (w *World) Sum64(values []float64) error { return sum(values) }

// Leave waits until all processes have left.
func (w *World) Leave() { leave() }

// Abort ends all processes with an exit status.
func (w *World) Abort(status int) { abort(status) }
