package layout

import "slices"

// system is a linear program over differences: minimise the weighted sum of
// value[head] - value[tail], each of which must reach its gap. Both the rows and
// the x coordinates are its solutions, as in Graphviz's dot. The constraints
// must form no cycle.
type system struct {
	variables   int
	constraints []constraint
}

type constraint struct{ tail, head, gap, weight int }

func (s *system) variable() int {
	s.variables++
	return s.variables - 1
}

// apart demands head >= tail + gap, and pulls the two together by the weight.
func (s *system) apart(tail, head, gap, weight int) {
	s.constraints = append(s.constraints, constraint{tail, head, gap, weight})
}

// near adds weight·|(a + offsetA) - (b + offsetB)| to the cost, through a
// variable that stays below both.
func (s *system) near(a, offsetA, b, offsetB, weight int) {
	lower := s.variable()
	s.apart(lower, a, -offsetA, weight)
	s.apart(lower, b, -offsetB, weight)
}

// simplexWork bounds the constraints that one solution visits. Every step is
// feasible, so a huge graph is merely drawn less tidily.
const simplexWork = 100_000_000

// solve runs the network simplex method. No value is negative.
func (s *system) solve() []int {
	root := s.variables
	t := &tree{constraints: slices.Clone(s.constraints), root: root}
	for v := range root {
		t.constraints = append(t.constraints, constraint{root, v, 0, 0})
	}
	t.start()
	for range min(20*root, simplexWork/len(t.constraints)) {
		if !t.improve() {
			break
		}
	}
	for v := range root {
		t.value[v] -= t.value[root]
	}
	return t.value[:root]
}

// tree is a spanning tree of constraints that hold without slack.
type tree struct {
	constraints []constraint
	root        int
	value       []int
	cost        []int // of raising each variable by one
	parent      []int // the constraint that leads towards the root

	children, subtreeCost, order []int
	moving                       []bool
}

// start gives every variable its least value.
func (t *tree) start() {
	n := t.root + 1
	t.value, t.cost, t.parent = make([]int, n), make([]int, n), slices.Repeat([]int{-1}, n)
	t.children, t.moving = make([]int, n), make([]bool, n)
	leaving, waiting := make([][]int, n), make([]int, n)
	for i, c := range t.constraints {
		leaving[c.tail] = append(leaving[c.tail], i)
		waiting[c.head]++
		t.cost[c.head] += c.weight
		t.cost[c.tail] -= c.weight
	}
	for ready := []int{t.root}; len(ready) > 0; ready = ready[1:] {
		for _, i := range leaving[ready[0]] {
			c := t.constraints[i]
			if least := t.value[c.tail] + c.gap; t.parent[c.head] < 0 || least > t.value[c.head] {
				t.value[c.head], t.parent[c.head] = least, i
			}
			if waiting[c.head]--; waiting[c.head] == 0 {
				ready = append(ready, c.head)
			}
		}
	}
}

func (t *tree) above(v int) int {
	c := t.constraints[t.parent[v]]
	return c.tail + c.head - v
}

// improve moves the subtree that gains most from leaving its parent, until
// another constraint stops it. It reports false at the optimum.
func (t *tree) improve() bool {
	top, direction := t.bestSubtree()
	if top < 0 {
		return false
	}
	for _, v := range slices.Backward(t.order) {
		t.moving[v] = v == top || t.moving[t.above(v)]
	}
	stop, distance, inner := -1, 0, 0
	for i, c := range t.constraints {
		mover, obstacle := c.tail, c.head
		if direction < 0 {
			mover, obstacle = obstacle, mover
		}
		if t.moving[mover] && !t.moving[obstacle] {
			if slack := t.value[c.head] - t.value[c.tail] - c.gap; stop < 0 || slack < distance {
				stop, distance, inner = i, slack, mover
			}
		}
	}
	for v, moving := range t.moving {
		if moving {
			t.value[v] += direction * distance
		}
	}
	// The subtree now hangs from stop, so the path from there to its top turns round.
	for v, parent := inner, stop; ; {
		next := t.above(v)
		t.parent[v], parent = parent, t.parent[v]
		if v == top {
			return true
		}
		v = next
	}
}

// bestSubtree also orders the variables from the leaves to the root.
func (t *tree) bestSubtree() (top, direction int) {
	t.subtreeCost, t.order = append(t.subtreeCost[:0], t.cost...), t.order[:0]
	for v := range t.root {
		t.children[t.above(v)]++
	}
	for v := range t.root {
		if t.children[v] == 0 {
			t.order = append(t.order, v)
		}
	}
	top, best := -1, 0
	for i := 0; i < len(t.order); i++ {
		v, away := t.order[i], -1
		if t.constraints[t.parent[v]].head == v {
			away = 1
		}
		if change := away * t.subtreeCost[v]; change < best {
			top, direction, best = v, away, change
		}
		above := t.above(v)
		t.subtreeCost[above] += t.subtreeCost[v]
		if t.children[above]--; t.children[above] == 0 && above != t.root {
			t.order = append(t.order, above)
		}
	}
	return top, direction
}
