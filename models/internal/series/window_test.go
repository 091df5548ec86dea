package series

import (
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
)

func table(t *testing.T, rows ...string) *dataset.Table {
	t.Helper()
	var cells [][]string
	for _, row := range rows {
		cells = append(cells, strings.Fields(row))
	}
	made, err := dataset.FromText([]string{"at", "pump", "x"}, cells)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func expectColumns(t *testing.T, got *dataset.Table, want map[string][]float64) {
	t.Helper()
	for name, values := range want {
		if c, err := got.Column(name); err != nil || !slices.Equal(c.Numbers, values) {
			t.Errorf("%s is %v, %v; want %v", name, c.Numbers, err, values)
		}
	}
}

func TestWindowsFollowTheClockWithinAGroup(t *testing.T) {
	w := &Window{Length: 3, Time: "at", Group: "pump", Gap: 10, Inputs: []string{"x"}}
	h, err := w.Link(table(t, "3 a 13", "1 b 21", "1 a 11", "2 a 12", "1 b 22", "50 a 14", "51 a 15"))
	if err != nil {
		t.Fatal(err)
	}
	expectColumns(t, h.Rows(0, 7), map[string][]float64{
		"x": {13, 21, 11, 12, 22, 14, 15}, "x[-1]": {12, 21, 11, 11, 21, 14, 14}, "x[-2]": {11, 21, 11, 11, 21, 14, 14}, depthColumn: {2, 0, 0, 1, 1, 0, 1},
	})
	if len(h.Notes) != 3 {
		t.Errorf("the notes are %q; want one each on the order, the repeated time and the gap", h.Notes)
	}
}

func TestOneSeriesInOrderSharesItsStorage(t *testing.T) {
	h, err := (&Window{Length: 3, Inputs: []string{"x"}}).Link(table(t, "1 a 1", "1 a 2", "1 a 3", "1 a 4"))
	if err != nil || !h.Shares() {
		t.Fatalf("the windows take memory of their own, or %v", err)
	}
	expectColumns(t, h.Rows(0, 4), map[string][]float64{"x[-1]": {1, 1, 2, 3}, "x[-2]": {1, 1, 1, 2}})
	expectColumns(t, h.Rows(2, 4), map[string][]float64{"x[-1]": {2, 3}, "x[-2]": {1, 2}})
}

func TestAStreamRemembersEachGroup(t *testing.T) {
	s := Stream{Window: &Window{Length: 3, Time: "at", Group: "pump", Inputs: []string{"x"}}}
	var last *dataset.Table
	for _, run := range [][]string{{"1 a 11", "1 b 21", "2 a 12", "3 a 13"}, {"4 a 14"}, {"2 b 22", "5 a 15"}} {
		var err error
		if last, err = s.Next(table(t, run...)); err != nil {
			t.Fatal(err)
		}
	}
	expectColumns(t, last, map[string][]float64{"x[-1]": {21, 14}, "x[-2]": {21, 13}, depthColumn: {1, 2}})
	if s.tail.Len() != 4 {
		t.Errorf("it remembers %d rows; want two of each group", s.tail.Len())
	}
	if _, err := s.Next(table(t, "4.5 a 0")); err == nil || !strings.Contains(err.Error(), "is earlier than") {
		t.Errorf("a late row gives %v", err)
	}
}
