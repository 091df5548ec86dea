package spec

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// maxWhole is the largest whole number that survives float64 and int.
const maxWhole = min(1<<53, math.MaxInt)

var (
	durationType  = reflect.TypeFor[time.Duration]()
	numberPattern = regexp.MustCompile(`^[-+]?([0-9]+(_[0-9]+)*\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$`)
	decimalComma  = regexp.MustCompile(`^[0-9]+,[0-9]+$`)
)

// parseNumber reads numbers as YAML 1.2 has them, so 010 is ten and 1e-3 needs no point.
func parseNumber(n *yaml.Node) (float64, bool) {
	if n.Kind == yaml.ScalarNode && n.Style == 0 && (strings.HasPrefix(n.Value, "0x") || strings.HasPrefix(n.Value, "0o")) {
		whole, err := strconv.ParseUint(n.Value, 0, 53)
		return float64(whole), err == nil
	}
	if n.Kind != yaml.ScalarNode || n.Style != 0 || !numberPattern.MatchString(n.Value) {
		return 0, false
	}
	number, err := strconv.ParseFloat(strings.ReplaceAll(n.Value, "_", ""), 64)
	return number, err == nil
}

// formatNumber avoids exponents where it can, since older YAML readers take 1e-05 for text.
func formatNumber(x float64) string {
	if size := math.Abs(x); size != 0 && (size < 1e-12 || size > 1e15) {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func formatDuration(d time.Duration) string {
	written := d.String()
	if d%time.Minute == 0 && d != 0 {
		written = strings.TrimSuffix(written, "0s")
	}
	if d%time.Hour == 0 {
		written = strings.TrimSuffix(written, "0m")
	}
	return written
}

// setScalar stores n in v, and tells whether it has v's type.
func setScalar(n *yaml.Node, v reflect.Value) bool {
	if n.Kind != yaml.ScalarNode {
		return false
	}
	number, isNumber := parseNumber(n)
	isWhole := isNumber && number == math.Trunc(number) && math.Abs(number) <= maxWhole
	switch {
	case v.Type() == durationType:
		d, err := time.ParseDuration(strings.ReplaceAll(n.Value, " ", ""))
		v.SetInt(int64(d))
		return err == nil
	case v.Kind() == reflect.String:
		v.SetString(n.Value)
		return true
	case v.Kind() == reflect.Bool:
		i := slices.Index([]string{"false", "true", "no", "yes", "off", "on"}, strings.ToLower(n.Value))
		v.SetBool(i%2 == 1)
		return i >= 0
	case v.CanFloat():
		v.SetFloat(number)
		return isNumber
	case v.CanUint():
		if exact, err := strconv.ParseUint(n.Value, 10, 64); err == nil && isNumber {
			v.SetUint(exact)
			return true
		}
		v.SetUint(uint64(max(number, 0)))
		return isWhole && number >= 0
	case v.CanInt():
		v.SetInt(int64(number))
		return isWhole
	}
	return false
}

// An interval is a range tag. An empty end is unbounded.
type interval struct {
	low, high         string
	openLow, openHigh bool
}

func (k key) interval() interval {
	tag := k.Tag.Get("range")
	switch {
	case tag == "" && k.Type == reflect.TypeFor[int]():
		return interval{low: "0"}
	case tag == "":
		return interval{}
	}
	low, high, _ := strings.Cut(tag[1:len(tag)-1], ",")
	return interval{low, high, tag[0] == '(', tag[len(tag)-1] == ')'}
}

func (r interval) holds(x float64) bool {
	low, _ := strconv.ParseFloat(r.low, 64)
	high, _ := strconv.ParseFloat(r.high, 64)
	return math.Abs(x) <= math.MaxFloat32 &&
		(r.low == "" || x > low || x == low && !r.openLow) &&
		(r.high == "" || x < high || x == high && !r.openHigh)
}

// String gives the words that follow "a number".
func (r interval) String() string {
	var words string
	switch {
	case r.low != "" && r.openLow:
		words = " above " + r.low
	case r.low != "":
		words = " from " + r.low
	}
	switch {
	case r.high != "" && r.openHigh:
		words += " to below " + r.high
	case r.high != "":
		words += " to " + r.high
	}
	return words
}

// expected says in words what the key takes, where its value or item has type t.
func (k key) expected(t reflect.Type) string {
	v := reflect.New(t).Elem()
	if u, ok := asUnion(v); ok {
		words, _ := u.forms()
		return words
	}
	switch {
	case t.Kind() == reflect.Pointer:
		return k.expected(t.Elem())
	case t == durationType:
		return "a duration such as 90s, 5m or 1h30m"
	case isBlock(t):
		return "a block of keys, such as {" + keysOf(t)[0].name + ": ...}"
	case t == reflect.TypeFor[[]Layer]():
		return "a list such as [{size: 100}, {size: 10}]"
	case t.Kind() == reflect.Slice:
		return "a list, each item " + k.expected(t.Elem())
	case t.Kind() == reflect.Map:
		return "a map, each value " + k.expected(t.Elem())
	case k.is("enum"):
		return either(k.list("enum"))
	case t.Kind() == reflect.Bool:
		return "true or false"
	case v.CanFloat():
		return "a number" + k.interval().String()
	case v.CanUint():
		return "a whole number from 0"
	case v.CanInt():
		return "a whole number" + k.interval().String()
	}
	return "text"
}

// matches reports whether a text is one that the tag "or" allows beside the key's words.
func (k key) matches(text string) bool {
	return k.is("or") && regexp.MustCompile(k.Tag.Get("or")).MatchString(text)
}

// check holds a value against the key's tags. The error reads on from the key's name.
func (k key) check(v reflect.Value) error {
	v = reflect.Indirect(v)
	if u, ok := asUnion(v); ok {
		return u.check()
	}
	valid := true
	switch {
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Map:
		for _, item := range v.Seq2() {
			if err := k.check(item); err != nil {
				return err
			}
		}
	case v.Kind() == reflect.Struct:
		for inner, field := range fields(v) {
			if isUnset(field) {
				continue
			}
			if err := inner.check(field); err != nil {
				return fmt.Errorf("has a %s that %w", inner.name, err)
			}
		}
	case v.Kind() == reflect.String && !k.allows("enum", v.String()) && !k.matches(v.String()):
		return fmt.Errorf("is %q; %s", clip(v.String()), k.suggestWord(v.String()))
	case v.Type() == durationType:
		valid = v.Int() > 0
	case v.CanFloat() && math.Abs(v.Float()) > math.MaxFloat32:
		return fmt.Errorf("is %v, which is too large for float32; lower it", v)
	case v.CanFloat():
		valid = k.interval().holds(v.Float())
	case v.CanInt():
		valid = k.interval().holds(float64(v.Int()))
	}
	if !valid {
		return fmt.Errorf("is %v; expected %s", v, k.expected(v.Type()))
	}
	return nil
}
