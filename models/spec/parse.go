package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	maxBytes  = 1 << 20
	maxLayers = 200
)

var versionDirective = regexp.MustCompile(`(?m)^(\x{feff}?%YAML[ \t]+1\.)2`)

// Parse reads a spec from YAML; name is what errors call the file. It checks
// each key by itself, and leaves the checks across keys to [Spec.Resolve].
func Parse(name string, text []byte) (*Spec, error) {
	s := &Spec{file: name, origins: map[string]origin{}}
	d := decoder{source: origin{file: name}, origins: s.origins}
	root, err := d.document(text)
	if err != nil {
		return nil, err
	}
	if root != nil {
		d.value(root, reflect.ValueOf(s).Elem(), key{}, "")
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	return s, nil
}

// document parses the one document in text. It is nil if there is none.
func (d *decoder) document(text []byte) (*yaml.Node, error) {
	if len(text) > maxBytes {
		return nil, d.source.errorf("", "a spec has at most %d bytes, and this has %d; is it a data file?", maxBytes, len(text))
	}
	// The library reads YAML 1.2, but takes only 1.1 in the directive.
	text = versionDirective.ReplaceAll(text, []byte("${1}1"))
	var root *yaml.Node
	for stream := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := stream.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, d.syntaxError(err, text)
		case len(document.Content) == 0 || isNull(document.Content[0]) && document.Content[0].Value == "":
		case root != nil:
			return nil, d.at(&document).errorf("", "a second document starts here; a spec is one, so remove the --- or split the file")
		default:
			root = document.Content[0]
		}
	}
}

func (d *decoder) syntaxError(err error, text []byte) error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return d.source.errorf("", "this is not valid YAML: %v", err)
	}
	mark, message := load.Mark, load.Message
	if start := load.ContextMark; start.Line > 0 && start.Line != mark.Line {
		message += fmt.Sprintf(" %s that starts on line %d", load.ContextMsg, start.Line)
	}
	lines := strings.Split(string(text), "\n")
	if bad := slices.IndexFunc(lines, isNotText); mark.Line == 0 && bad >= 0 {
		mark.Line, mark.Column = bad+1, 1
	}
	remedy := "check the indentation, that a space follows each colon, and that text with \": \" in it is in quotes"
	switch line := lines[min(max(mark.Line, 1), len(lines))-1]; {
	case load.Stage == yaml.ReaderStage:
		remedy = "save the file as plain UTF-8 text"
	case strings.HasPrefix(line, "```"):
		remedy = "remove the ``` lines around the spec"
	case strings.Contains(message, "escape") || strings.Contains(message, "decimal"):
		remedy = "put text with backslashes in single quotes"
	case strings.Contains(message, "anchor") || strings.Contains(message, "alias"):
		remedy = "put text that starts with * or & in quotes"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		remedy = "indent with spaces, not tabs"
	case bytes.ContainsRune(text, '\u00a0'):
		remedy = "replace the no-break spaces (U+00A0) with plain ones"
	case strings.Contains(message, "cannot start any token"):
		remedy = "put text that starts with a sign, such as -, % or @, in quotes"
	case strings.Contains(load.ContextMsg, "flow") || strings.Contains(load.ContextMsg, "quoted"):
		remedy = "check that brackets and quotes are closed, and that commas part the items"
	}
	return d.at(&yaml.Node{Line: mark.Line, Column: max(mark.Column, 1)}).errorf("", "this is not valid YAML: %s; %s", message, remedy)
}

func isNotText(line string) bool {
	return !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}
