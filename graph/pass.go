package graph

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/strata/strata/internal/kernel"
)

// stripLength is how many elements a pass takes through all its steps at once: 4 KB stay in the first cache.
const stripLength = 1024

// pass is elementwise ops fused into one trip through memory.
type pass struct {
	steps     []step
	registers int
}

// step computes one strip. A place from 0 up is an operand of the pass, and ^r the register r.
type step struct {
	each       func(out, x, y, z []float32, attributes []float64) // nil to broadcast the operand in[0], or the constant
	attributes []float64
	constant   *Matrix
	in         []int
	out        int
}

func (ins *instruction) broadcasts() bool { return ins.op.form == broadcast{} }

func (ins *instruction) elementwise() bool {
	return ins.op.operator != nil && (ins.op.operator.each != nil || ins.broadcasts())
}

// fusePasses joins each elementwise op to the pass that holds all its readers.
// Passes stay within a layer, so that pictures and errors can name it.
func (p *plan) fusePasses() {
	order, stored := p.schedule(), map[*instruction]bool{}
	for _, result := range p.results() {
		stored[result] = true
	}
	passOf := map[*instruction]*instruction{} // by its last op
	for _, ins := range slices.Backward(order) {
		last := passOf[ins]
		if !ins.elementwise() || stored[ins] || last == nil || !last.shares(ins) {
			passOf[ins], last = ins, ins
		} else if last.scope.name == "" {
			last.scope = ins.scope
		}
		for _, operand := range ins.in {
			if other := passOf[operand]; !ins.elementwise() || ins.broadcasts() || other != nil && other != last {
				stored[operand] = true
			}
			passOf[operand] = last
		}
	}
	// Readers go first, while they can still see which operands are broadcasts.
	for _, ins := range slices.Backward(order) {
		if ins.elementwise() && passOf[ins] == ins {
			ins.compilePass(passOf)
		}
	}
}

func (ins *instruction) shares(other *instruction) bool {
	return ins.gradient == other.gradient && (ins.gradient || ins.scope == other.scope || ins.scope.name == "" || other.scope.name == "")
}

// compilePass turns ins into the pass that it ends.
func (ins *instruction) compilePass(passOf map[*instruction]*instruction) {
	var (
		p        pass
		operands []*instruction
		titles   []string
		places   = map[*instruction]int{}
		phrases  = map[*instruction]phrase{}
		place    func(value *instruction) int
	)
	operand := func(value *instruction) int {
		if !slices.Contains(operands, value) {
			operands = append(operands, value)
		}
		at := slices.Index(operands, value)
		phrases[value] = phrase{string(rune('A' + at)), enclosed}
		return at
	}
	place = func(value *instruction) int {
		if at, done := places[value]; done {
			return at
		}
		s := step{attributes: value.op.attributes}
		switch {
		case value.broadcasts() && value != ins && value.in[0].constant != nil && size(value.in[0].shape) == 1:
			constant, _ := asMatrix(value.in[0].constant) // Apply checked the type
			s.constant, phrases[value] = &constant, phrase{fmt.Sprintf("%.3g", constant.Data[0]), enclosed}
		case value.broadcasts():
			s.in = []int{operand(value.in[0])}
			phrases[value] = phrases[value.in[0]]
		case value != ins && passOf[value] != ins:
			return operand(value)
		default:
			s.each = value.op.operator.each
			var terms []phrase
			for _, in := range value.in {
				s.in = append(s.in, place(in))
				terms = append(terms, phrases[in])
			}
			titles, phrases[value] = append(titles, value.op.title()), spell(&value.op, terms)
		}
		p.steps, places[value] = append(p.steps, s), ^len(p.steps)
		return places[value]
	}
	place(ins)
	p.allocate()
	name := ins.op.Name
	if len(titles) > 1 {
		name = strings.Join(slices.Compact(titles), ", ")
	}
	// A pass that is all one op, such as a GELU's gradient, is best known by that name.
	several := slices.ContainsFunc(titles, func(title string) bool { return title != titles[0] && title != "" })
	if text := phrases[ins].text; (several || ins.op.partOf == "" && len(titles) > 0) && len(text) <= longestFormula && len(operands) <= 'Z'-'A' {
		ins.formula = text
	}
	ins.in, ins.op = operands, Op{Name: name, Run: p.run}
}

// allocate replaces the numbers of steps by registers, each of which is free again after its last reader.
func (p *pass) allocate() {
	lastRead := make([]int, len(p.steps))
	for i, s := range p.steps {
		for _, at := range s.in {
			if at < 0 {
				lastRead[^at] = i
			}
		}
	}
	var holders []int // the step whose result each register holds
	for i := range p.steps {
		s := &p.steps[i]
		for k, at := range s.in {
			if at < 0 {
				s.in[k] = p.steps[^at].out
			}
		}
		free := slices.IndexFunc(holders, func(holder int) bool { return lastRead[holder] <= i })
		if free < 0 {
			free, holders = len(holders), append(holders, 0)
		}
		holders[free], s.out = i, ^free
	}
	p.registers = len(holders)
}

var registerFiles = sync.Pool{New: func() any { return new([]float32) }}

func (p *pass) run(out Matrix, in []Matrix, _ Draws) {
	kernel.Parallel(len(out.Data), max(8*stripLength/len(p.steps), 2*stripLength), func(first, end int) {
		file := registerFiles.Get().(*[]float32)
		defer registerFiles.Put(file)
		*file = slices.Grow((*file)[:0], p.registers*stripLength)
		for ; first < end; first += stripLength {
			p.strip(out, in, (*file)[:p.registers*stripLength], first, min(end-first, stripLength))
		}
	})
}

func (p *pass) strip(out Matrix, in []Matrix, registers []float32, first, n int) {
	at := func(place int) []float32 {
		if place < 0 {
			return registers[^place*stripLength:][:n]
		}
		return in[place].Data[first : first+n]
	}
	for i := range p.steps {
		s := &p.steps[i]
		dst := at(s.out)
		if i == len(p.steps)-1 {
			dst = out.Data[first : first+n]
		}
		switch {
		case s.constant != nil:
			spread(dst, *s.constant, first, out.Cols)
		case s.each == nil:
			spread(dst, in[s.in[0]], first, out.Cols)
		default:
			var sources [3][]float32
			for k, place := range s.in {
				sources[k] = at(place)
			}
			s.each(dst, sources[0], sources[1], sources[2], s.attributes)
		}
	}
}
