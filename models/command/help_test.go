package command

import (
	"errors"
	"strings"
	"testing"
)

func TestEveryCommandsHelpHasExamplesThatItAccepts(t *testing.T) {
	overview := printed(t, "-h")
	for _, cmd := range new(console).commands() {
		help := printed(t, "help", cmd.name)
		if help != printed(t, cmd.name, "-h") || help != overview && !strings.Contains(overview, "\n  "+cmd.name+" ") {
			t.Errorf("%s is not in the overview, or -h differs from:\n%s", cmd.name, help)
		}
		_, examples, _ := strings.Cut(help, "Example:\n")
		examples, _, _ = strings.Cut(examples, "\n\n")
		for example := range strings.SplitSeq(examples, "\n") {
			if err := accepts(cmd, example); err != nil {
				t.Errorf("the example %q of %s: %v", example, cmd.name, err)
			}
		}
	}
}

// accepts parses a command line, without running it.
func accepts(cmd subcommand, line string) error {
	line, _, _ = strings.Cut(line, " > ")
	args, ok := strings.CutPrefix(line, "  train-graph ")
	found, rest, err := new(console).findCommand(strings.Fields(args))
	if !ok || err != nil || found.name != cmd.name {
		return errors.Join(errors.New("it is not a call of this command"), err)
	}
	flags, _ := cmd.flags(&console{})
	positional, err := parse(flags, rest)
	if len(positional) > 0 && cmd.arguments == "" {
		return errors.New("it has arguments")
	}
	return err
}

func printed(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, log strings.Builder
	if status := Execute(t.Context(), nil, args, &stdout, &log); status != exitDone {
		t.Fatalf("%q ended with %d:\n%s", args, status, &log)
	}
	return stdout.String()
}
