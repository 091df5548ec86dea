package prep

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// maxCategories bounds the inputs that a column gets without being asked.
	maxCategories = 100
	// maxAskedCategories bounds those that it gets with "kind: category".
	maxAskedCategories = 10_000
	// fewestToJudge rows are needed before values that all differ mean anything.
	fewestToJudge = 8
	// A category of so many rows gets an input too, up to maxFrequent of them.
	frequentRows, maxFrequent = 5, 2000
	mostMissing               = 0.8
)

var (
	identifierName = regexp.MustCompile(`(?i:^(index|idx|row|rowid|rownames|row[ _]?(no|num|number)|unnamed: 0|no\.?|nr\.?|#)$|(^|[^a-z])(id|uuid|guid|zip|zipcode|postcode)$|^id[^a-z])|[a-z](Id|ID)$`)
	datePattern    = regexp.MustCompile(`(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|\d\d?[- ][a-z]{3,9}\.?[- ]\d{2,4}|[a-z]{3,9}\.? \d\d?,? \d{4})([T ,].*)?$|^\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?$`)
	// Of "20 thru 29" and "20 Mar 29", only one is a date.
	bandPattern  = regexp.MustCompile(`(?i)^\d\d?[- ][a-z]+\.?[- ]\d{2,3}\b`)
	monthPattern = regexp.MustCompile(`(?i)\b(jan|fe[bv]|mar|a[bpv]r|ma[iy]|mei|ju[nil]|aug|ago|se[pt]|o[ckut]t|nov|d[ei][cz]|ene|gen|mag|giu|lug)`)
	yearPattern  = regexp.MustCompile(`(?i)\d{4}|/|[a-z]{3}|^\d\d[-.]\d\d[-.]`)
	ideographs   = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]`)
)

// guess is what a column seems to hold.
type guess struct {
	kind string
	// reason says why a column is left out.
	reason string
	// fallback is the kind to use after all, if the table has no other inputs.
	fallback string
}

const (
	constantReason = "it is constant"
	textReason     = "it holds free text (-set data.columns.NAME.kind=text counts its words)"
)

// rules is the [Version] by which columns are guessed.
type rules int

func (r rules) labels(c cells) cells {
	if r == 1 {
		return c
	}
	return c.asLabels()
}

func leaveOut(reason string) guess { return guess{kind: kindIgnore, reason: reason} }

func (r rules) guessKind(c cells) guess {
	rows, filled, numeric := c.len(), 0, 0
	for i := range rows {
		value, ok := c.number(i)
		if !ok || !math.IsNaN(value) {
			filled++
		}
		if !math.IsNaN(value) {
			numeric++
		}
	}
	switch {
	case filled == 0:
		return leaveOut("it is empty")
	case float64(rows-filled) > mostMissing*float64(rows) && (r == 1 || filled < 3):
		g := leaveOut("nearly all of it is missing")
		if numeric == filled {
			g.fallback = kindNumber
		}
		return g
	case c.Nominal && len(tallyOf(c).labels) > 2:
		return r.guessCategories(c, tallyOf(c), filled)
	case numeric == filled:
		return r.guessNumbers(c)
	}
	return r.guessText(c, filled, numeric)
}

func (r rules) guessNumbers(c cells) guess {
	values, _ := c.plainNumbers()
	var s summary
	for _, x := range values {
		s.add(x, 1)
	}
	switch {
	case !s.within(-largestValue, largestValue):
		// Reading it as numbers reports the cell.
	case s.min == s.max && 20*s.missing > len(values):
		// A box that is ticked or left empty.
		return guess{kind: kindCategory}
	case r > 1 && longCodes(c, &s):
		return r.guessCategories(c, tallyOf(c), s.count)
	case s.max-s.min <= 1e-14*math.Abs(s.max):
		return guess{kindIgnore, constantReason, kindNumber}
	case s.fractions:
	case identifierName.MatchString(c.Name) || paddedCodes(c):
		return r.guessCategories(c, tallyOf(c), s.count)
	case countsRows(values, &s):
		return guess{kindIgnore, "it counts the rows", kindNumber}
	}
	return guess{kind: kindNumber}
}

// countsRows recognises whole numbers that all differ and lie close together,
// in order or too many for chance. Held-out rows leave gaps. Years are kept.
func countsRows(values []float64, s *summary) bool {
	if s.missing > 0 || s.max-s.min >= 4*float64(s.count) || s.within(1700, 2200) {
		return false
	}
	seen := make([]bool, int(s.max-s.min)+1)
	for _, x := range values {
		if seen[int(x-s.min)] {
			return false
		}
		seen[int(x-s.min)] = true
	}
	return s.count >= 64 || s.count >= 2*fewestToJudge && ascending(values)
}

// paddedCodes recognises codes such as 00501: equally long, and some with a
// leading zero. Two digits are more often an hour or a month, and three with
// many values a day of the year or a bearing.
func paddedCodes(c cells) bool {
	length, padded := 0, false
	for _, cell := range c.Text {
		if cell == "" {
			continue
		}
		if len(cell) < 3 || length != 0 && len(cell) != length || strings.Trim(cell, "0123456789") != "" {
			return false
		}
		length, padded = len(cell), padded || cell[0] == '0'
	}
	return padded && (length > 3 || len(tallyOf(c).labels) <= maxCategories/2)
}

// longCodes recognises whole numbers that are written with more digits than a measurement has.
func longCodes(c cells, s *summary) bool {
	return inexact(max(s.max, -s.min)) && !slices.ContainsFunc(c.Text, func(cell string) bool { return strings.Trim(cell, "-0123456789") != "" }) &&
		slices.ContainsFunc(c.Text, func(cell string) bool { return len(strings.TrimRight(cell, "0")) > 15 })
}

func (r rules) guessText(c cells, filled, numeric int) guess {
	t := tallyOf(c)
	var dates, words, distinctNumbers, infinite int
	seen := make([]bool, len(t.labels))
	for i, code := range t.codes {
		if code == absent || seen[code] {
			continue
		}
		seen[code] = true
		label := t.labels[code]
		if _, ok := c.number(i); ok {
			distinctNumbers++
		} else if x, _ := strconv.ParseFloat(label, 64); math.IsInf(x, 0) {
			infinite += t.counts[code]
		} else if len(label) <= 40 && datePattern.MatchString(label) && (r == 1 || !bandPattern.MatchString(label) || monthPattern.MatchString(label)) {
			dates += t.counts[code]
		}
		if words += t.counts[code] * (strings.Count(label, " ") + 1); r > 1 && utf8.RuneCountInString(label) < len(label) {
			words += t.counts[code] * len(ideographs.FindAllStringIndex(label, 16)) / 3
		}
	}
	// A few words among many different numbers are mistakes, which reading the
	// column as numbers then reports. 1, 2, 3 and "4+" are categories.
	stray := filled - numeric
	mistakes := (10*stray <= filled || stray <= 2 && stray < numeric) && distinctNumbers > min(10, filled/2)
	numbers := numeric > 0 && (mistakes || infinite == stray)
	if r > 1 && !numbers {
		_, numbers = findNotation(c, t)
	}
	switch {
	case len(t.labels) == 1 && filled == c.len():
		return leaveOut(constantReason)
	case numbers && !identifierName.MatchString(c.Name):
		return guess{kind: kindNumber}
	case 10*dates >= 9*filled && (r == 1 || !slots(t, filled)):
		if _, ok := c.days(slices.Index(t.codes, 0)); !ok {
			return leaveOut("it holds dates or times (written as 2006-01-31, with -set data.columns.NAME.kind=date, they are used)")
		}
		return leaveOut("it holds dates or times (-set data.columns.NAME.kind=date uses them)")
	}
	g := r.guessCategories(c, t, filled)
	if words >= 4*filled && 2*len(t.labels) > filled || r > 1 && words >= 3*filled && g.kind == kindIgnore {
		return guess{kindIgnore, textReason, kindText}
	}
	return g
}

// slots recognises a few values that come again and again, and have no year:
// versions such as 1.2.10, or times on a timetable.
func slots(t tally, filled int) bool {
	return len(t.labels) <= min(maxCategories/2, filled/4) && !slices.ContainsFunc(t.labels, yearPattern.MatchString)
}

func (r rules) guessCategories(c cells, t tally, filled int) guess {
	if (filled >= fewestToJudge || identifierName.MatchString(c.Name) || 5*filled < c.len()) && 10*len(t.labels) > 9*filled {
		return leaveOut("it identifies the rows")
	}
	covered := 0
	for _, code := range r.commonCodes(t) {
		covered += t.counts[code]
	}
	if 5*covered < filled {
		return leaveOut(fmt.Sprintf("it has %d categories in %d rows (-set data.columns.NAME.kind=category uses them)", len(t.labels), filled))
	}
	return guess{kind: kindCategory}
}

// commonCodes returns, in order, the categories that get an input of their own.
func (r rules) commonCodes(t tally) []int {
	var codes []int
	for rank, code := range mostFrequent(t.counts, maxFrequent) {
		if rows := t.counts[code]; len(t.counts) <= maxCategories || rank < maxCategories && rows > 1 || r > 1 && rows >= frequentRows {
			codes = append(codes, code)
		}
	}
	slices.Sort(codes)
	return codes
}
