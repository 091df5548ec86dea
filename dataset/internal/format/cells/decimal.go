package cells

import (
	"cmp"
	"slices"
	"strings"

	"github.com/strata/strata/dataset/internal/number"
	"github.com/strata/strata/dataset/internal/wording"
)

// witness is a cell that speaks for a decimal mark.
type witness struct {
	line int
	cell string
}

// evidence sorts numbers by what they say about the decimal mark.
type evidence struct {
	point, comma             []witness // 1.5 and 1,5
	eitherPoint, eitherComma []witness // 1.234 and 1,234
}

func (r *reader) weigh(e *evidence, w witness) {
	_, point := number.Parse(w.cell, false)
	_, comma := number.Parse(w.cell, true)
	switch hasComma := strings.Contains(w.cell, ","); {
	// A sheet's own numbers always have a point; only its text can differ.
	case !hasComma && (r.origin.Sheet || !strings.Contains(w.cell, ".")):
	case point && comma && hasComma:
		e.eitherComma = append(e.eitherComma, w)
	case point && comma:
		e.eitherPoint = append(e.eitherPoint, w)
	case point:
		e.point = append(e.point, w)
	case comma:
		e.comma = append(e.comma, w)
	}
}

// findDecimalMark settles the mark from the columns of numbers in rows. Whole
// numbers leave it open.
func (r *reader) findDecimalMark(rows []Row) error {
	var all evidence
	var point, comma witness // of the first column that clearly has that mark
	for j := range r.columns {
		before, numbers, words := all, 0, 0
		for _, row := range rows {
			if cell := row.at(j); number.Is(cell) {
				numbers++
				r.weigh(&all, witness{row.Line, cell})
			} else if !number.Missing(cell) {
				words++
			}
		}
		switch points, commas := all.point[len(before.point):], all.comma[len(before.comma):]; {
		case words > numbers:
			all = before
		case words == 0 && len(points) > len(commas):
			point = cmp.Or(point, points[0])
		case words == 0 && len(commas) > len(points):
			comma = cmp.Or(comma, commas[0])
		}
	}
	if point.cell != "" && comma.cell != "" {
		return r.request.ErrorAt(comma.line, "%s has a decimal comma, but %s on line %d has a decimal point; -set data.decimal=comma or -set data.decimal=point says which is a number",
			wording.Excerpt(comma.cell), wording.Excerpt(point.cell), point.line)
	}
	return r.settle(all)
}

// settle leaves the mark a point unless the evidence or the training file says otherwise.
func (r *reader) settle(e evidence) error {
	either, noComma := cmp.Or(slices.Concat(e.eitherComma, e.eitherPoint)...), len(e.eitherComma) == 0
	switch expect := r.request.Expect; {
	case len(e.point)+len(e.comma) > 0:
		r.decimalComma = len(e.comma) > len(e.point)
	case either.cell == "":
		return nil
	case noComma && r.origin.Delimiter == ',':
	// Between semicolons a comma is too often decimal for a training file with points to say otherwise.
	case len(expect.Columns) > 0 && (expect.DecimalComma || noComma || r.origin.Delimiter != ';'):
		r.decimalComma = expect.DecimalComma
		thousands := e.eitherComma
		if r.decimalComma {
			thousands = e.eitherPoint
		}
		if len(thousands) > 0 {
			r.request.Note("took %s on line %d to be in thousands, going by the training file; if not, set data.decimal", wording.Excerpt(thousands[0].cell), thousands[0].line)
		}
	case noComma && r.origin.Delimiter != ';':
	case r.origin.Delimiter == ',':
		// Programs that write decimal commas put something else between cells.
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
