package command

import (
	"encoding/csv"
	"flag"
	"slices"
	"strings"
)

// parse lets flags stand before and after the arguments.
func parse(flags *flag.FlagSet, args []string) (positional []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		rest := flags.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			return append(positional, rest...), nil
		}
		positional, args = append(positional, rest[0]), rest[1:]
	}
}

func isSwitch(f *flag.Flag) bool {
	_, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok
}

func suggestFlag(flags *flag.FlagSet, err error) string {
	unknown, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !ok {
		return ""
	}
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	return suggest(unknown, names, "-")
}

// given reports whether any of the flags was on the command line.
func given(flags *flag.FlagSet, names ...string) (found bool) {
	flags.Visit(func(f *flag.Flag) { found = found || slices.Contains(names, f.Name) })
	return found
}

// list is a flag that may be repeated.
type list []string

func (l *list) String() string { return strings.Join(*l, " ") }

func (l *list) Set(value string) error {
	*l = append(*l, value)
	return nil
}

// columnList is a flag that may be repeated, and takes names as one line of CSV,
// so that one with a comma can be quoted.
type columnList []string

func (l *columnList) String() string { return strings.Join(*l, ",") }

func (l *columnList) Set(value string) error {
	reader := csv.NewReader(strings.NewReader(value))
	reader.LazyQuotes, reader.TrimLeadingSpace = true, true
	names, err := reader.Read()
	if err != nil {
		names = []string{value}
	}
	*l = append(*l, names...)
	return nil
}
