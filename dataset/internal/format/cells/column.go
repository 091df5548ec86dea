package cells

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/number"
)

// Clean drops the padding around a cell and composes its accents, so that
// cells that look alike are equal.
func Clean(cell string) string {
	for i := range len(cell) {
		if cell[i] <= ' ' || cell[i] > '~' {
			return norm.NFC.String(strings.TrimFunc(cell, func(r rune) bool {
				return unicode.IsSpace(r) || r == 0 || r == '\u200b' || r == '\ufeff'
			}))
		}
	}
	return cell
}

// Column gathers cells. It holds numbers until a cell is none, and text from
// the moment that the numbers cannot give the cells back.
type Column struct {
	// Nominal says that the file declares the cells to be labels.
	Nominal bool
	numbers []float64
	// text holds the cells one after another, and ends says where each stops. That
	// leaves the garbage collector nothing to follow.
	text     []byte
	ends     []int
	hasText  bool
	hasWords bool
	// gaps holds how the missing cells so far were written, and typed says that the format has nulls too.
	gaps  []string
	typed bool
	// measurement lets 0.50 and 5e-1 count as given back by 0.5.
	measurement bool
	// The user's missing cells as they stand, and those that are numbers however they are spelt.
	missingTexts  []string
	missingValues []float64
}

// NewColumns returns columns that take the request's missing cells for gaps.
func NewColumns(request *format.Request, n int) []Column {
	c := Column{missingTexts: request.MissingCells}
	for _, cell := range request.MissingCells {
		if value, ok := number.Strict(cell); ok {
			c.missingValues = append(c.missingValues, value)
		}
	}
	return slices.Repeat([]Column{c}, n)
}

// Add appends a cell.
func (c *Column) Add(cell string, decimalComma bool) {
	if c.missingTexts != nil {
		if value, ok := number.Parse(cell, decimalComma); ok && slices.Contains(c.missingValues, value) || slices.Contains(c.missingTexts, cell) {
			c.addGap(cell)
			return
		}
	}
	if !c.hasWords {
		if value, ok := number.Parse(cell, decimalComma); ok {
			if c.hasText || (!c.measurement || !isDecimal(cell)) && !givesBack(value, cell) {
				c.addText(cell, decimalComma)
			}
			c.numbers = append(grow(c.numbers, 1), value)
			return
		}
	}
	if number.Missing(cell) {
		c.addGap(cell)
		return
	}
	c.addText(cell, decimalComma)
	c.numbers, c.hasWords = nil, true
}

// grow doubles a full slice, which copies less in all than append does.
func grow[T any](s []T, room int) []T {
	if len(s)+room > cap(s) {
		return append(make([]T, 0, 2*len(s)+room), s...)
	}
	return s
}

// AddMissing appends a cell without a value.
func (c *Column) AddMissing() { c.AddNumber(math.NaN()) }

// AddNumber appends a number that was not written as text.
func (c *Column) AddNumber(value float64) {
	if math.IsInf(value, 0) || slices.Contains(c.missingValues, value) {
		c.Add(number.Spell(value), false)
		return
	}
	if c.hasText {
		c.addText(number.Spell(value), false)
	}
	if !c.hasWords {
		c.numbers = append(grow(c.numbers, 1), value)
	}
}

// AddWhole appends a whole number, with all the digits of a long identifier.
func AddWhole[T int64 | uint64](c *Column, value T) {
	if math.Abs(float64(value)) < 1<<53 {
		c.AddNumber(float64(value))
	} else {
		c.Add(fmt.Sprint(value), false)
	}
}

// AddBool spells a value as in the CSV file that pandas writes of the same table.
func (c *Column) AddBool(value bool) {
	cell := "False"
	if value {
		cell = "True"
	}
	c.AddText(cell)
}

// AddText appends a cell of a binary file, which may be padded or not UTF-8.
func (c *Column) AddText(cell string) {
	c.typed = true
	c.Add(Clean(format.Legible(cell, charmap.Windows1252)), false)
}

func (c *Column) addText(cell string, decimalComma bool) {
	if !c.hasText {
		c.hasText = true
		for _, value := range c.numbers {
			text := number.Spell(value)
			if decimalComma {
				text = strings.Replace(text, ".", ",", 1)
			}
			c.addText(text, decimalComma)
		}
	}
	c.text = append(grow(c.text, len(cell)), cell...)
	c.ends = append(grow(c.ends, 1), len(c.text))
}

// Take returns the cells so far, and starts again.
func (c *Column) Take(name string) dataset.Column {
	column := dataset.Column{Name: name, Numbers: c.numbers, Nominal: c.Nominal}
	if c.hasText {
		all, start := string(c.text), 0
		column.Text = make([]string, len(c.ends))
		for i, end := range c.ends {
			column.Text[i], start = all[start:end], end
		}
	}
	if c.gaps != nil {
		column.Gaps, column.Literal = append(c.gaps, make([]string, max(len(c.ends), len(c.numbers))-len(c.gaps))...), c.typed
	}
	*c = Column{measurement: c.measurement, missingTexts: c.missingTexts, missingValues: c.missingValues}
	return column
}

// givesBack reports whether cell is the shortest decimal form of its value.
func givesBack(value float64, cell string) bool {
	// No two decimals of up to 15 digits are the same float64.
	if len(cell) <= 15 {
		digits := strings.TrimPrefix(cell, "-")
		point := len(digits)
		for i := range len(digits) {
			if c := digits[i]; c == '.' && point == len(digits) {
				point = i
			} else if c < '0' || c > '9' {
				return false
			}
		}
		// A whole value with a point is 5., 5.0, or a thousand written as 1.234.
		fraction := value != math.Trunc(value) && digits[len(digits)-1] != '0'
		return (point == 1 || point > 1 && digits[0] != '0') && (point == len(digits) || fraction)
	}
	var buffer [32]byte
	return string(strconv.AppendFloat(buffer[:0], value, 'f', -1, 64)) == cell
}

// isDecimal reports whether a number has a fraction or an exponent, and no unit.
func isDecimal(cell string) bool {
	marked := false
	for i := range len(cell) {
		switch c := cell[i]; {
		case c == '.' || c == ',' || c == 'e' || c == 'E':
			marked = true
		case c != '-' && c != '+' && (c < '0' || c > '9'):
			return false
		}
	}
	return marked
}
