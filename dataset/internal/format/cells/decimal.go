package cells

import (
	"strings"

	"github.com/strata/strata/dataset/internal/number"
	"github.com/strata/strata/dataset/internal/wording"
)

// witness counts the cells that speak for one decimal mark, and keeps the first.
type witness struct {
	count, line int
	cell        string
}

func (w *witness) add(other witness) {
	if w.count == 0 {
		w.line, w.cell = other.line, other.cell
	}
	w.count += other.count
}

// evidence sorts numbers by what they say about the decimal mark.
type evidence struct {
	point, comma             witness // 1.5 and 1,5
	eitherPoint, eitherComma witness // 1.234 and 1,234
}

func (r *reader) weigh(e *evidence, line int, cell string) {
	hasComma := strings.Contains(cell, ",")
	// A sheet's own numbers always have a point; only its text can differ.
	if !hasComma && (r.origin.Sheet || !strings.Contains(cell, ".")) {
		return
	}
	_, point := number.Parse(cell, false)
	_, comma := number.Parse(cell, true)
	one := witness{1, line, cell}
	switch {
	case point && comma && hasComma:
		e.eitherComma.add(one)
	case point && comma:
		e.eitherPoint.add(one)
	case point:
		e.point.add(one)
	case comma:
		e.comma.add(one)
	}
}

// findDecimalMark settles the mark from the columns of numbers in rows. Whole
// numbers leave it open.
func (r *reader) findDecimalMark(rows []Row) error {
	var all evidence
	var pointColumn, commaColumn witness
	for j := range r.columns {
		var e evidence
		numbers, words := 0, 0
		for _, row := range rows {
			if cell := row.at(j); number.Is(cell) {
				numbers++
				r.weigh(&e, row.Line, cell)
			} else if !number.Missing(cell) {
				words++
			}
		}
		if words > numbers {
			continue
		}
		if words == 0 && e.point.count > e.comma.count {
			pointColumn.add(e.point)
		} else if words == 0 && e.comma.count > e.point.count {
			commaColumn.add(e.comma)
		}
		all.point.add(e.point)
		all.comma.add(e.comma)
		all.eitherPoint.add(e.eitherPoint)
		all.eitherComma.add(e.eitherComma)
	}
	if pointColumn.count > 0 && commaColumn.count > 0 {
		return r.request.ErrorAt(commaColumn.line, "%s has a decimal comma, but %s on line %d has a decimal point; -set data.decimal=comma or -set data.decimal=point says which is a number",
			wording.Excerpt(commaColumn.cell), wording.Excerpt(pointColumn.cell), pointColumn.line)
	}
	return r.settle(all)
}

func (r *reader) settle(e evidence) error {
	either := e.eitherComma
	either.add(e.eitherPoint)
	switch expect := r.request.Expect; {
	case e.point.count+e.comma.count > 0:
		r.decimalComma = e.comma.count > e.point.count
	case either.count == 0:
		return nil
	case e.eitherComma.count == 0 && r.origin.Delimiter == ',':
		r.decimalComma = false
	// Between semicolons a comma is too often decimal for a training file with points to say otherwise.
	case len(expect.Columns) > 0 && (expect.DecimalComma || e.eitherComma.count == 0 || r.origin.Delimiter != ';'):
		r.decimalComma = expect.DecimalComma
		thousands := e.eitherComma
		if r.decimalComma {
			thousands = e.eitherPoint
		}
		if thousands.count > 0 {
			r.request.Note("took %s on line %d to be in thousands, going by the training file; if not, set data.decimal", wording.Excerpt(thousands.cell), thousands.line)
		}
	case e.eitherComma.count == 0 && r.origin.Delimiter != ';':
		r.decimalComma = false
	case r.origin.Delimiter == ',':
		// Programs that write decimal commas put something else between cells.
		r.decimalComma = false
		r.request.Note("took the comma in %s on line %d to separate thousands; if not, use -set data.decimal=comma", wording.Excerpt(either.cell), either.line)
	default:
		return r.request.ErrorAt(either.line, "%s may have three decimals or be in thousands; say which mark is decimal with -set data.decimal=comma or -set data.decimal=point",
			wording.Excerpt(either.cell))
	}
	r.markSettled = true
	return nil
}

// withPoint writes a number that was typed with a decimal comma as a sheet's own are.
func (r *reader) withPoint(cell string, line, column int) string {
	value, ok := number.Parse(cell, true)
	if ok && (strings.Contains(cell, ",") || strings.Contains(cell, ".") && r.origin.Typed(line, column)) {
		return number.Spell(value)
	}
	return cell
}
