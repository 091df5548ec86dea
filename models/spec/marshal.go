package spec

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// Marshal writes the keys that are set as YAML, which [Parse] reads back.
// Each of comments, which may be nil, is written at its dotted key, or above
// the whole spec for the key "". A comment on a key that is unset is an error.
func (s *Spec) Marshal(comments map[string]string) ([]byte, error) {
	root := encode(reflect.ValueOf(s))
	document := &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}, HeadComment: comment(comments[""])}
	left := maps.Clone(comments)
	delete(left, "")
	arrange(root, "", left)
	if len(left) > 0 {
		return nil, fmt.Errorf("spec: there is a comment on %s, which is not set", slices.Min(slices.Collect(maps.Keys(left))))
	}
	return dump(document)
}

// Flatten returns the keys that are set, dotted, with their values as
// [Spec.Set] takes them.
func (s *Spec) Flatten() map[string]string {
	flat := map[string]string{}
	walk(reflect.ValueOf(s), "", func(path string, _ key, v reflect.Value) { flat[path] = oneLine(v) })
	return flat
}

func oneLine(v reflect.Value) string {
	n := encode(v)
	if n.Kind == yaml.ScalarNode {
		if n.Style != 0 || !isLiteral(n.Value) {
			return strconv.Quote(n.Value)
		}
		return n.Value
	}
	n.Style = yaml.FlowStyle
	line, err := dump(n)
	if err != nil {
		return fmt.Sprint(v)
	}
	return strings.TrimSpace(string(line))
}

func dump(n *yaml.Node) ([]byte, error) {
	return yaml.Dump(n, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

func plain(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

func text(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if value == "<<" || numberPattern.MatchString(value) || strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }) {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

func encode(v reflect.Value) *yaml.Node {
	v = reflect.Indirect(v)
	if u, ok := asUnion(v); ok {
		return u.encode()
	}
	switch {
	case v.Type() == durationType:
		return plain(formatDuration(time.Duration(v.Int())))
	case v.Kind() == reflect.Struct:
		n := &yaml.Node{Kind: yaml.MappingNode}
		for k, field := range fields(v) {
			if isUnset(field) {
				continue
			}
			if value := encode(field); value.Kind == yaml.ScalarNode || len(value.Content) > 0 {
				n.Content = append(n.Content, plain(k.name), value)
			}
		}
		return n
	case v.Kind() == reflect.Map:
		n := &yaml.Node{Kind: yaml.MappingNode}
		names := v.MapKeys()
		slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, name := range names {
			n.Content = append(n.Content, text(name.String()), encode(v.MapIndex(name)))
		}
		return n
	case v.Kind() == reflect.Slice:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v.Seq2() {
			n.Content = append(n.Content, encode(item))
		}
		return n
	case v.Kind() == reflect.String:
		return text(v.String())
	case v.CanFloat():
		return plain(formatNumber(v.Float()))
	}
	return plain(fmt.Sprint(v))
}

// arrange moves comments to their keys, and puts each short list or layer
// that has none inside it on one line. It returns the width of that line.
func arrange(n *yaml.Node, path string, comments map[string]string) int {
	const lineWidth = 80
	width, before := len(n.Value)+2, len(comments)
	for i, item := range n.Content {
		name, inner := item, join(path, strconv.Itoa(i))
		if n.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			name = n.Content[i-1]
			inner, width = join(path, name.Value), width+len(name.Value)+2
		}
		width += arrange(item, inner, comments)
		if remark, ok := comments[inner]; ok {
			delete(comments, inner)
			if !strings.Contains(remark, "\n") && (item.Kind == yaml.ScalarNode || item.Style == yaml.FlowStyle) {
				item.LineComment = comment(remark)
			} else {
				name.HeadComment = comment(remark)
			}
		}
	}
	nested := strings.Contains(path, ".") && path != "network.layers"
	if n.Kind != yaml.ScalarNode && nested && width <= lineWidth && len(comments) == before {
		n.Style = yaml.FlowStyle
	}
	return width
}

// comment marks each line, and blanks whatever else could end a comment,
// since remarks may quote the names of columns.
func comment(remark string) string {
	if remark == "" {
		return ""
	}
	remark = strings.Map(func(r rune) rune {
		if r != '\n' && !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, strings.TrimSpace(remark))
	return strings.ReplaceAll("# "+strings.ReplaceAll(remark, "\n", "\n# "), "# \n", "#\n")
}
