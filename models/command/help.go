package command

import (
	"flag"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/strata/strata/internal/spelling"
)

func (c *console) printHelp(w io.Writer, cmd subcommand) {
	var text strings.Builder
	usage := strings.TrimSpace(cmd.name + " [flags] " + cmd.arguments)
	if cmd.name == trainCommand.name {
		usage = "[flags]"
	}
	if c.network != nil && cmd.name == trainCommand.name {
		cmd.summary, cmd.example = fmt.Sprintf("Train the network %q", c.network.Name), "train-graph -data table.csv\ntrain-graph -data table.csv -target price -set finetune.epochs=10"
	} else if c.network != nil && strings.Contains(cmd.example, "-model") { // the presets have layers of their own
		cmd.example = "train-graph " + cmd.name + " -data table.csv"
	}
	fmt.Fprintf(&text, "%s.\n\nUsage:\n  %s %s\n\nExample:\n", cmd.summary, c.program(), usage)
	for line := range strings.Lines(cmd.example + "\n") {
		text.WriteString("  " + strings.Replace(line, "train-graph", c.program(), 1))
	}
	text.WriteString("\nFlags:\n")
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	flags, _ := cmd.flags(&console{})
	flags.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		_, _ = fmt.Fprintf(table, "  -%s %s\t%s\n", f.Name, value, usage)
	})
	if cmd.name == trainCommand.name {
		_, _ = fmt.Fprintf(table, "\nOther commands (`%s help NAME` says more):\n", c.program())
		for _, other := range c.commands()[1:] {
			_, _ = fmt.Fprintf(table, "  %s\t%s\n", other.name, other.summary)
		}
	}
	_ = table.Flush()
	_, _ = io.WriteString(w, text.String())
}

// suggest returns the words to add to a message about an unknown name, if any.
func suggest(word string, known []string, prefix string) string {
	if nearest := spelling.Nearest(word, known); nearest != "" {
		return fmt.Sprintf(" (did you mean %s%s?)", prefix, nearest)
	}
	return ""
}
