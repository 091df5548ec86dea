package graph

import (
	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// product is Σ scale · op(A) op(B), then a bias, then an activation or the
// slope of one. Its operands are the A and B of each term, the bias, and the
// activation's output for the slope. Builders make single terms; the compiler
// fuses the rest.
type product struct {
	terms      []kernel.Term // without their matrices
	bias       bool
	activation Activation
	slopeOf    Activation
}

func (p product) bare() bool { return !p.bias && p.activation == Identity && p.slopeOf == Identity }

// Affine returns x·w + bias. The bias is one row, or nil for none.
func (g *Graph) Affine(x, w, bias *Node) *Node { return g.multiply(x, w, bias, false, false) }

// AffineTransposed returns x·wᵀ + bias, as a tied layer needs.
func (g *Graph) AffineTransposed(x, w, bias *Node) *Node { return g.multiply(x, w, bias, false, true) }

// Outer returns aᵀ·b: the outer products of corresponding rows, summed.
func (g *Graph) Outer(a, b *Node) *Node { return g.multiply(a, b, nil, true, false) }

func (g *Graph) multiply(a, b, bias *Node, transA, transB bool) *Node {
	flag := map[bool]float64{true: 1}
	if bias == nil {
		return g.callWith("Gemm", []float64{flag[transA], flag[transB]}, a, b)
	}
	return g.callWith("Gemm", []float64{flag[transA], flag[transB]}, a, b, bias)
}

// transposes returns the attributes of a product.
func (c call) transposes() (transA, transB bool) { return c.attributes[0] != 0, c.attributes[1] != 0 }

func init() {
	register(&operator{
		name: "Gemm", arity: 3, optional: 1, example: []float64{0, 1},
		shape: func(c call) tensor.Shape {
			transA, transB := c.transposes()
			rows, inner := factorDims(c.in[0], transA)
			innerB, cols := factorDims(c.in[1], transB)
			if inner != innerB {
				c.failf("cannot multiply %d x %d by %d x %d", rows, inner, innerB, cols)
			}
			if len(c.in) > 2 {
				c.needRow("a bias", c.in[2], cols)
			}
			return tensor.Shape{rows, cols}
		},
		form: func(c call) any {
			transA, transB := c.transposes()
			return product{terms: []kernel.Term{{TransA: transA, TransB: transB, Scale: 1}}, bias: len(c.in) > 2}
		},
		gradients: []gradient{
			func(c call, _, grad *Node) *Node { // C = AB gives dA = dC Bᵀ
				transA, transB := c.transposes()
				if transA {
					return c.multiply(c.in[1], grad, nil, transB, true)
				}
				return c.multiply(grad, c.in[1], nil, false, !transB)
			},
			func(c call, _, grad *Node) *Node { // and dB = Aᵀ dC
				transA, transB := c.transposes()
				if transB {
					return c.multiply(grad, c.in[0], nil, true, transA)
				}
				return c.multiply(c.in[0], grad, nil, !transA, false)
			},
			func(c call, _, grad *Node) *Node { return c.SumRows(grad) },
		},
		export: func(e exporter) string {
			return e.Op("Gemm", map[string]any{"transA": int(e.fixed(0)), "transB": int(e.fixed(1))}, e.inputs()...)
		},
	})
}

func factorDims(n *Node, transposed bool) (rows, cols int) {
	rows, cols = Dims(n)
	if transposed {
		return cols, rows
	}
	return rows, cols
}

// name spells the product out, such as "sigmoid(A·B + b)".
func (p product) name() string {
	text := ""
	for i, term := range p.terms {
		switch {
		case i > 0 && term.Scale < 0:
			text += " − "
		case i > 0:
			text += " + "
		case term.Scale < 0:
			text += "−"
		}
		text += factorName('A'+2*i, term.TransA) + "·" + factorName('B'+2*i, term.TransB)
	}
	if p.bias {
		text += " + bias"
	}
	if p.activation != Identity {
		return p.activation.String() + "(" + text + ")"
	}
	if p.slopeOf != Identity {
		return "(" + text + ") ⊙ " + p.slopeOf.String() + "′"
	}
	return text
}

func factorName(letter int, transposed bool) string {
	if transposed {
		return string(rune(letter)) + "ᵀ"
	}
	return string(rune(letter))
}

// bind fills in the kernel's description from the operands' values.
func (p product) bind(k *kernel.Product, in []Matrix) {
	k.Terms = append(k.Terms[:0], p.terms...)
	for i := range k.Terms {
		k.Terms[i].A, k.Terms[i].B = in[0], in[1]
		in = in[2:]
	}
	if p.bias {
		k.Bias, in = in[0].Data, in[1:]
	}
	if p.slopeOf != Identity {
		k.At = in[0]
	}
	k.Activation, k.SlopeOf = kernel.Activation(p.activation), kernel.Activation(p.slopeOf)
}
