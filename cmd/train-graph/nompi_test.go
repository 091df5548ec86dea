//go:build !mpi

package main

import "testing"

func TestDefaultBuildRefusesToRunAsARank(t *testing.T) {
	workshop(t, 60, 6)
	for _, variable := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "4")
			refuse(t, exitBadInput, "-tags mpi", "-model", "small.yaml")
			refuse(t, exitBadInput, "-tags mpi", "resume", "run")
		})
	}
	t.Setenv("PMI_SIZE", "4")
	t.Setenv("STRATA_MPI", "off")
	succeed(t, "-model", "small.yaml", "-out", "run")
}
