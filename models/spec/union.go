package spec

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A union is a value that can be written in several forms.
type union interface {
	decode(d *decoder, n *yaml.Node, path string) bool // false if n has none of the forms
	encode() *yaml.Node
	check() error
	forms() (words string, schema object)
}

func asUnion(v reflect.Value) (union, bool) {
	p := reflect.New(v.Type())
	if v.CanAddr() {
		p = v.Addr()
	} else {
		p.Elem().Set(v)
	}
	return reflect.TypeAssert[union](p)
}

type object = map[string]any

// Columns are names of columns, or their numbers from 1 in decimal.
type Columns []string

func (c *Columns) decode(d *decoder, n *yaml.Node, path string) bool {
	d.value(n, reflect.ValueOf((*[]string)(c)).Elem(), key{}, path)
	return true
}

func (c *Columns) encode() *yaml.Node {
	list := encode(reflect.ValueOf([]string(*c)))
	for i, name := range *c {
		if n, err := strconv.Atoi(name); err == nil && strconv.Itoa(n) == name {
			list.Content[i] = plain(name)
		}
	}
	if len(*c) == 1 {
		return list.Content[0]
	}
	return list
}

func (c *Columns) check() error {
	seen := map[string]bool{}
	for _, name := range *c {
		if name == "" {
			return errors.New("has an empty name; give the column's number")
		}
		if seen[name] {
			return fmt.Errorf("names %q twice; remove one", clip(name))
		}
		seen[name] = true
	}
	return nil
}

func (*Columns) forms() (string, object) {
	return "a column or a list of columns", oneOrList(textSchema())
}

// Validation chooses the validation rows. At most one field is set.
type Validation struct {
	Fraction float64 // of the training rows, below 1
	Rows     int
	File     string
	None     bool
}

// notAFile matches what is taken for a file's name only in quotes.
var notAFile = regexp.MustCompile(`(?i)^([-+]?[0-9.][0-9.,_]*(e[-+]?[0-9]+)? ?%?|[-+]?\.?(nan|inf)|none|true|false|yes|no)$`)

func (v *Validation) decode(_ *decoder, n *yaml.Node, _ string) bool {
	number, isNumber := parseNumber(n)
	switch {
	case n.Kind != yaml.ScalarNode || n.Value == "":
		return false
	case n.Style != 0:
		v.File = n.Value
	case strings.EqualFold(n.Value, "none"), strings.EqualFold(n.Value, "false"), isNumber && number == 0:
		v.None = true
	case !notAFile.MatchString(n.Value):
		v.File = n.Value
	case isNumber && number > 0 && number < 1:
		v.Fraction = number
	case isNumber && number >= 1 && number <= maxWhole && number == math.Trunc(number) && n.Value != "1.0":
		v.Rows = int(number)
	default:
		return false
	}
	return true
}

func (v *Validation) encode() *yaml.Node {
	switch {
	case v.None:
		return plain("none")
	case notAFile.MatchString(v.File):
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: v.File}
	case v.File != "":
		return text(v.File)
	case v.Rows != 0:
		return plain(strconv.Itoa(v.Rows))
	}
	return plain(formatNumber(v.Fraction))
}

func (v *Validation) check() error {
	if !slices.Contains([]Validation{{Fraction: v.Fraction}, {Rows: v.Rows}, {File: v.File}, {None: v.None}}, *v) ||
		v.Fraction < 0 || v.Fraction >= 1 || v.Rows < 0 {
		return fmt.Errorf("is %+v; expected just one of a fraction below 1, a number of rows, a file or none", *v)
	}
	return nil
}

func (*Validation) forms() (string, object) {
	return "a fraction below 1, a number of rows, a file or none", object{"anyOf": []object{
		{"type": "number", "minimum": 0, "exclusiveMaximum": 1}, {"type": "integer", "minimum": 1}, {"type": "string"},
	}}
}

// ClassWeights weigh each class's rows in the cost. At most one field is set.
type ClassWeights struct {
	Balanced bool // inversely to the classes' sizes
	ByLabel  map[string]float64
}

var classWeight = key{StructField: reflect.StructField{Tag: `range:"[0,)"`}}

func (w *ClassWeights) decode(d *decoder, n *yaml.Node, path string) bool {
	if n.Kind == yaml.MappingNode && len(n.Content) > 0 {
		d.value(n, reflect.ValueOf(&w.ByLabel).Elem(), classWeight, path)
		return true
	}
	w.Balanced = n.Value == "balanced"
	return w.Balanced
}

func (w *ClassWeights) encode() *yaml.Node {
	if w.Balanced {
		return plain("balanced")
	}
	return encode(reflect.ValueOf(w.ByLabel))
}

func (w *ClassWeights) check() error {
	if w.Balanced && len(w.ByLabel) > 0 {
		return errors.New("is both balanced and by label; choose one")
	}
	return classWeight.check(reflect.ValueOf(w.ByLabel))
}

func (*ClassWeights) forms() (string, object) {
	return "balanced, or a map such as {fraud: 10}", object{"anyOf": []object{
		{"const": "balanced"},
		{"type": "object", "minProperties": 1, "additionalProperties": object{"type": "number", "minimum": 0}},
	}}
}

// Bytes is an amount of memory. It is written with a unit: 500MB, 1.5GiB.
type Bytes int64

var (
	bytesPattern = regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?) ?([kKmMgGtT][iI]?[bB]?|[bB])$`)
	byteUnits    = []struct {
		name string
		size Bytes
	}{
		{"TB", 1e12}, {"GB", 1e9}, {"MB", 1e6}, {"TiB", 1 << 40}, {"GiB", 1 << 30}, {"MiB", 1 << 20},
		{"kB", 1e3}, {"KiB", 1 << 10}, {"B", 1},
	}
)

// String writes the amount exactly, in a unit that divides it.
func (b Bytes) String() string {
	i := 0
	for b%byteUnits[i].size != 0 {
		i++
	}
	return fmt.Sprintf("%d%s", b/byteUnits[i].size, byteUnits[i].name)
}

func (b *Bytes) decode(_ *decoder, n *yaml.Node, _ string) bool {
	match := bytesPattern.FindStringSubmatch(n.Value)
	if match == nil {
		return false
	}
	number, _ := strconv.ParseFloat(match[1], 64)
	for _, unit := range byteUnits {
		named := strings.EqualFold(match[2], unit.name) || strings.EqualFold(match[2]+"B", unit.name)
		if size := math.Round(number * float64(unit.size)); named && size >= 1 && size <= maxWhole {
			*b = Bytes(size)
			return true
		}
	}
	return false
}

func (b *Bytes) encode() *yaml.Node { return plain(b.String()) }

func (b *Bytes) check() error {
	if *b < 0 {
		return fmt.Errorf("is %v; expected a size above 0", *b)
	}
	return nil
}

func (*Bytes) forms() (string, object) {
	return "a size such as 500MB or 2GiB", object{"type": "string", "pattern": bytesPattern.String()}
}
