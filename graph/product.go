package graph

import (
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
	rows, inner := g.factorDims(a, transA)
	innerB, cols := g.factorDims(b, transB)
	if inner != innerB {
		g.failf("cannot multiply %d x %d by %d x %d", rows, inner, innerB, cols)
	}
	form := product{terms: []kernel.Term{{TransA: transA, TransB: transB, Scale: 1}}, bias: bias != nil}
	op := Op{Name: form.name(), Rows: rows, Cols: cols, form: form, Gradients: []Gradient{
		func(_, grad *Node) *Node { // C = AB gives dA = dC Bᵀ
			if transA {
				return g.multiply(b, grad, nil, transB, true)
			}
			return g.multiply(grad, b, nil, false, !transB)
		},
		func(_, grad *Node) *Node { // and dB = Aᵀ dC
			if transB {
				return g.multiply(grad, a, nil, true, transA)
			}
			return g.multiply(a, grad, nil, !transA, false)
		},
		func(_, grad *Node) *Node { return g.SumRows(grad) },
	}}
	if bias == nil {
		return g.Apply(op, a, b)
	}
	g.needRow("a bias", bias, cols)
	return g.Apply(op, a, b, bias)
}

func (g *Graph) factorDims(n *Node, transposed bool) (rows, cols int) {
	g.own(n)
	rows, cols = Dims(n)
	if transposed {
		return cols, rows
	}
	return rows, cols
}

func (g *Graph) needRow(what string, n *Node, want int) {
	g.own(n)
	if rows, cols := Dims(n); rows != 1 || cols != want {
		g.failf("%s must be 1 x %d, but is %d x %d", what, want, rows, cols)
	}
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
