package graph

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/strata/strata/dataset"
)

// machine runs a plan for one batch size, as a Gorgonia graph of its own in
// which every op is an executable.
type machine struct {
	rows   int
	values float64 // that its buffers hold once it has run
	plan   *plan
	order  []*instruction
	leaves []*leaf
	ops    map[*instruction]*executable
	nodes  map[*instruction]*Node
	tape   func() error

	step    Step
	failure error // the tape machine hides an op's error from errors.Is
}

// leaf is a node whose value is bound from outside.
type leaf struct {
	*instruction
	node  *Node
	bound []float32
}

func newMachine(p *plan, rows int) *machine {
	m := &machine{rows: rows, plan: p, order: p.schedule()}
	for _, ins := range m.order {
		if _, isView := ins.op.form.(view); len(ins.in) > 0 && !isView {
			m.values += float64(size(ins.shape))
		}
	}
	for salt := 0; !m.assemble(salt); salt += len(m.order) {
	}
	return m
}

// assemble builds the tape. It reports false where two nodes share a 32-bit
// hash, since Gorgonia would take them for one.
func (m *machine) assemble(salt int) bool {
	expr := gorgonia.NewGraph()
	m.leaves, m.ops, m.nodes = nil, map[*instruction]*executable{}, map[*instruction]*Node{}
	hashes := map[uint32]bool{}
	for i, ins := range m.order {
		n := m.addNode(expr, ins, salt+i)
		if hashes[n.Hashcode()] {
			return false
		}
		hashes[n.Hashcode()], m.nodes[ins] = true, n
	}
	vm := gorgonia.NewTapeMachine(expr)
	// Its finalizer frees nothing on a CPU, and would keep the machine for ever,
	// since our ops point back to it.
	runtime.SetFinalizer(vm, nil)
	if m.tape = inNodeOrder(vm.Run, vm.Prog(), tapeField); m.tape == nil {
		m.tape = func() error {
			defer vm.Reset()
			return vm.RunAll()
		}
	}
	return true
}

// tapeField is where a Gorgonia program keeps its instructions.
var tapeField = "instructions"

// inNodeOrder returns a function that runs a program's instructions in the order
// in which their nodes were added. RunAll would choose an order of its own and
// hand every step to a new goroutine. Run does neither, but Gorgonia exports no
// way to get its argument. The other order is safe because each executable gets a
// register of its own, and the instructions without a node only free registers.
// It returns nil where the program has no such field.
func inNodeOrder[Tape ~[]E, E interface{ ID() int64 }](run func(Tape) error, program any, name string) func() error {
	field := reflect.ValueOf(program).Elem().FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[Tape]() {
		return nil
	}
	tape := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Interface().(Tape)
	tape = slices.DeleteFunc(slices.Clone(tape), func(e E) bool { return e.ID() < 0 })
	slices.SortStableFunc(tape, func(a, b E) int { return cmp.Compare(a.ID(), b.ID()) })
	return func() error { return run(tape) }
}

func (m *machine) addNode(expr *gorgonia.ExprGraph, ins *instruction, serial int) *Node {
	if len(ins.in) == 0 {
		n := gorgonia.NewUniqueNode(gorgonia.In(expr), gorgonia.WithType(ins.typ),
			gorgonia.WithShape(ins.shape...), gorgonia.WithName(fmt.Sprint("leaf#", serial)))
		if ins.constant != nil {
			must(gorgonia.Let(n, ins.constant))
		} else {
			m.leaves = append(m.leaves, &leaf{instruction: ins, node: n})
		}
		return n
	}
	inputs := make([]*Node, len(ins.in))
	for i, operand := range ins.in {
		inputs[i] = m.nodes[operand]
	}
	op := &executable{opBase: newOpBase(ins.label(), serial, inputs, ins.typ, ins.shape), instruction: ins, machine: m}
	m.ops[ins] = op
	n, err := gorgonia.ApplyOp(op, inputs...)
	must(err)
	return n
}

func must(err error) {
	if err != nil {
		panic(buildError{err})
	}
}

func (m *machine) run(batch dataset.Batch, step Step) error {
	for _, l := range m.leaves {
		if err := l.bind(batch); err != nil {
			return err
		}
	}
	m.step, m.failure = step, nil
	if err := m.tape(); err != nil {
		return cmp.Or(m.failure, err)
	}
	// Whatever the tape's order, no parameter changes before its last reader has run.
	for _, update := range m.plan.updates {
		if err := m.ops[update].guard(m.ops[update].update); err != nil {
			return err
		}
	}
	return nil
}

// bind points the node at its current storage, without copying.
func (l *leaf) bind(batch dataset.Batch) error {
	value := batch[l.field]
	if l.param != nil {
		value = l.param.Value
	}
	rows, cols := matrixDims(l.shape)
	if value.Rows != rows || value.Cols != cols || len(value.Data) != rows*cols {
		return fmt.Errorf("%s must be %d x %d, but is %d x %d with %d values",
			l.label(), rows, cols, value.Rows, value.Cols, len(value.Data))
	}
	if l.bound != nil && &l.bound[0] == &value.Data[0] {
		return nil
	}
	l.bound = value.Data
	return gorgonia.Let(l.node, tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(value.Data)))
}

func (m *machine) matrix(ins *instruction) Matrix {
	value, _ := asMatrix(m.nodes[ins].Value()) // compiling checked the type
	return value
}

// scalar returns a scalar's value, in float64 where it was accumulated so.
func (m *machine) scalar(ins *instruction) float64 {
	if _, isTotal := ins.op.form.(total); isTotal {
		return m.ops[ins].exact
	}
	return float64(m.matrix(ins).Data[0])
}

var errNotFloat32 = errors.New("the value is not float32")
