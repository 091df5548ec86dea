package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// shuffledDays writes days.csv, whose y counts 100 days, in a random order. Each ten days are a batch.
func shuffledDays(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	table := "day,batch,x,y\n"
	for _, day := range rand.New(rand.NewPCG(1, 2)).Perm(100) {
		table += fmt.Sprintf("%s,b%d,%d.5,%d.5\n", time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), day/10, day%7, day)
	}
	put(t, "days.csv", table)
}

func TestSplitsGoByTime(t *testing.T) {
	shuffledDays(t)
	const line = "-data days.csv -target y -set data.time=day -set data.test_fraction=0.22 -set finetune.epochs=1 -set data.cache=cache -out "
	for run, want := range map[string]struct {
		set  string
		rows int
	}{"plain": {"data.ignore=[batch]", 22}, "streamed": {"data.stream=true", 22}, "groups": {"data.group=batch", 20}} {
		if got := summaryOf(t, line+run, "-set", want.set).Test.Rows; got != want.rows {
			t.Errorf("%s has %d test rows; want %d", run, got, want.rows)
		}
		// The same figure from a file of the last days shows that those were held out.
		latest := "day,x,batch,y\n"
		for day := 100 - want.rows; day < 100; day++ {
			latest += fmt.Sprintf("%s,%d.5,b%d,%d.5\n", time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), day%7, day/10, day)
		}
		put(t, "latest.csv", latest)
		held, given := fromJSON[map[string]any](t, succeed(t, "eval", "-run", run).stdout), fromJSON[map[string]any](t, succeed(t, "eval", "-run", run, "-in", "latest.csv").stdout)
		if !near(fmt.Sprint(held["mse"]), given["mse"].(float64), 0.01) {
			t.Errorf("%s: the test rows give %v, but the latest rows %v", run, held, given)
		}
	}
}

func TestBadClocksAreRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for times, want := range map[string]string{
		"1,2,,4":                          `t.csv:4: column "at" is empty`,
		"2024-01-01,2024-01-02,3,4":       `t.csv:4: column "at" holds "3"`,
		"01/02/2024,01/03/2024,x,y":       `t.csv:2: column "at" holds "01/02/2024"`,
		"2024-01,2024-01,2024-01,2024-01": "all rows have the same time",
	} {
		table := "at,x\n"
		for i, cell := range strings.Split(times, ",") {
			table += fmt.Sprintf("%s,%d.5\n", cell, i*i)
		}
		put(t, "t.csv", table)
		refuse(t, exitBadInput, want, "-data", "t.csv", "-set", "data.time=at", "-set", "data.test_fraction=0.5")
	}
}
