// Package arff reads Weka's Attribute-Relation File Format, dense and sparse.
package arff

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/cells"
	"github.com/strata/strata/dataset/internal/wording"
)

var unescape = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`, `\`, "")

// split cuts a line into braces and values, which keep their quotes. As in Weka,
// commas and spaces both part them, and % starts a comment.
func split(line string) (tokens []string, err error) {
	for {
		if line = strings.TrimLeft(line, " \t,"); line == "" || line[0] == '%' {
			return tokens, nil
		}
		end := max(strings.IndexAny(line, " \t,{}%"), 1)
		if quote := line[0]; quote == '\'' || quote == '"' {
			for end = 1; end < len(line) && line[end] != quote; end++ {
				if line[end] == '\\' {
					end++
				}
			}
			if end++; end > len(line) {
				return nil, errors.New("a quote opens a value and is never closed")
			}
		} else if !strings.ContainsAny(line, " \t,{}%") {
			end = len(line)
		}
		tokens, line = append(tokens, line[:end]), line[end:]
	}
}

func unquote(token string) string {
	if token[0] == '\'' || token[0] == '"' {
		return unescape.Replace(token[1 : len(token)-1])
	}
	return token
}

// Matches reports whether @relation follows the comments.
func Matches(sample []format.Line) bool {
	for _, line := range sample {
		if tokens, err := split(line.Text); err != nil || len(tokens) > 0 {
			return len(tokens) > 0 && strings.EqualFold(tokens[0], "@relation")
		}
	}
	return false
}

// Open reads the declarations, up to @data.
func Open(request *format.Request, lines *format.Lines) (format.Source, error) {
	// zeros holds what a sparse row leaves out: a nominal attribute's first value, or "" for 0.
	var names, zeros []string
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("has no line @data after its attributes")
		} else if err != nil {
			return nil, err
		}
		tokens, err := split(line.Text)
		switch {
		case err != nil:
			return nil, request.ErrorAt(line.Number, "%w", err)
		case len(tokens) == 0, strings.EqualFold(tokens[0], "@relation"):
		case strings.EqualFold(tokens[0], "@data") && len(names) > 0:
			return cells.Records(request, lines, names, func(line string, to []cells.Column) (bool, error) { return add(request, line, zeros, to) }), nil
		case !strings.EqualFold(tokens[0], "@attribute") || len(tokens) < 3 || strings.EqualFold(tokens[2], "relational"):
			return nil, request.ErrorAt(line.Number, "found %s; expected @data, or @attribute with a name and numeric, string, date or {values}", wording.Excerpt(line.Text))
		case tokens[2] == "{" && len(tokens) > 3:
			names, zeros = append(names, cells.Clean(unquote(tokens[1]))), append(zeros, tokens[3])
		default:
			names, zeros = append(names, cells.Clean(unquote(tokens[1]))), append(zeros, "")
		}
		if err := format.CheckColumns(len(names)); err != nil {
			return nil, err
		}
	}
}

func add(request *format.Request, line string, zeros []string, to []cells.Column) (bool, error) {
	values, err := split(line)
	if len(values) == 0 {
		return false, err
	}
	if n := len(values); n > 3 && values[n-3] == "{" && values[n-1] == "}" {
		request.Note("left out the rows' weights")
		values = values[:n-3]
	}
	if values[0] == "{" && values[len(values)-1] == "}" {
		pairs := values[1 : len(values)-1]
		values = slices.Clone(zeros)
		for pair := range slices.Chunk(pairs, 2) {
			j, err := strconv.Atoi(pair[0])
			if err != nil || j < 0 || j >= len(values) || len(pair) < 2 {
				return false, fmt.Errorf("found %s; expected an attribute's number from 0 to %d, and its value", wording.Excerpt(strings.Join(pair, " ")), len(values)-1)
			}
			values[j] = pair[1]
		}
	}
	if len(values) != len(to) || slices.Contains(values, "{") || slices.Contains(values, "}") {
		return false, fmt.Errorf("the row has %d values for %d attributes; write ? for a missing one, and quote one with spaces or commas", len(values), len(to))
	}
	for j, value := range values {
		if to[j].Nominal = zeros[j] != ""; value == "?" {
			to[j].AddMissing()
		} else {
			to[j].AddText(unquote(cmp.Or(value, "0")))
		}
	}
	return true, nil
}
