// Package wording puts the user's own text into messages, at a bounded length.
package wording

import (
	"fmt"
	"strconv"
	"strings"
)

// mostListed names of a list are shown.
const mostListed = 8

// ErrorIn returns an error that starts with the origin, if there is one.
func ErrorIn(origin, format string, args ...any) error {
	if origin == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s: %w", origin, fmt.Errorf(format, args...))
}

// Excerpt quotes the start of a text.
func Excerpt(text string) string {
	if start := fmt.Sprintf("%.60s", text); len(start) < len(text) {
		text = start + "…"
	}
	return strconv.Quote(text)
}

// List joins the first few names, and counts the rest.
func List(names []string) string {
	if len(names) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostListed], ", "), len(names)-mostListed)
	}
	return strings.Join(names, ", ")
}

// Quoted is List with each name as an Excerpt.
func Quoted(names []string) string {
	quoted := make([]string, len(names))
	for i := range min(len(names), mostListed) {
		quoted[i] = Excerpt(names[i])
	}
	return List(quoted)
}
