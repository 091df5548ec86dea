package spec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"
)

const (
	maxNodes  = 200_000 // counted with aliases expanded
	maxMerges = 20      // within one another
	maxErrors = 10
)

// A decoder stores YAML nodes in a spec, and notes where each key was written.
type decoder struct {
	source  origin // the file or the assignment
	origins map[string]origin
	nodes   int
	errs    []error
}

func (d *decoder) at(n *yaml.Node) origin {
	o := d.source
	if o.assignment == "" {
		o.line, o.column = n.Line, n.Column
	}
	return o
}

func (d *decoder) failf(n *yaml.Node, path, format string, args ...any) {
	if !d.stopped() {
		d.errs = append(d.errs, d.at(n).errorf(path, format, args...))
	}
}

func (d *decoder) stopped() bool { return len(d.errs) >= maxErrors || d.nodes > maxNodes }

func (d *decoder) err() error { return errors.Join(d.errs...) }

// follow returns the node that n stands for, or nil if it is not to be read.
func (d *decoder) follow(n *yaml.Node, path string) *yaml.Node {
	if d.nodes == maxNodes {
		d.failf(n, path, "the spec has more than %d values, counting each use of an alias; shorten it", maxNodes)
	}
	if d.nodes++; d.stopped() {
		return nil
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	if n.Style&yaml.TaggedStyle != 0 {
		d.failf(n, path, "a spec takes no YAML tags; remove %s", clip(n.Tag))
		return nil
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// value stores n in v, which is the value of k or one of its items.
func (d *decoder) value(n *yaml.Node, v reflect.Value, k key, path string) {
	if n = d.follow(n, path); n == nil {
		return
	}
	if isNull(n) {
		if n.Value == "" && !isBlock(v.Type()) {
			d.failf(n, path, "%s has no value; expected %s", path, k.expected(v.Type()))
		}
		return
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	before := len(d.errs)
	if !d.store(n, v, k, path) {
		d.failf(n, path, "%s is %s; expected %s%s", orSpec(path), describe(n), k.expected(v.Type()), hint(n, v))
	} else if len(d.errs) == before {
		if err := k.check(v); err != nil {
			d.failf(n, path, "%s %v", path, err)
		}
	}
}

// store tells whether n has the form of v.
func (d *decoder) store(n *yaml.Node, v reflect.Value, k key, path string) bool {
	if u, ok := asUnion(v); ok {
		return u.decode(d, n, path)
	}
	switch {
	case n.Kind == yaml.MappingNode && v.Kind() == reflect.Struct:
		d.block(n, v, path)
	case n.Kind == yaml.MappingNode && v.Kind() == reflect.Map:
		d.mapping(n, v, k, path)
	case n.Kind == yaml.SequenceNode && v.Kind() == reflect.Slice:
		d.list(n.Content, v, k, path)
	case n.Kind == yaml.ScalarNode && v.Kind() == reflect.Slice && !isBlock(v.Type().Elem()):
		d.list([]*yaml.Node{n}, v, k, path)
	default:
		return setScalar(n, v)
	}
	return true
}

func (d *decoder) block(n *yaml.Node, v reflect.Value, path string) {
	keys := keysOf(v.Type())
	for _, e := range d.entries(n, path, 0) {
		inner := join(path, e.name.Value)
		i := slices.IndexFunc(keys, func(k key) bool { return k.name == e.name.Value && k.standsIn(path) })
		if i < 0 {
			d.failf(e.name, inner, "%s", unknownKey(e.name.Value, v.Type(), path))
			continue
		}
		d.origins[inner] = d.at(e.name)
		d.value(e.value, keys[i].in(v), keys[i], inner)
	}
}

func (d *decoder) mapping(n *yaml.Node, v reflect.Value, k key, path string) {
	v.Set(reflect.MakeMap(v.Type()))
	for _, e := range d.entries(n, path, 0) {
		item := reflect.New(v.Type().Elem()).Elem()
		d.item(e.value, item, k, join(path, e.name.Value))
		v.SetMapIndex(reflect.ValueOf(e.name.Value).Convert(v.Type().Key()), item)
	}
}

func (d *decoder) list(items []*yaml.Node, v reflect.Value, k key, path string) {
	if isBlock(v.Type().Elem()) && len(items) > maxLayers {
		d.failf(items[maxLayers], path, "%s has %d items; the most is %d", path, len(items), maxLayers)
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.item(item, v.Index(i), k, join(path, strconv.Itoa(i)))
	}
}

// item reads a member of a list or map, which cannot be unset.
func (d *decoder) item(n *yaml.Node, v reflect.Value, k key, path string) {
	d.origins[path] = d.at(n)
	if isNull(n) || n.Kind == yaml.AliasNode && isNull(n.Alias) {
		d.failf(n, path, "%s has no value; expected %s%s", path, k.expected(v.Type()), hint(n, v))
		return
	}
	d.value(n, v, k, path)
}

type entry struct{ name, value *yaml.Node }

// entries lists a mapping's keys, then those that it merges in with << and does not have.
func (d *decoder) entries(n *yaml.Node, path string, depth int) []entry {
	var entries, merged []entry
	seen := map[string]*yaml.Node{}
	for pair := range slices.Chunk(n.Content, 2) {
		switch name := d.follow(pair[0], path); {
		case name == nil:
		case name.Kind != yaml.ScalarNode:
			d.failf(name, path, "%s has %s for a key; expected a name", orSpec(path), describe(name))
		case seen[name.Value] != nil:
			inner := join(path, clip(name.Value))
			d.failf(name, inner, "%s is given twice, first on line %d; remove one", inner, seen[name.Value].Line)
		case name.Value == "<<" && name.Style == 0:
			seen[name.Value], merged = name, d.merged(pair[1], path, depth)
		default:
			seen[name.Value], entries = name, append(entries, entry{name, pair[1]})
		}
	}
	for _, e := range merged {
		if seen[e.name.Value] == nil {
			seen[e.name.Value], entries = e.name, append(entries, e)
		}
	}
	return entries
}

func (d *decoder) merged(n *yaml.Node, path string, depth int) []entry {
	var entries []entry
	switch source := d.follow(n, path); {
	case source == nil:
	case depth == maxMerges:
		d.failf(n, path, "merges are nested more than %d deep, or a block merges itself; write the keys out", maxMerges)
		d.nodes = maxNodes + 1
	case source.Kind == yaml.MappingNode:
		entries = d.entries(source, path, depth+1)
	case source.Kind == yaml.SequenceNode:
		for _, item := range source.Content {
			entries = append(entries, d.merged(item, path, depth+1)...)
		}
	default:
		d.failf(n, path, "<< merges %s; expected the alias of a block", describe(source))
	}
	return entries
}

func orSpec(path string) string {
	if path == "" {
		return "the spec"
	}
	return path
}

func describe(n *yaml.Node) string {
	switch n.Kind {
	case yaml.MappingNode:
		return "a block"
	case yaml.SequenceNode:
		return "a list"
	}
	return strconv.Quote(clip(n.Value))
}

// hint names the remedy for the usual ways in which n fails to be a v.
func hint(n *yaml.Node, v reflect.Value) string {
	_, isUnion := asUnion(v)
	numeric := !isUnion && v.Type() != durationType && (v.CanFloat() || v.CanInt() || v.CanUint())
	switch {
	case v.Type() == reflect.TypeFor[Layer]() && numberPattern.MatchString(n.Value):
		return fmt.Sprintf("; did you mean {size: %s}?", clip(n.Value))
	case n.Kind == yaml.ScalarNode && isBlock(v.Type()):
		if first := keysOf(v.Type())[0]; slices.Contains(first.list("enum"), n.Value) {
			return fmt.Sprintf("; did you mean {%s: %s}?", first.name, n.Value)
		}
	case numeric && n.Style != 0 && numberPattern.MatchString(n.Value):
		return ", without quotes"
	case numeric && decimalComma.MatchString(n.Value):
		return ", without a comma"
	case v.Kind() == reflect.String && n.Value != "":
		return "; put it in quotes"
	}
	return ""
}
