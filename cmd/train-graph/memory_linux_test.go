//go:build !race

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestThePeakStaysUnderTheMemoryKey(t *testing.T) {
	for name, c := range map[string]struct {
		rows, numbers, labels int
		megabytes             int64
		flags                 string
	}{
		"many classes":    {8000, 3, 1000, 100, "-target c"},
		"many categories": {6000, 3, 4000, 180, "-set data.columns.c.kind=category"},
		"many columns":    {300, 5000, 3, 175, ""},
		"a detector":      {5000, 40, 3, 150, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			random := rand.New(rand.NewPCG(1, 2))
			var table strings.Builder
			for j := range c.numbers {
				fmt.Fprintf(&table, "x%d,", j)
			}
			table.WriteString("c\n")
			for i := range c.rows {
				for range c.numbers {
					fmt.Fprintf(&table, "%.4g,", random.NormFloat64())
				}
				fmt.Fprintf(&table, "k%d\n", i%c.labels)
			}
			put(t, "rows.csv", table.String())
			cmd := process(t, strings.Fields(fmt.Sprintf("-data rows.csv -set finetune.epochs=1 -threads 1 -set memory=%dMB %s", c.megabytes, c.flags))...)
			cmd.Env = append(cmd.Env, asCommand+"="+withStatus)
			out, _ := cmd.CombinedOutput()
			// The parent's peak would count in the child's resource usage.
			_, status, _ := strings.Cut(string(out), "VmHWM:")
			var peak int64
			if _, err := fmt.Sscan(status, &peak); err != nil || !cmd.ProcessState.Success() {
				t.Fatalf("%v\n%s", err, out)
			}
			if peak *= 1024; peak > c.megabytes*1e6 {
				t.Errorf("the peak was %d MB, and the key allows %d", peak/1e6, c.megabytes)
			}
		})
	}
}
