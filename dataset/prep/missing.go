package prep

import (
	"math"

	"github.com/strata/strata/dataset"
)

// Missing returns rows in the shape of [Pipeline.Inputs], which are 1 where that
// had to fill in a value and 0 elsewhere. A missing or unknown category marks all
// the inputs of its column. An empty document or flag is not missing.
func (p *Pipeline) Missing(t *dataset.Table) (dataset.Rows, error) { return p.mask(t, true) }

// Empty is [Pipeline.Missing] without the unknown categories.
func (p *Pipeline) Empty(t *dataset.Table) (dataset.Rows, error) { return p.mask(t, false) }

func (p *Pipeline) mask(t *dataset.Table, unknown bool) (dataset.Rows, error) {
	m, err := p.match(t)
	if err != nil {
		return nil, err
	}
	if b := p.plan.Block; b != nil {
		mask := p.newSparse()
		if _, bytes := viewOf(m.table.Block.Values).Stored.(dataset.Bytes); bytes {
			return dataset.Sparse{Cols: p.width, Start: make([]int, t.Len()+1)}, nil
		}
		viewOf(m.table.Block.Values).scan(func(_ int, values []float32, columns []int32) bool {
			for k, x := range values {
				if !math.IsNaN(float64(x)) {
					continue
				}
				if j := b.inputOf(columnOf(columns, k), m.lacks); j >= 0 {
					mask.add(j, 1)
				}
			}
			mask.endRow()
			return true
		})
		return mask.rows, nil
	}
	columns, err := p.inputColumns(m)
	if err != nil {
		return nil, err
	}
	gaps := spanMask{pipeline: p, start: []int{0}}
	for i := range t.Len() {
		first := 0
		for j, c := range columns {
			in := &p.plan.Inputs[j]
			if first += in.width(); in.missing(c, i) && (unknown || c.missing(i)) {
				gaps.spans = append(gaps.spans, [2]int32{int32(first - in.width()), int32(first)})
			}
		}
		gaps.start = append(gaps.start, len(gaps.spans))
	}
	if gaps.spans == nil {
		return dataset.Sparse{Cols: p.width, Start: gaps.start}, nil
	}
	return gaps, nil
}

// spanMask stores the ones of a mask as spans, since a column may have thousands of inputs.
type spanMask struct {
	pipeline *Pipeline
	start    []int
	spans    [][2]int32
}

func (m spanMask) Dims() (rows, cols int) { return len(m.start) - 1, m.pipeline.width }

func (m spanMask) ReadRow(i int, dst []float32) {
	clear(dst)
	for _, span := range m.spans[m.start[i]:m.start[i+1]] {
		for j := span[0]; j < span[1]; j++ {
			dst[m.pipeline.place(int(j))] = 1
		}
	}
}
