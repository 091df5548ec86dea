//go:build mpi

package mpi

/*
#if !__has_include(<mpi.h>)
#error "the tag mpi needs MPI's own compiler: install Open MPI or MPICH, and build with CC=mpicc"
#endif
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

// usable counts the processors that any rank of the machine may run on. A scheduler or a
// container grants a job only some, and a launcher may bind each rank to its own.
static int usable(MPI_Comm machine) {
#ifdef __linux__
	cpu_set_t set;
	if (sched_getaffinity(0, sizeof set, &set) != 0) CPU_ZERO(&set);
	MPI_Allreduce(MPI_IN_PLACE, &set, sizeof set, MPI_BYTE, MPI_BOR, machine);
	if (CPU_COUNT(&set) > 0) return CPU_COUNT(&set);
#endif
	return sysconf(_SC_NPROCESSORS_ONLN);
}

// MPI's handles are macros that differ between libraries, so Go never sees one.
static int join(int *rank, int *size, int *neighbours, int *processors) {
	int level, status = MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
	if (status != MPI_SUCCESS || level < MPI_THREAD_SERIALIZED) return 0;
	MPI_Comm machine;
	MPI_Comm_rank(MPI_COMM_WORLD, rank);
	MPI_Comm_size(MPI_COMM_WORLD, size);
	MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
	MPI_Comm_size(machine, neighbours);
	*processors = usable(machine);
	MPI_Comm_free(&machine);
	return 1;
}

static int sum(void *values, int count, int bytes) {
	return MPI_Allreduce(MPI_IN_PLACE, values, count, bytes == 4 ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void leave(void) { MPI_Finalize(); }
static void stop(int status) { MPI_Abort(MPI_COMM_WORLD, status); }
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"
)

// mostValues keeps a count within MPI's int, and its bytes too.
const mostValues = 1 << 27

var leaving, left = make(chan struct{}), make(chan struct{})

// join keeps a thread waiting, since MPI must be finalised on the one that
// initialised it. The calls between may come from any thread, one at a time.
func join() (*World, error) {
	joined := make(chan *World)
	go func() {
		runtime.LockOSThread()
		var rank, size, neighbours, processors C.int
		if C.join(&rank, &size, &neighbours, &processors) == 0 {
			close(joined)
			return
		}
		joined <- &World{rank: int(rank), size: int(size), neighbours: int(neighbours), processors: int(processors)}
		<-leaving
		C.leave()
		close(left)
	}()
	if w := <-joined; w != nil {
		return w, nil
	}
	return nil, errors.New("the MPI library did not start with MPI_THREAD_SERIALIZED, which Go's threads need")
}

func leave() {
	close(leaving)
	<-left
}

func sum[T float32 | float64](values []T) error {
	for part := range slices.Chunk(values, mostValues) {
		if status := C.sum(unsafe.Pointer(&part[0]), C.int(len(part)), C.int(unsafe.Sizeof(part[0]))); status != 0 {
			return fmt.Errorf("MPI_Allreduce failed with the code %d", status)
		}
	}
	return nil
}

func abort(status int) { C.stop(C.int(status)) }
