// Package number reads numbers as people and spreadsheets write them in cells.
package number

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// fullWidthLead starts the UTF-8 of the digits that East Asian keyboards type.
const fullWidthLead = 0xef

// sheetError is Excel's newer errors, and all of them in other languages: #SPILL!, #WERT!, #NV.
var sheetError = regexp.MustCompile(`^#([¡¿]?\p{Lu}[\p{Lu}/_.0]{2,}[!?]|NV|N/[BD]|Н/Д|GETTING_DATA)$`)

// Missing reports whether a cell stands for no value: it is empty, or NA, N/A,
// <NA>, NaN, null, \N, ? or a spreadsheet's error. "Na" is sodium, and so a value.
func Missing(cell string) bool {
	switch strings.TrimSpace(cell) {
	case "", "?", "NA", "na", "N/A", "n/a", "N/a", "n.a.", "N.A.", "#N/A", "<NA>",
		"NaN", "nan", "NAN", "-nan", "null", "NULL", "Null", `\N`,
		"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!":
		return true
	}
	return cell[0] == '#' && sheetError.MatchString(cell)
}

// Parse returns the finite number in a cell, whose decimal mark is a comma or a
// point. It accepts an exponent, thousands in groups of three, a currency sign,
// a percent sign (5% is 0.05), and an accountant's (5) or 5- for -5.
// A missing cell is not a number.
func Parse(cell string, decimalComma bool) (value float64, ok bool) {
	mark := byte('.')
	if decimalComma {
		mark = ','
	}
	if value, ok := parsePlain(cell, mark); ok {
		return value, true
	}
	if !decimalComma && strings.Trim(cell, "0123456789.+-eE") == "" {
		if value, err := strconv.ParseFloat(cell, 64); err == nil {
			return value, true
		}
	}
	if strings.IndexByte(cell, fullWidthLead) >= 0 {
		cell = width.Narrow.String(cell)
	}
	digits, negative, percent, ok := undecorate(cell)
	if !ok {
		return 0, false
	}
	if value, ok = parseGrouped(digits, mark, percent); negative {
		value = -value
	}
	return value, ok
}

// Strict returns a number as programs write it: with a point, and without
// groups or units. It may be NaN or infinite.
func Strict(text string) (value float64, ok bool) {
	if value, ok := parsePlain(text, '.'); ok {
		return value, true
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, (err == nil || math.IsInf(value, 0)) && !strings.ContainsAny(text, "_xX")
}

// parsePlain reads [-]digits[.digits] with at most 15 digits. Both the digits
// and the power of ten are then exact, so one division rounds correctly.
func parsePlain(cell string, mark byte) (float64, bool) {
	unsigned, negative := strings.CutPrefix(cell, "-")
	if len(unsigned) > 16 {
		return 0, false
	}
	whole, digits, markAt := int64(0), 0, -1
	for i := range len(unsigned) {
		switch c := unsigned[i]; {
		case isDigit(c):
			whole, digits = whole*10+int64(c-'0'), digits+1
		case c == mark && markAt < 0:
			markAt = i
		default:
			return 0, false
		}
	}
	if digits == 0 || digits > 15 {
		return 0, false
	}
	value := float64(whole)
	if markAt >= 0 {
		value /= math.Pow10(digits - markAt)
	}
	if negative {
		value = -value
	}
	return value, true
}

// undecorate strips at most one sign and one unit from around the digits.
func undecorate(cell string) (digits string, negative, percent, ok bool) {
	s := strings.TrimSpace(cell)
	signs, units := 0, 0
	for s != "" {
		first, firstSize := utf8.DecodeRuneInString(s)
		last, lastSize := utf8.DecodeLastRuneInString(s)
		switch {
		case first == '(' && last == ')':
			s, negative, signs = s[1:len(s)-1], true, signs+1
		case first == '-' || first == '−' || first == '–':
			s, negative, signs = s[firstSize:], true, signs+1
		case first == '+':
			s, signs = s[1:], signs+1
		case last == '-':
			s, negative, signs = s[:len(s)-1], true, signs+1
		case unicode.Is(unicode.Sc, first):
			s, units = s[firstSize:], units+1
		case unicode.Is(unicode.Sc, last):
			s, units = s[:len(s)-lastSize], units+1
		case last == '%':
			s, percent, units = s[:len(s)-1], true, units+1
		default:
			return s, negative, percent, signs <= 1 && units <= 1
		}
		s = strings.TrimSpace(s)
	}
	return "", false, false, false
}

// grouped is 1,234,567 with any one separator, or India's 12,34,567.
var grouped = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+|(['’]\d{3})+|(\pZ\d{3})+)$|^[1-9]\d?(,\d\d)+,\d{3}$`)

// parseGrouped reads an unsigned number whose whole part may be in groups.
func parseGrouped(s string, mark byte, percent bool) (float64, bool) {
	exponent := ""
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		s, exponent = s[:i], s[i:]
		if percent {
			return 0, false
		}
	}
	whole, fraction, _ := strings.Cut(s, string(mark))
	if whole != "" && isDigit(whole[0]) && !Digits(whole) && grouped.MatchString(whole) {
		whole = strings.Join(strings.FieldsFunc(whole, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	}
	if !Digits(whole+fraction) || strings.Contains(exponent, "_") {
		return 0, false
	}
	if percent {
		exponent = "e-2"
	}
	value, err := strconv.ParseFloat(whole+"."+fraction+exponent, 64)
	return value, err == nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Digits reports whether a text is digits, and nothing else.
func Digits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// Is reports whether a cell is a number with either decimal mark.
func Is(cell string) bool {
	_, ok := Parse(cell, false)
	if !ok {
		_, ok = Parse(cell, true)
	}
	return ok
}

// Spell returns the shortest decimal form of a value, and "" for NaN.
func Spell(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// Widen converts a float32 without adding digits: 0.1 and not 0.10000000149.
func Widen(y float32) float64 {
	var buffer [32]byte
	x, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], float64(y), 'e', -1, 32)), 64)
	return x
}
