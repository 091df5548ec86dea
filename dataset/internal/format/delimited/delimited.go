// Package delimited reads CSV, TSV and their kin as people save them.
package delimited

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/cells"
	"github.com/strata/strata/dataset/internal/number"
)

// none is the delimiter of a single column: no line holds it.
const none = "\n"

// spelled maps the words of data.delimiter to their characters.
var spelled = map[string]string{"comma": ",", "semicolon": ";", "tab": "\t", `\t`: "\t", "space": " ", "pipe": "|", "none": none}

// rare are the delimiters that are detected only where they set numbers apart. Hive writes \x01.
var rare = []string{"::", "\x01", "\x1f", "~", "^", "¦", ":"}

// announcement is the first line by which Excel is told the delimiter.
var announcement = regexp.MustCompile(`^"?sep=([ -~\t])"?[,;\s]*$`)

// Open reads a table from lines.
func Open(request *format.Request, lines *format.Lines) (format.Source, error) {
	sample, err := lines.Sample()
	if err != nil || len(sample) == 0 {
		return func(int) (*dataset.Table, error) { return nil, io.EOF }, err
	}
	delimiter := cmp.Or(spelled[request.Delimiter], strings.Trim(request.Delimiter, " ")) // cells lose their padding anyway
	if delimiter == "" && request.Delimiter != "" {
		delimiter = " "
	}
	if match := announcement.FindStringSubmatch(sample[0].Text); match != nil {
		if _, err := lines.Next(); err != nil {
			return nil, err
		}
		delimiter = cmp.Or(delimiter, match[1])
	}
	if delimiter == "" {
		if delimiter, err = detect(request, sample); err != nil {
			return nil, err
		}
	}
	s := &splitter{request: request, nextLine: lines.Next, delimiter: delimiter}
	return cells.Open(request, cells.Origin{Next: s.next, Waits: lines.Waits, Delimiter: delimiter[0]})
}

// trial is how the first lines split at one delimiter.
type trial struct {
	delimiter string
	rows      []cells.Row
	// width is the usual number of cells, and agreement the share of rows with it.
	width     int
	agreement float64
	// numeric is the share of numbers among the cells, and words their mean length.
	numeric, words float64
	// aligned counts the cells that are themselves numbers in columns of spaces.
	aligned int
}

func try(request *format.Request, sample []format.Line, delimiter string) trial {
	lines := format.Queue[format.Line]{Ahead: sample[:min(len(sample), 200)], Read: func() (format.Line, error) { return format.Line{}, io.EOF }}
	s, t := &splitter{request: request, delimiter: delimiter, nextLine: lines.Next}, trial{delimiter: delimiter}
	for len(lines.Ahead) > 0 {
		// A row that does not split is reported when it is read in earnest.
		if row, err := s.next(); len(s.cells) > format.MaxColumns && number.Is(s.cells[format.MaxColumns/2]) {
			return trial{delimiter: delimiter, width: len(s.cells), agreement: 1, numeric: 1}
		} else if err == nil && !row.Blank() && !strings.HasPrefix(row.Cells[0], "# ") && (row.Cells[0] != "#" || delimiter != " ") {
			t.rows = append(t.rows, cells.Row{Line: row.Line, Cells: slices.Clone(row.Cells)})
		}
	}
	var agreeing, count int
	t.width, agreeing = cells.UsualWidth(t.rows)
	for _, row := range t.rows[len(t.rows)/2:] {
		for _, cell := range row.Cells[:min(len(row.Cells), 100)] {
			count++
			if number.Is(cell) || number.Missing(cell) {
				t.numeric++
			}
			t.words += float64(strings.Count(cell, " ") + 1)
			if delimiter == "\t" && isAligned(cell) {
				t.aligned++
			}
		}
	}
	if count > 0 {
		t.agreement = float64(agreeing) / float64(len(t.rows))
		t.numeric, t.words = t.numeric/float64(count), t.words/float64(count)
	}
	return t
}

func isAligned(cell string) bool {
	fields := strings.Fields(cell)
	return len(fields) > 1 && (strings.Contains(cell, "  ") || strings.Contains(cell, ".")) && !number.Is(cell) &&
		!slices.ContainsFunc(fields, func(field string) bool { return !number.Is(field) && !number.Missing(field) })
}

// best returns the split that most rows agree on. In a tie the rarer character
// wins, since commas also stand inside numbers and text.
func best(request *format.Request, sample []format.Line) trial {
	single := try(request, sample, none)
	var winner trial
	for _, delimiter := range []string{"\t", ";", "|", ","} {
		t := try(request, sample, delimiter)
		if t.width > 1 && (t.agreement > winner.agreement || t.agreement == winner.agreement && winner.numeric == 0 && t.numeric > 0.5) {
			winner = t
		}
	}
	for _, delimiter := range rare {
		if len(sample) == 0 || !strings.Contains(sample[len(sample)/2].Text, delimiter) {
			continue
		}
		// Up to three numbers between colons are a time.
		if t := try(request, sample, delimiter); t.width > 1 && t.agreement > max(winner.agreement, 0.9) && t.numeric > 0.2 && (delimiter != ":" || t.width > 3) {
			winner = t
		}
	}
	if winner.width == 0 {
		winner = single
	}
	t := try(request, sample, " ")
	numbers := t.agreement > 0.5 && t.numeric >= 0.25 && t.numeric > winner.numeric && (winner.width == 1 || t.agreement >= winner.agreement && t.numeric > 0.5 && (winner.delimiter != "\t" || 4*winner.aligned > len(winner.rows)) || t.numeric == 1 && winner.agreement < 1)
	words := winner.width == 1 && t.agreement == 1 && t.width > 2 && len(t.rows) >= 20
	// Without other columns, 1 234 567 is three numbers and not one.
	groups := winner.width == 1 && t.agreement == 1 && t.numeric == 1
	if t.width > 1 && (numbers || words || groups) {
		return t
	}
	return winner
}

func detect(request *format.Request, sample []format.Line) (string, error) {
	t := best(request, sample)
	if t.delimiter != "," || t.width != 2 {
		return t.delimiter, nil
	}
	// One name above 1,5 and 2,25 is either a title or a single column's header.
	single := try(request, sample, none)
	if len(single.rows) == 0 {
		return ",", nil
	}
	for _, row := range single.rows[1:] {
		if _, ok := number.Parse(row.Cells[0], true); !ok && !number.Missing(row.Cells[0]) {
			return ",", nil
		}
	}
	switch named := len(t.rows[0].Cells) == 1; {
	case request.Decimal == "comma" && (named || number.Is(single.rows[0].Cells[0])), named && request.Expect.DecimalComma:
		return none, nil
	case named && request.Decimal == "":
		return "", request.ErrorAt(t.rows[0].Line, "one name stands above numbers with commas; use -set data.decimal=comma for one column, or -set data.delimiter=comma for two")
	}
	return ",", nil
}

// IsProse reports whether lines are sentences and not the rows of a table.
func IsProse(request *format.Request, sample []format.Line) bool {
	t := best(request, sample)
	if t.delimiter == " " || t.numeric > 0.2 {
		return false
	}
	if t.width == 1 {
		return t.words >= 3
	}
	// In a sentence, a space follows each comma.
	for _, line := range sample {
		if strings.Count(line.Text, t.delimiter) > strings.Count(line.Text, t.delimiter+" ") {
			return t.agreement < 0.6 && t.words >= 3
		}
	}
	return t.words >= 2.5 || t.agreement < 0.8 && t.words >= 1.5
}
