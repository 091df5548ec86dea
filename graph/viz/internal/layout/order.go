package layout

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// order looks for few crossings from several seeded starts.
func (d *diagram) order() {
	work := 0
	for _, row := range d.rows {
		work += len(row) * len(row)
	}
	const sweeps, mostStarts, budget = 6, 24, 400_000
	random := rand.NewPCG(1, 2)
	var best [][]*item
	fewest := -1
	for start := range min(mostStarts, 1+budget/work) {
		for _, row := range d.rows {
			keys := plainKeys(row)
			for _, it := range row {
				if start > 0 {
					keys[it] = float64(random.Uint64() % 1024)
				}
			}
			sortRow(row, keys)
		}
		for sweep := range sweeps {
			d.sweep(side((start + sweep) % 2))
			d.swapNeighbors()
			if n := d.crossings(); fewest < 0 || n < fewest {
				fewest, best = n, nil
				for _, row := range d.rows {
					best = append(best, slices.Clone(row))
				}
			}
		}
	}
	d.rows = best
	for _, row := range d.rows {
		sortRow(row, nil)
	}
}

// plainKeys keeps a row's nodes in their order, and lets edges pass between the
// forward ones: a layer's input then runs straight between its weights and bias.
func plainKeys(row []*item) map[*item]float64 {
	keys, nodes := map[*item]float64{}, 0.0
	for _, it := range row { // Nodes were added first.
		if keys[it] = nodes; it.zone == forward && it.node >= 0 {
			nodes++
		} else if it.zone == forward {
			keys[it] = (nodes - 1) / 2
		}
	}
	return keys
}

// sortRow orders a row by the keys, as far as lanes, frames and zones allow.
func sortRow(row []*item, keys map[*item]float64) {
	slices.SortStableFunc(row, func(a, b *item) int {
		return cmp.Or(a.laneOffset()-b.laneOffset(), a.frame-b.frame, cmp.Compare(a.zone, b.zone), cmp.Compare(keys[a], keys[b]))
	})
	for i, it := range row {
		it.position = i
	}
}

// sweep moves each item to the mean position of its neighbours on one side.
// One that has none there stays beside the item on its left.
func (d *diagram) sweep(towards side) {
	rows := slices.All(d.rows)
	if towards == bottom {
		rows = slices.Backward(d.rows)
	}
	keys := map[*item]float64{}
	for _, row := range rows {
		clear(keys)
		key := -1.0
		for _, it := range row {
			if neighbors := it.neighbors[towards]; len(neighbors) > 0 {
				sum := 0
				for _, n := range neighbors {
					sum += n.position
				}
				key = float64(sum) / float64(len(neighbors))
			}
			keys[it] = key
		}
		sortRow(row, keys)
	}
}

// swapNeighbors exchanges items of a row for as long as that saves crossings.
func (d *diagram) swapNeighbors() {
	const mostPasses = 12
	for range mostPasses {
		swapped := false
		for _, row := range d.rows {
			for i := 1; i < len(row); i++ {
				a, b := row[i-1], row[i]
				if a.zone == b.zone && a.frame == b.frame && a.lane == 0 && crossed(b, a, top)+crossed(b, a, bottom) < crossed(a, b, top)+crossed(a, b, bottom) {
					row[i-1], row[i], a.position, b.position, swapped = b, a, i, i-1, true
				}
			}
		}
		if !swapped {
			return
		}
	}
}

// crossed counts the crossings of two items' edges on one side.
func crossed(left, right *item, s side) int {
	n := 0
	for _, a := range left.neighbors[s] {
		for _, b := range right.neighbors[s] {
			if a.position > b.position {
				n++
			}
		}
	}
	return n
}

func (d *diagram) crossings() int {
	n := 0
	for _, row := range d.rows {
		for i, left := range row {
			for _, right := range row[i+1:] {
				n += crossed(left, right, bottom)
			}
		}
	}
	return n
}
