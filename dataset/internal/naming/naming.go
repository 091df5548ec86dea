// Package naming gives columns their names, and finds them by name or number.
package naming

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/strata/strata/dataset/internal/wording"
	"github.com/strata/strata/internal/spelling"
)

// Unique names an unnamed column by its position from 1, and adds _2, _3
// and so on to the repeats of a name. A name that stands once never changes.
func Unique(names []string) []string {
	taken := make(map[string]bool, len(names))
	for _, name := range names {
		taken[name] = true
	}
	repeats := make(map[string]int, len(names))
	unique := make([]string, len(names))
	for i, base := range names {
		keep := base != "" && repeats[base] == 0
		if base == "" {
			base = strconv.Itoa(i + 1)
			keep = !taken[base]
		}
		name := base
		for !keep {
			repeats[base] = max(repeats[base], 1) + 1
			name = base + "_" + strconv.Itoa(repeats[base])
			keep = !taken[name]
		}
		if names[i] != "" {
			repeats[base] = max(repeats[base], 1)
		}
		unique[i], taken[name] = name, true
	}
	return unique
}

// Numbered returns the names of n columns that have none: "1", "2" and so on.
func Numbered(n int) []string {
	names := make([]string, n)
	for j := range names {
		names[j] = strconv.Itoa(j + 1)
	}
	return names
}

// Repeated finds a name that stands twice.
func Repeated(names []string) (name string, found bool) {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[name] {
			return name, true
		}
		seen[name] = true
	}
	return "", false
}

// Locate returns a column's position, counting first the width unnamed columns
// of a block. Where there are such, a number counts only them.
func Locate(nameOrNumber string, width int, names []string, noHeader bool) (int, error) {
	if j := slices.Index(names, nameOrNumber); j >= 0 {
		return width + j, nil
	}
	respelt := func(name string) bool { return strings.EqualFold(name, nameOrNumber) }
	if j := slices.IndexFunc(names, respelt); j >= 0 && !slices.ContainsFunc(names[j+1:], respelt) {
		return width + j, nil
	}
	count := cmp.Or(width, len(names))
	switch n, err := strconv.Atoi(nameOrNumber); {
	case err == nil && 1 <= n && n <= count:
		return n - 1, nil
	case err == nil || len(names) == 0 || noHeader && width == 0:
		return 0, fmt.Errorf("there is no column %q; the columns are numbered 1 to %d", nameOrNumber, count)
	}
	if nearest := spelling.Nearest(nameOrNumber, names); nearest != "" {
		return 0, fmt.Errorf("there is no column %q; did you mean %q?", nameOrNumber, nearest)
	}
	return 0, fmt.Errorf("there is no column %q; there are %s", nameOrNumber, wording.Quoted(names))
}
