//go:build unix

package promises

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// reader follows one page from the top, in a folder of its own.
type reader struct {
	*testing.T
	dir string
	// printed is the standard output of the last command.
	printed string
}

func TestCommandsAndSpecs(t *testing.T) {
	dependOnSources()
	for _, p := range manual() {
		t.Run(filepath.Base(p.name), func(t *testing.T) {
			t.Parallel()
			r := &reader{T: t, dir: t.TempDir()}
			check(os.Symlink(filepath.Join(root, "testdata"), filepath.Join(r.dir, "testdata")))
			for _, block := range p.blocks {
				r.followBlock(block)
			}
			for _, span := range p.spans {
				r.report(span, checkSpan(span.text))
			}
		})
	}
}

func (r *reader) report(at excerpt, err error) {
	if err != nil {
		r.Errorf("%v: %v", at, err)
	}
}

var commandPattern = regexp.MustCompile(`(?m)^\W*([A-Z_]+=\S+ +)*(train-graph|go|mpirun) `)

func (r *reader) followBlock(block excerpt) {
	switch language := block.language; {
	case language == "sh" || language == "" && commandPattern.MatchString(block.text):
		for command := range strings.Lines(strings.ReplaceAll(block.text, "\\\n", "\\\r")) {
			r.report(block, r.follow(strings.ReplaceAll(strings.TrimSpace(command), "\\\r", " ")))
			block.line += 1 + strings.Count(command, "\r")
		}
	case language == "yaml":
		r.report(block, r.checkSpec(block.text))
	case language == "csv":
		if header, _, _ := strings.Cut(block.text, "\n"); !strings.HasPrefix(r.printed, header+"\n") {
			r.Errorf("%v: the command above this table prints another header:\n%.200s", block, r.printed)
		}
	case language == "python" && pythonPattern.MatchString(block.text):
		write(filepath.Join(r.dir, pythonPattern.FindStringSubmatch(block.text)[1]), block.text)
	case language == "" || language == "text" || language == "json" || language == "python":
		r.Logf("%v: not checked, as neither a command, a spec nor Go", block)
	case language == "go" && programPattern.MatchString(block.text):
		write(filepath.Join(r.dir, programPattern.FindStringSubmatch(block.text)[1]), block.text)
	case language != "go":
		r.Errorf("%v: no rule says how to check a block of %s", block, language)
	}
}

var (
	placeholderPattern = regexp.MustCompile(`\s\[?[A-Z]{3,}\b`)
	settingsPattern    = regexp.MustCompile(`^([A-Z_]+=\S+ +)*`)
	redirectionPattern = regexp.MustCompile(`\s> *(\S+)$`)
	pipedPattern       = regexp.MustCompile(`-in -( .*)< (\S+)`)
	pythonPattern      = regexp.MustCompile(`^# (\S+\.py)\n`)
	commentPattern     = regexp.MustCompile(`(^|\s)#.*`)
)

