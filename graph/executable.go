package graph

import (
	"fmt"
	"time"
	"unsafe"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/strata/strata/internal/kernel"
)

// executable is an instruction as an op of the tape machine. It owns its result
// and reuses it. Stock ops run inside one too, where they cannot overwrite an
// operand or take the process down with a panic.
type executable struct {
	opBase
	instruction *instruction
	machine     *machine

	in      []Matrix
	out     Matrix
	value   gorgonia.Value // over out
	exact   float64
	product kernel.Product
	elapsed time.Duration
}

func (e *executable) Do(values ...gorgonia.Value) (result gorgonia.Value, err error) {
	err = e.guard(func() (err error) {
		result, err = e.do(values)
		return err
	})
	return result, err
}

// guard times a piece of the op's work, and names the op in its error or panic.
func (e *executable) guard(work func() error) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			if err, _ = failure.(error); err == nil {
				err = fmt.Errorf("%v", failure)
			}
		}
		if err != nil {
			err = fmt.Errorf("op %q: %w", e.name, err)
			if scope := e.instruction.scope.name; scope != "" {
				err = fmt.Errorf("%s: %w", scope, err)
			}
			e.machine.failure = err
		}
	}()
	if e.machine.step.Profile {
		defer func(start time.Time) { e.elapsed += time.Since(start) }(time.Now())
	}
	return work()
}

func (e *executable) do(values []gorgonia.Value) (gorgonia.Value, error) {
	if e.instruction.stock != nil {
		return runStock(e.instruction.stock, values)
	}
	e.in = e.in[:0]
	for _, value := range values {
		m, err := asMatrix(value)
		if err != nil {
			return nil, err
		}
		e.in = append(e.in, m)
	}
	if e.instruction.updates != nil {
		return values[0], nil // nothing reads it, and the machine calls update after the tape
	}
	e.compute()
	return e.value, nil
}

func runStock(op gorgonia.Op, values []gorgonia.Value) (gorgonia.Value, error) {
	result, err := op.Do(values...)
	if dense, ok := result.(*tensor.Dense); ok && err == nil && dense.IsMaterializable() {
		return dense.Materialize(), nil
	}
	return result, err
}

func (e *executable) compute() {
	op := &e.instruction.op
	rows, cols := matrixDims(e.shape)
	if form, isView := op.form.(view); isView {
		e.own(e.in[0].Data[form.offset : form.offset+rows*cols])
		return
	}
	if e.value == nil {
		e.own(make([]float32, rows*cols))
	}
	if form, isProduct := op.form.(product); isProduct {
		e.product.Out = e.out
		e.multiply(form)
		return
	}
	if form, isTotal := op.form.(total); isTotal {
		e.exact = form.factor * kernel.Sum(e.in[0].Data)
		e.out.Data[0] = float32(e.exact)
		return
	}
	step := &e.machine.step
	op.Run(e.out, e.in, Draws{step.Noise.Split(op.key), step.FirstRow, step.Precision})
}

func (e *executable) multiply(form product) {
	form.bind(&e.product, e.in)
	e.product.BF16 = e.machine.step.Precision == BF16
	kernel.Multiply(&e.product)
}

// own makes data the op's result.
func (e *executable) own(data []float32) {
	if e.value != nil && &e.out.Data[0] == &data[0] {
		return
	}
	rows, cols := matrixDims(e.shape)
	e.out = Matrix{Rows: rows, Cols: cols, Data: data}
	e.value = valueOf(e.shape, data)
}

// update hands a direction to the optimiser, straight from the product that
// makes it where there is one.
func (e *executable) update() error {
	if form, sparse := e.instruction.op.form.(*sparseUpdate); sparse {
		form.run(e.instruction.updates, e.in, &e.machine.step)
		return nil
	}
	if e.product.Sink == nil {
		e.product.Out.Rows, e.product.Out.Cols = matrixDims(e.shape)
		e.product.Sink = func(offset int, values []float32) { e.machine.step.Update(e.instruction.updates, offset, values) }
	}
	if form, isProduct := e.instruction.op.form.(product); isProduct {
		e.multiply(form)
		return nil
	}
	direction := e.in[0].Data
	kernel.ParallelValues(len(direction), func(first, end int) { e.product.Sink(first, direction[first:end]) })
	return nil
}

func asMatrix(value gorgonia.Value) (Matrix, error) {
	switch v := value.(type) {
	case *gorgonia.F32:
		return Matrix{Rows: 1, Cols: 1, Data: unsafe.Slice((*float32)(v), 1)}, nil
	case *tensor.Dense:
		if v.Dtype() == tensor.Float32 {
			rows, cols := matrixDims(v.Shape())
			return Matrix{Rows: rows, Cols: cols, Data: v.Float32s()[:rows*cols]}, nil
		}
	}
	return Matrix{}, errNotFloat32
}
