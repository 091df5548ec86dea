package command

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/sirupsen/logrus"
	"golang.org/x/term"
)

// progress shows a stage's steps and its time left, on a terminal only.
type progress struct {
	terminal io.Writer
	bar      *progressbar.ProgressBar
	first    int // the step that the bar starts at
}

func (p *progress) enable(w io.Writer, wanted bool) {
	if file, ok := w.(*os.File); ok && wanted && term.IsTerminal(int(file.Fd())) {
		p.terminal = w
	}
}

func (p *progress) start(stage string, step, steps int) {
	if p.terminal == nil || steps <= step {
		return
	}
	p.first = step
	p.bar = progressbar.NewOptions(steps-step,
		progressbar.OptionSetWriter(p.terminal), progressbar.OptionSetDescription(stage), progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetPredictTime(true), progressbar.OptionClearOnFinish())
}

func (p *progress) advance(step int) {
	if p.bar != nil {
		_ = p.bar.Set(step - p.first)
	}
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

func (p *progress) end() {
	p.clear()
	p.bar = nil
}

// Levels and Fire make it a hook that takes the bar away before each line of the log.
func (p *progress) Levels() []logrus.Level { return logrus.AllLevels }

func (p *progress) Fire(*logrus.Entry) error {
	p.clear()
	return nil
}
