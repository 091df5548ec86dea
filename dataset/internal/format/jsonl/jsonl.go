// Package jsonl reads JSON Lines: an object on each line, whose keys name the columns.
package jsonl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/jsonlite"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/cells"
	"github.com/strata/strata/dataset/internal/wording"
)

var (
	start = regexp.MustCompile(`^\s*\{\s*"(?:[^"\\]|\\.)*"\s*:`)
	// Python writes these words for numbers that JSON has not.
	textOrWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)
	words      = map[string]string{"NaN": "null", "Infinity": `"+Inf"`, "-Infinity": `"-Inf"`}
)

// isRow tells a line that is not blank, a comment, or a fence of Markdown.
func isRow(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.ContainsAny(line[:1], "#/`")
}

// Matches reports whether the first row begins an object.
func Matches(sample []format.Line) bool {
	at := slices.IndexFunc(sample, func(line format.Line) bool { return isRow(line.Text) })
	return at >= 0 && start.MatchString(sample[at].Text)
}

// walk visits the values of a line's object that are no objects, by their dotted names.
func walk(line string, visit func(name string, v *jsonlite.Value)) error {
	if strings.Contains(line, "NaN") || strings.Contains(line, "Infinity") {
		line = textOrWord.ReplaceAllStringFunc(line, func(s string) string { return cmp.Or(words[s], s) })
	}
	// The standard library also bounds the nesting.
	if !json.Valid([]byte(line)) {
		return fmt.Errorf("the line is not one whole JSON object: %w", json.Unmarshal([]byte(line), new(any)))
	}
	root, err := jsonlite.Parse(line)
	if err != nil || root.Kind() != jsonlite.Object {
		return fmt.Errorf("found %s; expected a JSON object", wording.Excerpt(line))
	}
	var descend func(prefix string, object *jsonlite.Value, depth int)
	descend = func(prefix string, object *jsonlite.Value, depth int) {
		for key, v := range object.Object {
			if v.Kind() == jsonlite.Object && depth == format.MaxNesting {
				err = fmt.Errorf("the objects are nested past the limit of %d levels", format.MaxNesting)
			} else if v.Kind() == jsonlite.Object {
				descend(prefix+key+".", v, depth+1)
			} else {
				visit(prefix+key, v)
			}
		}
	}
	descend("", root, 1)
	return err
}

// field is a key, whose columns start at first.
type field struct {
	name string
	// length is that of its lists, 0 while it has had only nulls, or else scalar or uneven.
	length, first int
}

const scalar, uneven = -1, -2

func lengthOf(v *jsonlite.Value) int {
	if v.Kind() != jsonlite.Array {
		return scalar
	}
	for item := range v.Array {
		if item.Kind() != jsonlite.Number && item.Kind() != jsonlite.Null {
			return uneven
		}
	}
	return v.Len()
}

// Open takes a pass over the file to find its keys. A list of equally many numbers
// becomes that many columns, and a key that a line lacks is missing there.
func Open(request *format.Request, lines *format.Lines) (format.Source, error) {
	var fields []*field
	byName := map[string]*field{}
	survey := func(name string, v *jsonlite.Value) {
		f := byName[name]
		if f == nil {
			f = &field{name: strings.Clone(name)}
			fields, byName[f.name] = append(fields, f), f
		}
		if n := lengthOf(v); v.Kind() == jsonlite.Null || n == 0 {
			return
		} else if n != scalar && request.Verbatim && slices.Contains(request.Expect.Columns, name) {
			f.length = scalar // a list in place of one value is a bad cell, and leaves the other rows' column alone
		} else if f.length = cmp.Or(f.length, n); f.length != n {
			f.length = uneven
		}
	}
	look := func(line format.Line) error {
		if !isRow(line.Text) {
			return nil
		}
		return cmp.Or(walk(line.Text, survey), format.CheckColumns(len(fields)))
	}
	if lines.Paused == nil {
		if err := lines.Preview(look); err != nil {
			return nil, err
		}
		return read(request, lines, fields, byName)
	}
	// A pipe may never end, so each run has the keys that have come so far.
	return func(rows int) (*dataset.Table, error) {
		arrived, err := lines.Sample()
		for err == nil && len(arrived) > 0 && !isRow(arrived[0].Text) {
			lines.Ahead = arrived[1:]
			arrived, err = lines.Sample()
		}
		if err != nil {
			return nil, err
		}
		count := 0
		for _, line := range arrived {
			if err := look(line); err != nil {
				return nil, request.ErrorAt(line.Number, "%w", err)
			} else if isRow(line.Text) {
				count++
			}
		}
		source, err := read(request, lines, fields, maps.Clone(byName))
		if err != nil {
			return nil, err
		}
		return source(min(rows, max(count, 1)))
	}, nil
}

func read(request *format.Request, lines *format.Lines, fields []*field, byName map[string]*field) (format.Source, error) {
	// The order of keys means nothing, so that of the training file or the first shard holds.
	places := map[string]int{}
	for i, name := range request.Expect.Columns {
		places[name] = i - len(request.Expect.Columns)
	}
	slices.SortStableFunc(fields, func(a, b *field) int {
		return cmp.Or(places[a.name], places[a.name+"_1"]) - cmp.Or(places[b.name], places[b.name+"_1"])
	})
	var names, unread []string
	for _, f := range fields {
		if outer, _, nested := strings.Cut(f.name, "."); nested && places[outer] < 0 && places[f.name] == 0 {
			request.Note("the training file had no %s; where %q holds an object, it counts as missing", wording.Excerpt(f.name), outer)
		}
		f.first = len(names)
		switch {
		case f.length == uneven:
			unread = append(unread, f.name)
			delete(byName, f.name)
		case f.length == 0 && slices.ContainsFunc(fields, func(inner *field) bool { return strings.HasPrefix(inner.name, f.name+".") }):
			delete(byName, f.name) // null for a whole object
		case f.length <= 0:
			names = append(names, cells.Clean(f.name))
		}
		for j := range min(f.length, format.MaxColumns+1-len(names)) {
			names = append(names, f.name+"_"+strconv.Itoa(j+1))
		}
	}
	if len(names) == 0 {
		return nil, errors.New("has no key with numbers or text; expected an object on each line, such as {\"size\": 3}")
	} else if len(unread) > 0 {
		request.Note("left out keys with lists that are not equally many numbers: %s", wording.List(unread))
	}
	row := make([]*jsonlite.Value, len(names))
	place := func(name string, v *jsonlite.Value) {
		if f := byName[name]; f != nil && (v.Kind() != jsonlite.Array || f.length == scalar && v.Len() > 0) {
			row[f.first] = v
		} else if f != nil && v.Len() == f.length {
			copy(row[f.first:], slices.Collect(v.Array))
		}
	}
	return cells.Records(request, lines, names, func(line string, to []cells.Column) (bool, error) {
		if clear(row); !isRow(line) {
			return false, nil
		}
		err := walk(line, place)
		for j, v := range row {
			if add(&to[j], v); request.Verbatim && v != nil && v.Kind() == jsonlite.String {
				to[j].Nominal = true // so that "12" is written as a string again
			}
		}
		return true, err
	}), format.CheckColumns(len(names))
}

func add(to *cells.Column, v *jsonlite.Value) {
	switch {
	case v == nil || v.Kind() == jsonlite.Null:
		to.AddMissing()
	case v.Kind() == jsonlite.True, v.Kind() == jsonlite.False:
		to.AddBool(v.Kind() == jsonlite.True)
	default:
		to.AddText(v.String())
	}
}
