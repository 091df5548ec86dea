package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/agnivade/levenshtein"
)

// command is one subcommand.
type command struct {
	name, summary string
	// arguments names what may follow the flags. Without it, nothing may.
	arguments string
	example   string
	// define declares the flags, and returns what to do once they are parsed.
	define func(f *flag.FlagSet) action
}

type action func(ctx context.Context, c *console, args []string) error

// commands starts with the one that needs no name.
func commands() []command {
	return []command{
		trainCommand, resumeCommand, initCommand, checkCommand, presetsCommand, schemaCommand,
		encodeCommand, decodeCommand, reconstructCommand, predictCommand, scoreCommand, searchCommand, evalCommand,
		sampleCommand, imputeCommand, exportCommand, graphCommand, reportCommand, compareCommand,
		reproduceCommand, benchCommand, versionCommand,
	}
}

func dispatch(ctx context.Context, c *console, args []string) error {
	if len(args) == 0 {
		printHelp(c.stderr, trainCommand)
		return usagef("there is nothing to train; give -model or -data")
	}
	if args[0] == "help" {
		args = append(args[1:len(args):len(args)], "-h")
	}
	cmd, args, err := findCommand(args)
	if err != nil {
		return err
	}
	flags, act := cmd.flags(c)
	positional, err := parse(flags, args)
	c.chooseFormatter() // for mistakes in the flags too
	switch {
	case errors.Is(err, flag.ErrHelp):
		printHelp(c.stdout, cmd)
		return nil
	case err != nil:
		return usagef("%w%s; see `train-graph help %s`", err, suggestFlag(flags, err), cmd.name)
	case len(positional) > 0 && cmd.arguments == "":
		return usagef("%s takes only flags, but got %q; see `train-graph help %[1]s`", cmd.name, positional[0])
	}
	if err := c.start(); err != nil {
		return err
	}
	return act(ctx, c, positional)
}

func (cmd command) flags(c *console) (*flag.FlagSet, action) {
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	c.define(flags)
	return flags, cmd.define(flags)
}

// findCommand takes the first word that is no flag and no flag's value as the command's name.
func findCommand(args []string) (command, []string, error) {
	var names []string
	every := map[string]*flag.Flag{}
	for _, cmd := range commands() {
		flags, _ := cmd.flags(&console{})
		flags.VisitAll(func(f *flag.Flag) { every[f.Name] = f })
		names = append(names, cmd.name)
	}
	for i := 0; i < len(args); i++ {
		if strings.HasPrefix(args[i], "-") {
			f := every[strings.TrimLeft(args[i], "-")]
			if f == nil && !strings.Contains(args[i], "=") {
				break
			} else if f != nil && !isSwitch(f) {
				i++
			}
			continue
		}
		at := slices.Index(names, args[i])
		if at < 0 {
			return command{}, nil, usagef("there is no command %q%s; see `train-graph help`", args[i], suggest(args[i], names, ""))
		}
		return commands()[at], slices.Concat(args[:i], args[i+1:]), nil
	}
	return trainCommand, args, nil
}

func isSwitch(f *flag.Flag) bool {
	_, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok
}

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

func suggestFlag(flags *flag.FlagSet, err error) string {
	unknown, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !ok {
		return ""
	}
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	return suggest(unknown, names, "-")
}

func suggest(word string, known []string, prefix string) string {
	nearest := slices.MinFunc(known, func(a, b string) int {
		lengthGap := func(name string) int { return max(len(name)-len(word), len(word)-len(name)) }
		return cmp.Or(levenshtein.ComputeDistance(word, a)-levenshtein.ComputeDistance(word, b), lengthGap(a)-lengthGap(b))
	})
	if levenshtein.ComputeDistance(word, nearest) > max(len(word)/3, 2) {
		return ""
	}
	return fmt.Sprintf(" (did you mean %s%s?)", prefix, nearest)
}

func printHelp(w io.Writer, cmd command) {
	var text strings.Builder
	name := cmd.name + " "
	if cmd.name == trainCommand.name {
		name = ""
	}
	fmt.Fprintf(&text, "%s.\n\nUsage:\n  train-graph %s[flags] %s\n\nExample:\n", cmd.summary, name, cmd.arguments)
	for line := range strings.Lines(cmd.example + "\n") {
		text.WriteString("  " + line)
	}
	text.WriteString("\nFlags:\n")
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	flags, _ := cmd.flags(&console{})
	flags.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		_, _ = fmt.Fprintf(table, "  -%s %s\t%s\n", f.Name, value, usage)
	})
	if name == "" {
		_, _ = fmt.Fprint(table, "\nOther commands (`train-graph help NAME` says more):\n")
		for _, other := range commands()[1:] {
			_, _ = fmt.Fprintf(table, "  %s\t%s\n", other.name, other.summary)
		}
	}
	_ = table.Flush()
	_, _ = io.WriteString(w, text.String())
}

// given reports whether a flag was on the command line.
func given(flags *flag.FlagSet, name string) (found bool) {
	flags.Visit(func(f *flag.Flag) { found = found || f.Name == name })
	return found
}

// list is a flag that may be repeated.
type list []string

func (l *list) String() string { return strings.Join(*l, " ") }

func (l *list) Set(value string) error {
	*l = append(*l, value)
	return nil
}
