package disk

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/strata/strata/dataset"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// numbered returns rows whose three fields, one of each kind of record, all tell their number.
func numbered(first, rows, width int) dataset.Set {
	dense, bytes, labels := dataset.NewMatrix(rows, width), dataset.Bytes{Rows: rows, Cols: 3, Divisor: 2}, make([]int, rows)
	for i := range rows {
		for j := range width {
			dense.Row(i)[j] = float32(first + i + j)
		}
		bytes.Data, labels[i] = append(bytes.Data, 7, uint8(first+i), 9), (first+i)%11
	}
	return dataset.Set{"dense": dense, "bytes": bytes, "sparse": must(dataset.OneHot(labels, 11))}
}

func setOf(t *testing.T, c Cache, stamp string, rows, width int) (set *Set, made bool) {
	t.Helper()
	set = must(c.Set(t.Context(), "set", stamp, func(add func(dataset.Set) error) (_ []string, err error) {
		made = true
		for first := 0; first < rows && err == nil; first += 333 {
			err = add(numbered(first, min(333, rows-first), width))
		}
		return []string{"a note"}, err
	}))
	t.Cleanup(func() { _ = set.Close() })
	return set, made
}

// readNumbers returns the numbers of some rows, once all their fields agree.
func readNumbers(t *testing.T, s *Set, shuffle uint64, first, rows int) (numbers []int) {
	t.Helper()
	b := dataset.Batch{}
	for name, width := range s.Widths() {
		b[name] = dataset.NewMatrix(rows, width)
	}
	if err := s.Read(b, shuffle, first); err != nil {
		t.Fatal(err)
	}
	for i := range rows {
		row := b["dense"].Row(i)
		n := int(row[0])
		if int(row[len(row)-1]) != n+len(row)-1 || b["bytes"].Row(i)[1] != float32(uint8(n))/2 || slices.Index(b["sparse"].Row(i), 1) != n%11 {
			t.Fatalf("the fields of row %d disagree", n)
		}
		numbers = append(numbers, n)
	}
	return numbers
}

func TestOrderIsOnePermutationHoweverItIsRead(t *testing.T) {
	for _, size := range []struct{ rows, width int }{{1, 4}, {5000, 2}, {9001, 1000}} { // the last has two windows
		set, _ := setOf(t, Cache{t.TempDir()}, "", size.rows, size.width)
		var orders [][]int
		for _, shuffle := range []uint64{0, 1, 77} {
			var whole []int
			for first := 0; first < size.rows; first += 100 {
				whole = append(whole, readNumbers(t, set, shuffle, first, min(100, size.rows-first))...)
			}
			if sorted := slices.Compact(slices.Sorted(slices.Values(whole))); len(sorted) != size.rows || sorted[size.rows-1] != size.rows-1 {
				t.Fatalf("%d of %d rows were read", len(sorted), size.rows)
			}
			for first := 30; first+45 <= size.rows; first += 700 { // as one rank of several reads
				if !slices.Equal(readNumbers(t, set, shuffle, first, 45), whole[first:first+45]) {
					t.Fatalf("a share from %d on has other rows than the whole", first)
				}
			}
			orders = append(orders, whole)
		}
		if !slices.IsSorted(orders[0]) || size.rows > 1 && slices.Equal(orders[1], orders[2]) {
			t.Errorf("%d rows: the stored order is shuffled, or two shuffles are equal", size.rows)
		}
	}
}

func TestBatchesOfSortedRowsAreMixed(t *testing.T) {
	const rows, batch = 9001, 200
	set, _ := setOf(t, Cache{t.TempDir()}, "", rows, 1000)
	if w := set.entry.windowAt(5, 0); w.to == rows {
		t.Fatal("the set has only one window")
	}
	for first := 0; first+batch <= rows; first += batch {
		early := 0
		for _, n := range readNumbers(t, set, 5, first, batch) {
			early += 1 - 2*n/rows
		}
		if early < batch*3/10 || early > batch*7/10 {
			t.Errorf("%d of the %d rows from %d on are from the first half", early, batch, first)
		}
	}
}

func TestEntryIsMadeOnceForEachStamp(t *testing.T) {
	c := Cache{t.TempDir()}
	var times atomic.Int32
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if set, made := setOf(t, c, "a", 900, 4); made {
				times.Add(1)
			} else if !slices.Equal(set.Notes(), []string{"a note"}) {
				t.Errorf("the notes are %q", set.Notes())
			}
		})
	}
	all.Wait()
	if set, made := setOf(t, c, "b", 10, 4); times.Load() != 1 || !made || set.Len() != 10 {
		t.Errorf("the first stamp was made %d times, and the second has %d rows", times.Load(), set.Len())
	}
}

