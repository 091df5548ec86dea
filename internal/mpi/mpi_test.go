package mpi

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestEachLauncherIsRecognised(t *testing.T) {
	for environment, want := range map[string]int{
		"":                                   1,
		"OMPI_COMM_WORLD_SIZE=1 PMIX_RANK=0": 1,
		"OMPI_COMM_WORLD_SIZE=8 PMIX_RANK=0 SLURM_STEP_NUM_TASKS=2":                           8,
		"PMI_SIZE=8 SLURM_STEP_NUM_TASKS=1":                                                   8,
		"PMI_PORT=node:5000 SLURM_STEP_NUM_TASKS=1":                                           untold,
		"SLURM_STEP_NUM_TASKS=4 PMIX_RANK=3":                                                  4,
		"PMIX_RANK=0":                                                                         untold,
		"SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1 PMIX_RANK=0":                                 1,
		"SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1 OMPI_COMM_WORLD_SIZE=2":                      2,
		"SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1 SLURM_TASK_PID=" + strconv.Itoa(os.Getpid()): 4,
	} {
		for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMI_PORT", "SLURM_STEP_NUM_TASKS", "PMIX_RANK", "SLURM_PTY_PORT", "SLURM_TASK_PID"} {
			t.Setenv(name, "")
		}
		for setting := range strings.FieldsSeq(environment) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
		}
		if got := launched(); got != want {
			t.Errorf("%q gives %d processes; want %d", environment, got, want)
		}
	}
}
