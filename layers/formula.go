package layers

import (
	"reflect"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/label"
)

// formulas is a built-in unit type's methods once more, as ops. Model files and
// ONNX hold these, and so know no unit types.
type formulas interface {
	meanOf(g *graph.Graph, a *graph.Node) *graph.Node
	sampleOf(g *graph.Graph, a, mean *graph.Node) *graph.Node
	// partitionOf and costOf give each unit's share of the row's figure.
	partitionOf(g *graph.Graph, a *graph.Node) *graph.Node
	costOf(g *graph.Graph, a, x *graph.Node) *graph.Node
}

// isBuiltIn goes by the exact type, since one that embeds ours may compute something else.
func isBuiltIn(u Units) bool {
	return reflect.Indirect(reflect.ValueOf(u)).Type().PkgPath() == reflect.TypeFor[Binary]().PkgPath()
}

// formula returns an op's formula, or nil where the units, or a part of them, are a user's.
func formula(u Units, build func(f formulas) *graph.Node) func() *graph.Node {
	for _, p := range append([]Part{{Units: u}}, partsOf(u, 1)...) {
		if _, ok := p.Units.(formulas); !ok || !isBuiltIn(p.Units) {
			return nil
		}
	}
	return func() *graph.Node { return build(u.(formulas)) }
}

// labelled lets an exporter ask a user's unit type for y, which it computed from x.
func labelled(g *graph.Graph, u Units, role label.Role, y, x *graph.Node) *graph.Node {
	if y == nil || isBuiltIn(u) {
		return y
	}
	return g.Label(label.Units{Units: u, Role: role}, y, x)
}

// naturalCostOf is naturalCost as ops.
func naturalCostOf(g *graph.Graph, f formulas, a, x *graph.Node) *graph.Node {
	return g.Sub(f.partitionOf(g, a), g.Mul(a, x))
}

// sideBySide joins what each part makes of its own columns. It halves the list, so that few columns are copied often.
func sideBySide(g *graph.Graph, parts []Part, first int, build func(u Units, columns func(*graph.Node) *graph.Node) *graph.Node) *graph.Node {
	if len(parts) == 1 {
		return build(parts[0].Units, func(x *graph.Node) *graph.Node { return g.Columns(x, first, first+parts[0].Size) })
	}
	left := sideBySide(g, parts[:len(parts)/2], first, build)
	_, width := graph.Dims(left)
	return g.Concat(left, sideBySide(g, parts[len(parts)/2:], first+width, build))
}