func TestInterruptionLeavesNoEntry(t *testing.T) {
	c := Cache{t.TempDir()}
	ctx, cancel := context.WithCancel(t.Context())
	_, err := c.Set(ctx, "set", "a", func(add func(dataset.Set) error) ([]string, error) {
		cancel()
		return nil, add(numbered(0, 5000, 4))
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the error is %v", err)
	}
	if err := os.WriteFile(filepath.Join(c.Dir, ".set.0000abcd.part"), []byte("what a killed process left"), 0o600); err != nil {
		t.Fatal(err)
	}
	if set, made := setOf(t, c, "a", 20, 4); !made || set.Len() != 20 || len(must(os.ReadDir(c.Dir))) != 2 {
		t.Errorf("the folder holds %v; expected a new entry and the lock", must(os.ReadDir(c.Dir)))
	}
}

func TestDamageIsNeverReadAsRows(t *testing.T) {
	c := Cache{t.TempDir()}
	set, _ := setOf(t, c, "a", 6, 2)
	path, rowsEnd := filepath.Join(c.Dir, "set"), int(set.entry.Starts[1])
	sound := must(os.ReadFile(path))
	for at := 0; at < len(sound); at += 5 {
		damaged := slices.Clone(sound)
		damaged[at] ^= 0x80
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		e, err := openEntry(path, "a")
		if (err == nil) != (at < rowsEnd) {
			t.Fatalf("with byte %d changed, opening gives %v", at, err)
		} else if err != nil {
			continue
		}
		set, b := &Set{entry: e}, dataset.Batch{"sparse": dataset.NewMatrix(6, 11)}
		_ = set.Read(b, 3, 0) // single rows have no checksum, but must not panic
		if err := set.Read(b, 0, 0); !errors.As(err, new(*Error)) {
			t.Fatalf("with byte %d changed, reading gives %v", at, err)
		}
		_ = set.Close()
	}
}

func tableOf(t *testing.T, runs ...*dataset.Table) *Table {
	t.Helper()
	table := must(Cache{t.TempDir()}.Table(t.Context(), "rows", "", func(add func(*dataset.Table) error) (_ []string, err error) {
		for _, run := range runs {
			err = errors.Join(err, add(run))
		}
		return nil, err
	}))
	t.Cleanup(func() { _ = table.Close() })
	return table
}

func everything(t *testing.T, table *Table) *dataset.Table {
	t.Helper()
	return must(table.Sample(t.Context(), 0, math.MaxInt, math.MaxInt))
}

func TestTableKeepsEveryKindOfContent(t *testing.T) {
	for _, values := range []dataset.Rows{
		dataset.Matrix{Rows: 2, Cols: 2, Data: []float32{1, -2, 0, 4.5}},
		dataset.Bytes{Rows: 2, Cols: 2, Data: []uint8{1, 2, 3, 255}, Divisor: 255},
		dataset.Sparse{Cols: 2, Start: []int{0, 0, 1}, Columns: []int32{1}, Values: []float32{3}},
	} {
		want := &dataset.Table{
			Origin: "a.csv", Lines: []int{3, 9}, Target: "y", NoHeader: true, DecimalComma: true, ZeroBased: true,
			Block:   &dataset.Block{Values: values, Height: 1, Width: 2, Channels: 1, Sideways: true},
			Columns: []dataset.Column{{Name: "y", Numbers: []float64{1, 2}, Text: []string{"01", "2"}}, {Name: "ü", Text: []string{"", "two words"}, Documents: true}},
		}
		for _, filled := range []any{*want, *want.Block} {
			for field, value := range reflect.ValueOf(filled).Fields() {
				if value.IsZero() {
					t.Fatalf("the field %s is not tested, and may not be stored", field.Name)
				}
			}
		}
		if got := everything(t, tableOf(t, want)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v with %+v; expected %+v", got, got.Block, want.Block)
		}
	}
}

func TestRunsOfDifferentKindsJoin(t *testing.T) {
	run := func(cols int, column dataset.Column) *dataset.Table {
		block := dataset.Sparse{Cols: cols, Start: []int{0, 1, 1}, Columns: []int32{int32(cols - 1)}, Values: []float32{5}}
		return &dataset.Table{Block: &dataset.Block{Values: block}, Columns: []dataset.Column{column}}
	}
	got := everything(t, tableOf(t, run(1, dataset.Column{Numbers: []float64{1.5, math.NaN()}}), run(3, dataset.Column{Text: []string{"x", "7"}})))
	if text := fmt.Sprintf("%q %v %v", got.Columns[0].Text, got.Columns[0].Numbers, dataset.Dense(got.Block.Values).Data); text != `["1.5" "" "x" "7"] [] [5 0 0 0 0 0 0 0 5 0 0 0]` {
		t.Errorf("got %s", text)
	}
}

func TestSplitsPartitionTheRows(t *testing.T) {
	var runs []*dataset.Table
	for first := 0; first < 1000; first += 50 {
		group := dataset.Column{Name: "group"}
		for i := range 50 {
			group.Numbers = append(group.Numbers, float64((first+i)%40))
			if first%100 == 0 { // the same groups, as another run writes them
				group.Text = append(group.Text, fmt.Sprint((first+i)%40, ".0"))
			}
		}
		runs = append(runs, &dataset.Table{Block: &dataset.Block{Values: numbered(first, 50, 2)["dense"]}, Columns: []dataset.Column{group}})
	}
	whole := tableOf(t, runs...)
	for _, group := range []string{"", "group"} {
		rest, test, err := whole.Split(t.Context(), 0.2, 1, group)
		if err != nil {
			t.Fatal(err)
		}
		train, validation, err := rest.Split(t.Context(), 0.25, 2, group)
		if err != nil {
			t.Fatal(err)
		}
		rows, groups := map[float32]int{}, map[float64]int{}
		for side, part := range []*Table{train, validation, test} {
			all := everything(t, part)
			if all.Len() != part.Len() || group == "" && all.Len() != []int{600, 200, 200}[side] {
				t.Errorf("part %d has %d rows, and says %d", side, all.Len(), part.Len())
			}
			for i, g := range all.Columns[0].Numbers {
				n := dataset.Dense(all.Block.Values).Row(i)[0]
				if was, seen := groups[g]; int(n)%40 != int(g) || all.Lines[i] != int(n)+1 || group != "" && seen && was != side {
					t.Fatalf("row %g has the line %d and the group %g, on side %d", n, all.Lines[i], g, side)
				}
				rows[n]++
				groups[g] = side
			}
		}
		if len(rows) != 1000 || train.Len()+validation.Len()+test.Len() != 1000 || train.Digest() == validation.Digest() {
			t.Errorf("the parts have %d different rows, or the same digest", len(rows))
		}
	}
}
