package command

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/sirupsen/logrus"

	"github.com/strata/strata/internal/kernel"
	"github.com/strata/strata/internal/mpi"
	"github.com/strata/strata/models/run"
)

const mostThreads = 1024

// console is where a command's results, log and progress go, and the flags that all commands have.
type console struct {
	network        *run.Network // nil in train-graph
	stdout, stderr io.Writer
	log            *logrus.Logger
	progress       progress
	warned         sync.Map
	resumeHint     string
	world          *mpi.World // nil for a process that is alone

	format  string
	quiet   bool
	threads int
}

func newConsole(network *run.Network, stdout, stderr io.Writer) *console {
	c := &console{network: network, stdout: stdout, stderr: stderr, log: logrus.New()}
	c.log.SetOutput(stderr)
	c.log.SetFormatter(plainFormatter{})
	c.log.AddHook(&c.progress)
	return c
}

// program is what the user types to run this command.
func (c *console) program() string {
	if c.network != nil {
		return filepath.Base(os.Args[0])
	}
	return "train-graph"
}

func (c *console) define(f *flag.FlagSet) {
	f.StringVar(&c.format, "log", "text", "the log's `FORMAT`: text or json")
	f.BoolVar(&c.quiet, "quiet", false, "log only warnings and errors")
	f.IntVar(&c.threads, "threads", 0, "use `N` threads, in place of all that the machine or container has")
}

func (c *console) chooseFormatter() {
	if c.format == "json" {
		c.log.SetFormatter(&logrus.JSONFormatter{})
	}
}

func (c *console) start() error {
	switch c.format {
	case "json":
	case "text":
		c.progress.enable(c.stderr, !c.quiet)
	default:
		return usagef("-log is %q; expected text or json", c.format)
	}
	if c.quiet {
		c.log.SetLevel(logrus.WarnLevel)
	}
	if c.threads < 0 || c.threads > mostThreads {
		return usagef("-threads is %d; expected 1 to %d", c.threads, mostThreads)
	} else if c.threads > 0 {
		runtime.GOMAXPROCS(c.threads)
	}
	return badInput(kernel.Err())
}

func (c *console) note(message string) { c.log.Info(message) }

// warn says each thing once, however many runs of rows bring it up.
func (c *console) warn(message string) {
	if _, again := c.warned.LoadOrStore(message, true); !again {
		c.log.Warn(message)
	}
}

func (c *console) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(c.stdout, format, args...)
	return err
}

func (c *console) printJSON(value any) error {
	encoder := json.NewEncoder(c.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
