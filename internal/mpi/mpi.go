// Package mpi joins the processes that mpirun or srun started. With the build tag
// "mpi" it is a thin layer over the system's MPI; without it, it has no cgo and
// only says what to install.
package mpi

import (
	"fmt"
	"os"
	"strconv"
)

// World is all the processes of a job, as one of them sees it. It is for one goroutine at a time.
type World struct {
	rank, size int
	// neighbours counts the ranks on this machine, and processors what they share.
	neighbours, processors int
}

// Join returns the world that this process was started in, or nil if it was started alone.
func Join() (*World, error) {
	size := launched()
	if size == 1 || os.Getenv("STRATA_MPI") == "off" {
		return nil, nil
	}
	w, err := join()
	if err != nil {
		return nil, fmt.Errorf("this process was started as a rank of a parallel job, but %w. To let each train by itself, set STRATA_MPI=off", err)
	}
	if w.size > 1 {
		return w, nil
	}
	if w.Leave(); size == untold {
		return nil, nil
	}
	return nil, fmt.Errorf("%d processes were started together, but the MPI library finds this one alone; "+
		"use the mpirun that belongs to the mpicc of the build, or srun with its --mpi option", size)
}

// untold is the size of a job whose launcher leaves it to the MPI library to ask.
const untold = 0

// launched returns how many processes were started together. Slurm comes after
// the mpiruns, which start their own daemons as its tasks.
func launched() int {
	for _, variable := range []struct {
		name   string
		isSize bool
	}{
		{"OMPI_COMM_WORLD_SIZE", true}, // Open MPI
		{"PMI_SIZE", true},             // MPICH
		{"PMI_PORT", false},            // MPICH with -pmi-port
		{"SLURM_STEP_NUM_TASKS", true},
		{"PMIX_RANK", false}, // any other launcher that speaks PMIx
	} {
		if variable.name == "SLURM_STEP_NUM_TASKS" && inSlurmShell() {
			return 1
		}
		value := os.Getenv(variable.name)
		if size, err := strconv.Atoi(value); variable.isSize && err == nil {
			return max(size, 1)
		} else if !variable.isSize && value != "" {
			return untold
		}
	}
	return 1
}

// inSlurmShell reports whether this process was typed into the shell of srun --pty,
// and so only inherits that step's variables. A task of its own has SLURM_TASK_PID for its id.
func inSlurmShell() bool {
	return os.Getenv("SLURM_PTY_PORT") != "" && os.Getenv("SLURM_TASK_PID") != strconv.Itoa(os.Getpid())
}

// Rank numbers this process from 0.
func (w *World) Rank() int { return w.rank }

// Size returns the number of processes.
func (w *World) Size() int { return w.size }

// Neighbours returns the number of processes on this machine, this one among them.
func (w *World) Neighbours() int { return w.neighbours }

// Processors returns this process's share of the processors that the machine's ranks may run on.
func (w *World) Processors() int { return max(w.processors/w.neighbours, 1) }

// Sum32 replaces each value by its sum over the processes.
func (w *World) Sum32(values []float32) error { return sum(values) }

// Sum64 replaces each value by its sum over the processes.
func (w *World) Sum64(values []float64) error { return sum(values) }

// Leave waits until all processes have left.
func (w *World) Leave() { leave() }

// Abort ends all processes with an exit status.
func (w *World) Abort(status int) { abort(status) }