// follow carries out one line of a block of commands.
func (r *reader) follow(line string) error {
	line = settingsPattern.ReplaceAllString(strings.TrimSpace(commentPattern.ReplaceAllString(line, "")), "")
	if rest, ok := strings.CutPrefix(line, "go run ./cmd/train-graph"); ok {
		line = "train-graph" + rest
	} else if _, rest, ok := strings.Cut(line, " train-graph "); ok && strings.HasPrefix(line, "mpirun ") {
		line = "train-graph " + rest
	}
	program, _, _ := strings.Cut(line, " ")
	switch {
	case line == "":
		return nil
	case program == "train-graph" && !placeholderPattern.MatchString(line):
		return r.run(line)
	case program == "train-graph":
		r.Logf("checked, not run: %s", line)
		return checkWords(strings.Fields(line)[1:])
	case strings.HasPrefix(line, "go run ") && exists(r.dir, strings.Fields(line)[2]):
		return r.runProgram(strings.Fields(line)[2], strings.Fields(line)[3:])
	case program == "python" && exists(r.dir, strings.Fields(line)[1]) && os.Getenv("STRATA_PYTHON") != "":
		printed, err := output(exec.Command(os.Getenv("STRATA_PYTHON"), strings.Fields(line)[1:]...), r.dir)
		r.Logf("ran: %s\n%s", line, printed)
		return err
	case program == "python" && exists(r.dir, strings.Fields(line)[1]), program == "curl":
		r.Logf("not run: %s", line)
		return nil
	case program == "go":
		r.Logf("checked, not run: %s", line)
		return checkGo(strings.Fields(line)[1:])
	case slices.Contains([]string{"head", "cat", "cp", "cut", "sort", "mkdir"}, program):
		printed, err := output(exec.Command("sh", "-c", line), r.dir)
		r.printed = printed
		return err
	case slices.Contains([]string{"apt", "micromamba", "python", "rm"}, filepath.Base(program)) || strings.Contains(program, "/") && exists(root, program):
		r.Logf("not run: %s", line)
		return checkScripts(strings.Fields(line))
	}
	return fmt.Errorf("no rule says how to check the program %s", program)
}

// run runs train-graph, with the words that a shell would give it.
func (r *reader) run(line string) (err error) {
	redirection := redirectionPattern.FindStringSubmatch(line)
	line = pipedPattern.ReplaceAllString(redirectionPattern.ReplaceAllString(line, ""), "-in $2$1")
	if strings.ContainsAny(line, "|;&<>") {
		return fmt.Errorf("no rule says how to check a pipeline: %s", line)
	}
	if err := r.supply(strings.Fields(line)[1:]); err != nil {
		return err
	}
	words, err := output(exec.Command("sh", "-c", `printf '%s\n' `+line), r.dir)
	if err != nil {
		return err
	}
	args := strings.Split(strings.TrimSuffix(words, "\n"), "\n")[1:]
	if args[0] == "bench" || args[0] == "serve" || args[0] == "reproduce" && len(args) > 1 {
		r.Logf("checked, not run: %s", line)
		return checkWords(args)
	}
	args = r.reduce(args)
	r.Logf("running: train-graph %s", strings.Join(args, " "))
	if r.printed, err = trainGraph(r.dir, args...); err == nil && redirection != nil {
		write(filepath.Join(r.dir, redirection[1]), r.printed)
	}
	return err
}

var programPattern = regexp.MustCompile(`^// (\S+\.go)\n`)

// runProgram builds a program that the page gives in full, and runs it.
func (r *reader) runProgram(file string, args []string) error {
	program := filepath.Join(r.dir, "program")
	if _, err := goCommand("build", "-ldflags=-s", "-o", program, filepath.Join(r.dir, file)); err != nil {
		return err
	}
	if err := r.supply(args); err != nil {
		return err
	}
	_, err := output(exec.Command(program, args...), r.dir)
	return err
}

var savedAsPattern = regexp.MustCompile(`^# (\S+\.yaml)\n`)

// checkSpec passes a spec, or a part of one, to `train-graph check`.
func (r *reader) checkSpec(text string) error {
	name := "excerpt.yaml"
	if match := savedAsPattern.FindStringSubmatch(text); match != nil {
		name = match[1]
	}
	write(filepath.Join(r.dir, name), text)
	args, keys := []string{"check", "-model", name}, flattenYAML(text)
	if keys["data.source"] == "" {
		args = append(args, "-data", "mnist")
	}
	if !strings.Contains(text, "layers:") && keys["network.from"] == "" {
		args = append(args, "-set", "network.layers=[{size: 4}]")
	}
	if err := r.supply([]string{keys["data.source"], keys["data.test"], keys["network.from"]}); err != nil {
		return err
	}
	_, err := trainGraph(r.dir, r.reduce(args)...)
	return err
}
