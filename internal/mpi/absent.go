//go:build !mpi

package mpi

import "errors"

var errAbsent = errors.New("this train-graph was built without MPI. Install an MPI (on Debian: apt install openmpi-bin libopenmpi-dev), " +
	"and then `CC=mpicc go install -tags mpi github.com/strata/strata/cmd/train-graph@latest`")

func join() (*World, error)              { return nil, errAbsent }
func sum[T float32 | float64]([]T) error { return errAbsent }
func leave()                             {}
func abort(int)                          {}
