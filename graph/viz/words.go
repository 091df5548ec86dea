package viz

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The longest texts, in characters, that a picture shows in full.
const (
	longestName = 64
	longestStep = 100
)

// printable replaces what XML, DOT or Mermaid could not hold on one line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF:
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func shorten(text string, longest int) string {
	runes := []rune(printable(text))
	if len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return string(runes)
}

func shortName(text string) string { return shorten(text, longestName) }

func shapeText(shape []int) string {
	if len(shape) == 0 {
		return "scalar"
	}
	sizes := make([]string, len(shape))
	for i, size := range shape {
		sizes[i] = strconv.Itoa(size)
	}
	return strings.Join(sizes, "×")
}

func elements(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// count writes "1 op" or "2,837 ops".
func count(n int, noun string) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if n != 1 {
		noun += "s"
	}
	return digits + " " + noun
}

// present drops the empty texts.
func present(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

func joinPresent(separator string, texts ...string) string {
	return strings.Join(present(texts...), separator)
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
