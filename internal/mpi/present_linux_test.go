//go:build mpi

package mpi

import (
	"os"
	"os/exec"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

// The test starts itself again on one processor, since MPI starts once in a process.
func TestMPICountsOnlyTheProcessorsGranted(t *testing.T) {
	if os.Getenv("CONFINED") != "" {
		w, err := join()
		if err != nil {
			t.Fatal(err)
		}
		if w.Leave(); w.Processors() != 1 {
			t.Errorf("got %d processors; want 1", w.Processors())
		}
		return
	}
	var granted unix.CPUSet
	if err := unix.SchedGetaffinity(0, &granted); err != nil {
		t.Fatal(err)
	}
	first := 0
	for !granted.IsSet(first) {
		first++
	}
	confined := exec.Command("taskset", "-c", strconv.Itoa(first), os.Args[0], "-test.run", t.Name())
	confined.Env = append(os.Environ(), "CONFINED=1", "OMPI_MCA_ess_singleton_isolated=1")
	if out, err := confined.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
