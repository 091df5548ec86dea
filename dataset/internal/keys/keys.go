// Package keys reads a struct of options by the tags that a spec knows it by.
package keys

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// CheckEnums refuses a value that its field's enum tag does not list, nor its tag "or"
// match. The prefix leads to the options in a spec, as "data." does.
func CheckEnums(prefix string, options any) error {
	for field, value := range reflect.ValueOf(options).Fields() {
		enum := field.Tag.Get("enum")
		if or := field.Tag.Get("or"); or != "" && regexp.MustCompile(or).MatchString(value.String()) {
			continue
		}
		if enum != "" && !value.IsZero() && !slices.Contains(strings.Split(enum, ","), value.String()) {
			return fmt.Errorf("%s%s is %q; expected one of %s", prefix, key(field), value, strings.ReplaceAll(enum, ",", ", "))
		}
	}
	return nil
}

// Given returns the keys of the options that are not empty.
func Given(options any) []string {
	var keys []string
	for field, value := range reflect.ValueOf(options).Fields() {
		empty := value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
		if name := key(field); !empty && name != "-" {
			keys = append(keys, name)
		}
	}
	return keys
}

func key(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
	return name
}
