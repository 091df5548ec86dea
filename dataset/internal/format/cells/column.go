package cells

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/number"
)

// exactUpTo is how far a float64 holds every whole number.
const exactUpTo = 1 << 53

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
	numbers  []float64
	text     []string
	hasText  bool
	hasWords bool
	// measurement lets 0.50 and 5e-1 count as given back by 0.5.
	measurement bool
}

// Add appends a cell.
func (c *Column) Add(cell string, decimalComma bool) {
	if !c.hasWords {
		if value, ok := number.Parse(cell, decimalComma); ok {
			if !c.hasText && (givesBack(value, cell) || c.measurement && isDecimal(cell)) {
				c.numbers = append(c.numbers, value)
				return
			}
			c.addText(cell, decimalComma)
			c.numbers = append(c.numbers, value)
			return
		}
	}
	if number.Missing(cell) {
		c.AddMissing()
		return
	}
	c.addText(cell, decimalComma)
	c.numbers, c.hasWords = nil, true
}

// AddMissing appends a cell without a value.
func (c *Column) AddMissing() { c.AddNumber(math.NaN()) }

// AddNumber appends a number that was not written as text.
func (c *Column) AddNumber(value float64) {
	if math.IsInf(value, 0) {
		c.Add(strconv.FormatFloat(value, 'f', -1, 64), false)
		return
	}
	if c.hasText {
		c.text = append(c.text, spell(value, false))
	}
	if !c.hasWords {
		c.numbers = append(c.numbers, value)
	}
}

// AddFloat32 appends the shortest decimal that is this float32: 0.1, not 0.10000000149.
func (c *Column) AddFloat32(value float32) {
	var buffer [24]byte
	shortest, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], float64(value), 'e', -1, 32)), 64)
	c.AddNumber(shortest)
}

// AddInt appends a whole number, with all the digits of a long identifier.
func (c *Column) AddInt(value int64) {
	if value < -exactUpTo || value > exactUpTo {
		c.Add(strconv.FormatInt(value, 10), false)
	} else {
		c.AddNumber(float64(value))
	}
}

// AddUint is AddInt without a sign.
func (c *Column) AddUint(value uint64) {
	if value > exactUpTo {
		c.Add(strconv.FormatUint(value, 10), false)
	} else {
		c.AddNumber(float64(value))
	}
}

// AddText appends a cell of a binary file, which may be padded or not UTF-8.
func (c *Column) AddText(cell string) { c.Add(Clean(strings.ToValidUTF8(cell, "\ufffd")), false) }

func (c *Column) addText(cell string, decimalComma bool) {
	if !c.hasText {
		c.hasText = true
		c.text = make([]string, len(c.numbers), cap(c.numbers))
		for i, value := range c.numbers {
			c.text[i] = spell(value, decimalComma)
		}
	}
	// A cell is part of its line, and would keep all of it in memory.
	c.text = append(c.text, strings.Clone(cell))
}

// Take returns the cells so far, and starts again.
func (c *Column) Take(name string) dataset.Column {
	column := dataset.Column{Name: name, Text: c.text, Numbers: c.numbers}
	*c = Column{measurement: c.measurement}
	return column
}

func spell(value float64, decimalComma bool) string {
	if math.IsNaN(value) {
		return ""
	}
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if decimalComma {
		return strings.Replace(text, ".", ",", 1)
	}
	return text
}

// givesBack reports whether cell is the shortest decimal form of its value.
func givesBack(value float64, cell string) bool {
	if len(cell) <= 15 && (cell[0] != '0' || len(cell) == 1) && isDigits(cell) {
		return true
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

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}
