package spec

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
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
		return a.intoMap(v, k, path, strings.Join(rest, "."))
	default:
		return a.source.errorf(inner, "%s has no keys; it is %s", path, k.expected(v.Type()))
	}
}

func (a assignment) intoList(v reflect.Value, k key, path string, rest []string) error {
	last := v.Len()
	switch {
	case a.value == "null":
		last--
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

func (a assignment) intoMap(v reflect.Value, k key, path, name string) error {
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	item := reflect.New(v.Type().Elem()).Elem()
	err := a.replace(item, k, join(path, name))
	if a.value == "null" {
		item = reflect.Value{}
	}
	v.SetMapIndex(reflect.ValueOf(name).Convert(v.Type().Key()), item)
	if v.Len() == 0 {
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
		var err error
		if n, err = a.document([]byte(a.value)); err != nil {
			return err
		}
	}
	a.decoder.value(n, v, k, path)
	return a.err()
}

// dropStale unsets the keys that the change at path has left without a use.
func (s *Spec) dropStale(before *Spec, path string) []string {
	var reasons []string
	dropped := map[string][]string{}
	drop := func(m misfit) bool {
		if _, isSet := s.Flatten()[m.key]; !isSet || s.origins[m.key].assignment != "" {
			return false
		}
		if err := s.assign(&decoder{origins: s.origins}, m.key, "null"); err != nil {
			return false
		}
		if dropped[m.reason] == nil {
			reasons = append(reasons, m.reason)
		}
		dropped[m.reason] = append(dropped[m.reason], m.key)
		return true
	}
	for _, m := range s.shadows(path) {
		drop(m)
	}
	// One at a time, since dropping a key can orphan another, or give it back its use.
	old := before.misfits()
	for slices.ContainsFunc(s.misfits(), func(m misfit) bool { return !old.has(m.key) && drop(m) }) {
		continue
	}
	for _, m := range s.staleRates(before, path) {
		drop(m)
	}
	var notes []string
	for _, reason := range reasons {
		notes = append(notes, fmt.Sprintf("dropped %s: %s", strings.Join(dropped[reason], ", "), reason))
	}
	return notes
}

// shadows lists the layers' keys that hide the top key at path from all of them.
func (s *Spec) shadows(path string) misfits {
	var m misfits
	for k, v := range fields(reflect.ValueOf(s.Pretrain)) {
		if !within(join("pretrain", k.name), path) || isUnset(v) {
			continue
		}
		var own misfits
		for i, l := range s.Network.Layers {
			if s.withholds(k, l) != "" && !(k.is("optimizers") && s.pretraining(l).uses(k)) {
				continue
			}
			if isUnset(k.in(reflect.ValueOf(l.Pretrain))) && !(Value(s.Pretrain.Together) && !k.is("own")) {
				own = nil
				break
			}
			own.add(join(layerPath(i)+".pretrain", k.name), "pretrain."+k.name+" now holds for every layer")
		}
		m = append(m, own...)
	}
	return m
}

// staleRates lists the rates that were chosen for a method or optimiser that has been replaced.
func (s *Spec) staleRates(before *Spec, path string) misfits {
	var m misfits
	compare := func(block any, path string, was, is stage) {
		old := was.optimizer
		if was.method != is.method {
			old = was.method
		} else if was.optimizer == is.optimizer {
			return
		}
		m.addEach(block, path, func(k key, _ reflect.Value) string {
			if !k.is("tuned") || was.method == "none" {
				return ""
			}
			return "it was chosen for " + old
		})
	}
	compare(s.Finetune, "finetune", before.finetuning(), s.finetuning())
	compare(s.Pretrain, "pretrain", before.pretraining(Layer{}), s.pretraining(Layer{}))
	if len(s.Network.Layers) == len(before.Network.Layers) && !within("network.layers", path) {
		for i, l := range s.Network.Layers {
			compare(l.Pretrain, layerPath(i)+".pretrain", before.pretraining(before.Network.Layers[i]), s.pretraining(l))
		}
	}
	return m
}
