// Package keys reads a struct of options by the tags that a spec knows it by.
package keys

import (
	"fmt"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// CheckEnums refuses a value that its field's enum tag does not list, nor its tag "or"
// match. The prefix leads to the options in a spec, as "data." does.
func CheckEnums(prefix string, options any) error {
	for field, value := range given(options) {
		enum, or := field.Tag.Get("enum"), field.Tag.Get("or")
		if enum != "" && !slices.Contains(strings.Split(enum, ","), value.String()) && (or == "" || !regexp.MustCompile(or).MatchString(value.String())) {
			return fmt.Errorf("%s%s is %q; expected one of %s", prefix, key(field), value, strings.ReplaceAll(enum, ",", ", "))
		}
	}
	return nil
}

// Given returns the keys of the options that are not empty.
func Given(options any) []string {
	var keys []string
	for field := range given(options) {
		if name := key(field); name != "-" {
			keys = append(keys, name)
		}
	}
	return keys
}

func given(options any) iter.Seq2[reflect.StructField, reflect.Value] {
	return func(yield func(reflect.StructField, reflect.Value) bool) {
		all := reflect.ValueOf(options)
		for i := range all.NumField() {
			if value := all.Field(i); !value.IsZero() && (value.Kind() != reflect.Slice || value.Len() > 0) && !yield(all.Type().Field(i), value) {
				return
			}
		}
	}
}

func key(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	return name
}
