package format

import "strconv"

// UniqueNames names an unnamed column by its position from 1, and adds _2, _3
// and so on to the repeats of a name. A name that stands once never changes.
func UniqueNames(names []string) []string {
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
