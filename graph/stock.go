package graph

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Check passes on the node of a stock Gorgonia op, or fails with its error:
//
//	h = g.Check(gorgonia.Tanh(h))
//
// Where the methods of [Graph] can do the same, they take the op's place, so it
// is fused, saved and exported like them. An op whose result or gradient is wrong
// in Gorgonia is refused by name. docs/ops.md lists both kinds.
//
// Gorgonia takes two large constants that agree at their corners for one, so use [Graph.ConstantMatrix].
func (g *Graph) Check(n *Node, err error) *Node {
	if err == nil {
		return g.shield(n)
	}
	// Gorgonia's messages seldom name the function that was called, but their stacks do.
	if calls := stockFunction.FindAllStringSubmatch(fmt.Sprintf("%+v", err), -1); calls != nil {
		err = fmt.Errorf("gorgonia.%s: %w", calls[len(calls)-1][1], err)
	}
	g.Fail(err)
	return nil
}

var stockFunction = regexp.MustCompile(`(?m)^gorgonia\.org/gorgonia\.([A-Z]\w*)$`)

// shield keeps 1 ± x from gorgonia.Log, which turns it into log1p and then frees
// the node, though its owner may still use it.
func (g *Graph) shield(n *Node) *Node {
	if n == nil || n.Graph() != g.expr || stockKind(n) != "+" && stockKind(n) != "-" {
		return n
	}
	g.mark()
	terms := operands(n)
	one := slices.IndexFunc(terms, func(t *Node) bool { return stockKind(t) == "constantScalar" && t.Value().Data() == float32(1) })
	if one < 0 || one == 1 && stockKind(n) == "-" {
		return n
	}
	x := terms[1-one]
	if stockKind(n) == "-" {
		x = g.Check(gorgonia.Neg(x))
	}
	g.lessOne[g.admit(n)] = x
	return g.admit(n)
}

// stock is a node that one of Gorgonia's own ops computes.
type stock struct {
	*Graph
	node *Node
	in   []*Node // admitted
}

// stockKind names a stock op: an elementwise one by its symbol, any other by its type. It is empty for other nodes.
func stockKind(n *Node) string {
	op := reflect.Indirect(reflect.ValueOf(n.Op()))
	if !op.IsValid() || op.Type().PkgPath() != reflect.TypeFor[Node]().PkgPath() {
		return ""
	}
	if name := op.Type().Name(); !strings.HasPrefix(name, "elem") {
		return name
	}
	return strings.Fields(n.Op().String())[0]
}

// field reads a setting of the op, which Gorgonia does not export. It is no longer changed, and the tests cover each.
func (s stock) field(name string) reflect.Value {
	return reflect.Indirect(reflect.ValueOf(s.node.Op())).FieldByName(name)
}

func (s stock) integer(name string) int { return int(s.field(name).Int()) }

func (s stock) integers(name string) (values []int) {
	for _, value := range s.field(name).Seq2() {
		values = append(values, int(value.Int()))
	}
	return values
}

// admit returns the node that stands for n in this graph: the same value, with
// twins from the table in place of stock ops. It is not done in [Graph.Check],
// since Gorgonia makes formulas such as log σ(x) stable by looking at its own nodes.
func (g *Graph) admit(n *Node) *Node {
	kind := stockKind(n)
	if kind == "constantScalar" && n.Dtype() == tensor.Float32 { // some belong to no graph
		return g.Constant(n.Value().Data().(float32))
	}
	if _, ours := n.Op().(*customOp); ours || n.Op() == nil || strings.HasPrefix(kind, "constant") {
		return n
	}
	if done := g.admitted[n.ID()]; done != nil {
		return done
	}
	g.mark()
	g.refuseWrongResult(n)
	s, given := stock{Graph: g, node: n}, operands(n)
	for _, operand := range given {
		s.in = append(s.in, g.admit(operand))
	}
	title := map[bool]string{true: g.partOf}[g.origins[n].gradient]
	result := g.onBehalf(g.origins[n], title, func() *Node {
		single := !slices.ContainsFunc(append(given, n), func(n *Node) bool { return n.Dtype() != tensor.Float32 })
		if build := twins[kind]; build != nil && single {
			if twin := build(s); twin != nil {
				return g.reshape(twin, s.shape())
			}
		}
		if slices.Equal(s.in, given) {
			return n
		}
		return g.Check(gorgonia.ApplyOp(n.Op(), s.in...))
	})
	g.admitted[n.ID()], g.admitted[result.ID()] = result, result
	return result
}

func (s stock) shape() tensor.Shape {
	if s.node.IsScalar() {
		return tensor.Shape{}
	}
	return s.node.Shape()
}

func (g *Graph) refuseWrongResult(n *Node) {
	if _, hasModes := n.Op().(gorgonia.TrainModeOp); hasModes {
		g.failf("Gorgonia's Dropout and BatchNorm cannot be used, since no seed or checkpoint covers them and they would not stop after training; use Graph.Dropout and Graph.BatchNorm")
	}
	if stockKind(n) == "avgPoolOp" {
		g.failf("Gorgonia's AveragePool2D gives a wrong result and a wrong gradient; use Graph.AveragePool")
	}
	// LogSumExp is no op of its own. It builds log(Σ exp + max), where it means log(Σ exp) + max.
	if stockKind(n) == "ln" && stockKind(operands(n)[0]) == "+" {
		terms := operands(operands(n)[0])
		if stockKind(terms[0]) == "sumOp" && stockKind(terms[1]) == "maxOp" && stockKind(operands(terms[0])[0]) == "exp" {
			g.failf("Gorgonia's LogSumExp gives a wrong result; use Graph.LogSumExp")
		}
	}
}

// wrongGradient names a use of a stock op whose result is right, but whose gradient is not.
func wrongGradient(n *Node) string {
	switch s := (stock{node: n}); stockKind(n) {
	case "byIndicesOp":
		if s.integer("axis") != 0 {
			return "ByIndices along any axis but the first"
		}
	case "sparsemaxOp":
		if axis := s.integer("axis"); axis != -1 && axis != n.Dims()-1 {
			return "Sparsemax along any axis but the last"
		}
	case "ctcLossOp":
		return "CTCLoss"
	case "dtConvOp":
		return "ConvType"
	}
	return ""
}

// refuseWrongGradients looks at the reached nodes that lead to a variable. Ops on the data alone need no gradient.
func (g *Graph) refuseWrongGradients(reached map[*Node]bool, variables []*Node) {
	for _, n := range g.expr.AllNodes() {
		if !reached[n] || wrongGradient(n) == "" {
			continue
		}
		below := map[*Node]bool{}
		if g.reach(n, below); slices.ContainsFunc(variables, func(v *Node) bool { return below[v] }) {
			g.failf("the gradient of Gorgonia's %s is wrong; use the methods of Graph, an Op, or StopGradient", wrongGradient(n))
		}
	}
}
