package spec

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// Set applies an assignment such as "network.layers.0.size=64". The value is
// YAML and replaces the old one whole; null unsets the key, or removes the
// layer. Text, such as a file's name, needs no quotes. The index after the last
// layer adds one. On an error the spec is left as it was.
//
// Keys that the change leaves without a use are dropped, such as those of a
// method that it replaces, and that method's rates; the notes say which. A key
// that Set itself gave is never dropped. A key of the top pretrain block that
// every layer overrides, as in a resolved spec, replaces the layers' own.
func (s *Spec) Set(assignment string) (notes []string, err error) {
	c := s.Clone()
	d := decoder{source: origin{assignment: assignment}, origins: c.origins}
	path, value, found := strings.Cut(assignment, "=")
	path, value = strings.TrimSpace(path), strings.TrimSpace(value)
	if !found || path == "" {
		return nil, d.source.errorf("", "expected key=value, such as finetune.epochs=10")
	}
	if !utf8.ValidString(assignment) {
		return nil, d.source.errorf(path, "this is not UTF-8 text, which a spec cannot record; rename what it names")
	}
	if value == "" {
		return nil, d.source.errorf(path, "%s has no value; to unset it, write %[1]s=null", clip(path))
	}
	if err := c.assign(&d, path, value); err != nil {
		return nil, err
	}
	notes = c.dropStale(s, path)
	*s = *c
	return notes, nil
}

// isLiteral tells whether Set takes a value for text as it stands, and not as YAML.
func isLiteral(value string) bool {
	return value != "" && value != "null" && value == strings.TrimSpace(value) && !strings.ContainsAny(value[:1], `"'[{`)
}

// assignment is a value on its way down the parts of a dotted key.
type assignment struct {
	*decoder
	value string
	pad   bool // layers before the one named may be left for network.from to fill in
}

func (s *Spec) assign(d *decoder, path, value string) error {
	a := assignment{d, value, s.Network.From != ""}
	return a.descend(reflect.ValueOf(s).Elem(), key{}, "", strings.Split(path, "."))
}

// descend follows the rest of the key from v, which stands at path.
func (a assignment) descend(v reflect.Value, k key, path string, rest []string) error {
	if len(rest) == 0 {
		return a.replace(v, k, path)
	}
	if weights, ok := v.Addr().Interface().(*ClassWeights); ok {
		weights.Balanced = false
		v, k = reflect.ValueOf(&weights.ByLabel).Elem(), classWeight
	}
	switch inner := join(path, rest[0]); {
	case isBlock(v.Type()):
		for k, field := range fields(v) {
			if k.name == rest[0] && k.standsIn(path) {
				return a.descend(field, k, inner, rest[1:])
			}
		}
		return a.source.errorf(inner, "%s", unknownKey(rest[0], v.Type(), path))
	case v.Kind() == reflect.Slice:
		return a.intoList(v, k, path, rest)
	case v.Kind() == reflect.Map:
		return a.intoMap(v, k, path, rest)
	default:
		return a.source.errorf(inner, "%s has no keys; it is %s", path, k.expected(v.Type()))
	}
}

func (a assignment) intoList(v reflect.Value, k key, path string, rest []string) error {
	last := min(v.Len(), maxLayers-1)
	if !isBlock(v.Type().Elem()) {
		last = v.Len()
	}
	switch {
	case a.value == "null":
		last = v.Len() - 1
	case a.pad && isBlock(v.Type().Elem()):
		last = maxLayers - 1
	}
	i, err := strconv.Atoi(rest[0])
	if err != nil || i < 0 || i > last {
		return a.source.errorf(join(path, rest[0]), "%s has no item %q; it has %d, numbered from 0", path, clip(rest[0]), v.Len())
	}
	if a.value == "null" && len(rest) == 1 {
		a.renumber(path, i, v.Len())
		v.Set(reflect.AppendSlice(v.Slice(0, i), v.Slice(i+1, v.Len())))
		return nil
	}
	for v.Len() <= i {
		a.origins[join(path, strconv.Itoa(v.Len()))] = a.source
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
	}
	return a.descend(v.Index(i), k, join(path, strconv.Itoa(i)), rest[1:])
}

// renumber moves the origins of a list's items down over the one that is removed.
func (a assignment) renumber(path string, removed, length int) {
	for i := removed; i < length; i++ {
		to, from := join(path, strconv.Itoa(i)), join(path, strconv.Itoa(i+1))
		a.forget(to)
		for _, dotted := range slices.Collect(maps.Keys(a.origins)) {
			if within(dotted, from) {
				a.origins[to+dotted[len(from):]] = a.origins[dotted]
			}
		}
	}
}

func (a assignment) forget(path string) {
	maps.DeleteFunc(a.origins, func(dotted string, _ origin) bool { return within(dotted, path) })
}

// intoMap takes the rest of the key for one name, dots and all, but for a last part that is a key of the entry.
func (a assignment) intoMap(v reflect.Value, k key, path string, rest []string) error {
	parts := len(rest)
	if isBlock(v.Type().Elem()) && parts > 1 && !strings.HasPrefix(a.value, "{") {
		known := slices.ContainsFunc(keysOf(v.Type().Elem()), func(k key) bool { return k.name == rest[parts-1] })
		if known || a.value != "null" {
			parts--
		}
	}
	name := reflect.ValueOf(strings.Join(rest[:parts], ".")).Convert(v.Type().Key())
	item := reflect.New(v.Type().Elem()).Elem()
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	} else if old := v.MapIndex(name); old.IsValid() {
		item.Set(old)
	}
	err := a.descend(item, k, join(path, name.String()), rest[parts:])
	if a.value == "null" && item.IsZero() {
		item = reflect.Value{}
	}
	if v.SetMapIndex(name, item); v.Len() == 0 {
		v.SetZero()
	}
	a.origins[path] = a.source
	return err
}

func (a assignment) replace(v reflect.Value, k key, path string) error {
	v.SetZero()
	a.forget(path)
	if a.value == "null" {
		return nil
	}
	a.origins[path] = a.source
	n := plain(a.value)
	if isNull(n) {
		n.Tag = "!!str"
	}
	if !isLiteral(a.value) {
		switch parsed, err := a.document([]byte(a.value)); {
		case v.Kind() == reflect.String && (err != nil || parsed.Kind != yaml.ScalarNode):
			// A name such as "[old] sales.csv" is text after all.
		case err != nil:
			return err
		default:
			n = parsed
		}
	}
	a.decoder.value(n, v, k, path)
	return a.err()
}
