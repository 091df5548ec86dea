package graph

import "github.com/strata/strata/internal/kernel"

// Softmax returns e^a / Σ e^a for each row. It cannot overflow.
func (g *Graph) Softmax(a *Node) *Node { return g.call("Softmax", a) }

// LogSumExp returns a column with log Σ e^a for each row. It cannot overflow.
func (g *Graph) LogSumExp(a *Node) *Node { return g.call("LogSumExp", a) }

// Largest returns, for each row, 1 at the first of its largest elements and 0 elsewhere. It has no gradient.
func (g *Graph) Largest(a *Node) *Node { return g.call("Hardmax", a) }

func init() {
	register(&operator{
		name: "Softmax", arity: 1, shape: call.asMatrix,
		run: byRow(func(out, a, _ []float32, _ []float64) { kernel.Softmax(out, a) }),
		gradients: []gradient{func(c call, out, grad *Node) *Node {
			return c.Mul(out, c.Sub(grad, c.SumColumns(c.Mul(grad, out))))
		}},
	}, &operator{
		name: "LogSumExp", label: labelled("log-sum-exp"), arity: 1, shape: call.asColumn,
		run:       byRow(func(out, a, _ []float32, _ []float64) { out[0] = float32(kernel.LogSumExp(a)) }),
		gradients: []gradient{func(c call, _, grad *Node) *Node { return c.Mul(c.Softmax(c.in[0]), grad) }},
		export: func(e exporter) string {
			return e.Op("ReduceLogSumExp", map[string]any{"axes": []int{1}}, e.input(0))
		},
	}, &operator{
		name: "Hardmax", label: labelled("largest"), arity: 1, shape: call.asMatrix,
		run: byRow(func(out, a, _ []float32, _ []float64) {
			clear(out)
			if j := kernel.Largest(a); j >= 0 {
				out[j] = 1
			}
		}),
	})
}
