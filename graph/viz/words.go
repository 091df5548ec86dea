package viz

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/phrase"
)

// The longest texts, in characters, that a picture shows in full.
const (
	longestName = 64
	longestLine = 100
)

func shorten(text string, longest int) string {
	runes := []rune(phrase.OneLine(text))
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

// valueShape spells out the rows that are images, as in 100×28×28×1.
func valueShape(n graph.NodeInfo) string {
	if len(n.Shape) > 1 && n.Image.Size() == elements(n.Shape[1:]) {
		return shapeText(n.Shape[:1]) + "×" + n.Image.String()
	}
	return shapeText(n.Shape)
}

func titleOf(n graph.NodeInfo) string { return cmp.Or(n.Formula, n.Name) }

func elements(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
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
