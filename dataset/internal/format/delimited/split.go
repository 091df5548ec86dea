package delimited

import (
	"errors"
	"io"
	"strings"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/cells"
)

// fence stands around a table that was copied from Markdown.
const fence = "```"

// splitter cuts lines into cells. It stands in for encoding/csv, which cannot
// split at runs of spaces or bound a row, and which either refuses 5" pipe or
// lets one stray quote swallow the rest of the file.
type splitter struct {
	request   *format.Request
	nextLine  func() (format.Line, error)
	delimiter string
	cells     []string
}

func (s *splitter) next() (cells.Row, error) {
	line, err := s.nextLine()
	if err != nil {
		return cells.Row{}, err
	}
	if s.splitPlain(line.Text) {
		return cells.Row{Line: line.Number, Cells: s.cells}, nil
	}
	s.cells = s.cells[:0]
	rest := line.Text
	switch {
	case strings.HasPrefix(rest, fence):
		rest = ""
	case s.delimiter == " ":
		rest = strings.TrimLeft(rest, " \t")
	}
	for size := 0; ; {
		var cell string
		if cell, rest, err = s.cut(rest, line.Number); err != nil {
			return cells.Row{}, err
		}
		s.cells, size = append(s.cells, cells.Clean(cell)), size+len(cell)
		if len(s.cells) > format.MaxColumns || size > format.MaxLineBytes {
			return cells.Row{}, s.request.ErrorAt(line.Number, "the row is past the limit of %d columns or %d MiB", format.MaxColumns, format.MaxLineBytes>>20)
		}
		if s.delimiter == " " {
			rest = strings.TrimLeft(rest, " \t")
		}
		if rest == "" {
			return cells.Row{Line: line.Number, Cells: s.cells}, nil
		}
		if s.delimiter != " " {
			rest = rest[len(s.delimiter):]
		}
	}
}

// splitPlain is the quick way through a line of ASCII without quotes or spaces.
// It reports whether the line is one.
func (s *splitter) splitPlain(line string) bool {
	if s.delimiter == " " || len(s.delimiter) > 1 || len(line) > format.MaxColumns-1 || strings.HasPrefix(line, fence) {
		return false
	}
	found, start, delimiter := s.cells[:0], 0, s.delimiter[0]
	for i := range len(line) {
		if c := line[i]; c == delimiter {
			found, start = append(found, line[start:i]), i+1
		} else if c <= '"' || c > '~' {
			return false
		}
	}
	s.cells = append(found, line[start:])
	return true
}

// ends reports whether a delimiter starts the rest of a line, which is not empty.
func (s *splitter) ends(rest string) bool {
	return rest[0] == s.delimiter[0] && strings.HasPrefix(rest, s.delimiter) || rest[0] == '\t' && s.delimiter == " "
}

// cut returns the first cell of text, and the rest from the delimiter on.
func (s *splitter) cut(text string, line int) (cell, rest string, err error) {
	if text = strings.TrimLeft(text, " "); text != "" && text[0] == '"' {
		if cell, rest, ok, err := s.unquote(text[1:], line); ok || err != nil {
			return cell, rest, err
		}
	}
	end := 0
	for end < len(text) && !s.ends(text[end:]) {
		end++
	}
	return text[:end], text[end:], nil
}

// unquote reads up to the closing quote, over several lines if need be. It is
// not ok where the quotes are only part of the cell, as in "Big" Joe.
func (s *splitter) unquote(text string, line int) (cell, rest string, ok bool, err error) {
	var content strings.Builder
	for continued := false; content.Len() <= format.MaxLineBytes; {
		before, after, found := strings.Cut(text, `"`)
		content.WriteString(before)
		if !found {
			next, err := s.nextLine()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return "", "", false, err
			}
			content.WriteByte('\n')
			text, continued = next.Text, true
			continue
		}
		if strings.HasPrefix(after, `"`) {
			content.WriteByte('"')
			text = after[1:]
			continue
		}
		if s.delimiter != " " {
			after = strings.TrimLeft(after, " ")
		}
		if after == "" || s.ends(after) {
			return content.String(), after, true, nil
		}
		if !continued {
			return "", "", false, nil
		}
		break
	}
	return "", "", false, s.request.ErrorAt(line, "a quote opens a cell and is never closed")
}
