package kernel

// scratch is one thread's working memory.
type scratch struct {
	sums  []float32 // the tile
	strip []float32 // a packed piece of op(B)
	start []float32 // the row that the sums start from
	run   []float32 // finished values on their way to the sink
}

// A tile is a block of the result. Its rows count from the start of the slab.
type tile struct {
	row, rows, col, cols int
	sums                 []float32
	stride               int
}

// computeTile gives each element one chain of multiply-adds, which starts from the
// bias and runs through the terms in order. No way of cutting up the work changes it.
func (p *plan) computeTile(slot, task int) {
	s := p.scratch[slot]
	var c tile
	c.row, c.rows = p.down.part(task / p.across.parts)
	c.col, c.cols = p.across.part(task % p.across.parts)
	c.stride = roundUp(c.cols, colUnit)
	s.sums, s.start = aligned(s.sums, c.rows*c.stride), aligned(s.start, c.stride)
	c.sums = s.sums
	clear(s.start)
	if p.product.Bias != nil {
		copy(s.start, p.product.Bias[c.col:c.col+c.cols])
	}
	if len(p.terms) == 0 || p.terms[0].method == byDots {
		pack(c.sums, s.start, c.stride, 0, c.rows, c.cols)
	}
	for i := range p.terms {
		t := &p.terms[i]
		if t.method == byDots {
			for r := range c.rows {
				dots(c.sums[r*c.stride:][:c.cols], t.left[(c.row+r)*t.depth:][:t.depth], t.B.Data[c.col*t.depth:])
			}
			continue
		}
		for k, block := 0, 0; k < t.depth; k, block = k+t.block, block+1 {
			from, fromStride := c.sums, c.stride
			if i == 0 && k == 0 {
				from, fromStride = s.start, 0
			}
			depth := min(t.block, t.depth-k)
			for j := 0; j < c.cols; j += t.strip {
				cols := min(t.strip, c.cols-j)
				b := t.right(s, k, depth, c.col+j, cols)
				if t.method == bySparse {
					spans := t.spans[block*p.rows+c.row:][:c.rows]
					sparse(c.sums[j:], from[j:], t.values, b, t.offsets, spans, c.stride, fromStride, cols)
				} else {
					dense(c.sums[j:], from[j:], t.left[c.row*t.depth+k:], b, c.stride, fromStride, t.depth, t.bStride, c.rows, cols, depth)
				}
			}
		}
	}
	p.deliver(s, c)
}

// right returns a block of op(B), with its rows t.bStride apart.
func (t *term) right(s *scratch, k, depth, col, cols int) []float32 {
	if t.inPlace {
		return t.B.Data[k*t.B.Cols+col:]
	}
	s.strip = aligned(s.strip, depth*t.bStride)
	if t.TransB {
		transposeAny(s.strip, t.B.Data[col*t.depth+k:], t.bStride, t.depth, cols, depth)
	} else {
		pack(s.strip, t.B.Data[k*t.B.Cols+col:], t.bStride, t.B.Cols, depth, cols)
	}
	return s.strip
}

// deliver passes a tile of sums through the epilogue, to Out or to the sink.
func (p *plan) deliver(s *scratch, c tile) {
	q := &p.product
	width := q.Out.Cols
	offset := (p.first+c.row)*width + c.col
	if q.Sink == nil {
		p.epilogue(q.Out.Data[offset:], width, c, offset)
		return
	}
	if c.cols == width && c.stride != width && width < sinkCols {
		// Short rows are joined into long runs.
		for left := c.rows; left > 0; left -= c.rows {
			c.rows = min(left, runFloats/width)
			s.run = aligned(s.run, c.rows*width)
			p.epilogue(s.run, width, c, offset)
			q.Sink(offset, s.run)
			c.sums, offset = c.sums[c.rows*c.stride:], offset+len(s.run)
		}
		return
	}
	if q.Activation != Identity || q.SlopeOf != Identity {
		p.epilogue(c.sums, c.stride, c, offset)
	}
	if c.cols == width && c.stride == width {
		q.Sink(offset, c.sums)
		return
	}
	for r := range c.rows {
		q.Sink(offset+r*width, c.sums[r*c.stride:][:c.cols])
	}
}

func (p *plan) epilogue(dst []float32, stride int, c tile, offset int) {
	q := &p.product
	if q.SlopeOf == Identity {
		activate(q.Activation, dst, c.sums, stride, c.stride, c.rows, c.cols)
		return
	}
	if q.Activation != Identity {
		activate(q.Activation, c.sums, c.sums, c.stride, c.stride, c.rows, c.cols)
	}
	slope(q.SlopeOf, dst, c.sums, q.At.Data[offset:], stride, c.stride, q.At.Cols, c.rows, c.cols)
}
