package graph

import (
	"fmt"
	"hash"
	"hash/fnv"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// opBase answers Gorgonia's questions about an op whose types and shape are
// already known, and which never writes to an input.
type opBase struct {
	name   string
	serial int // keeps Gorgonia from merging nodes that look alike
	types  []hm.Type
	shape  tensor.Shape
}

func newOpBase(name string, serial int, inputs []*Node, result hm.Type, shape tensor.Shape) opBase {
	base := opBase{name: name, serial: serial, shape: shape}
	for _, in := range inputs {
		base.types = append(base.types, in.Type())
	}
	base.types = append(base.types, result)
	return base
}

func typeOf(shape tensor.Shape) hm.Type {
	if len(shape) == 0 {
		return tensor.Float32
	}
	return gorgonia.TensorType{Dims: len(shape), Of: tensor.Float32}
}

func (o *opBase) Arity() int            { return len(o.types) - 1 }
func (o *opBase) Type() hm.Type         { return hm.NewFnType(o.types...) }
func (o *opBase) ReturnsPtr() bool      { return false }
func (o *opBase) CallsExtern() bool     { return false }
func (o *opBase) OverwritesInput() int  { return -1 }
func (o *opBase) String() string        { return o.name }
func (o *opBase) WriteHash(h hash.Hash) { _, _ = fmt.Fprintf(h, "%s#%d", o.name, o.serial) }

func (o *opBase) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) { return o.shape.Clone(), nil }

func (o *opBase) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}
