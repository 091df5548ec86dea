package choose

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/catalog"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/spec"
)

// Graph is a network that Go defines.
type Graph struct {
	Name string
	// New returns the graph over fresh parameters.
	New func() graph.Definition
}

// chooseForGraph fills in the keys that are unset. It asks the graph what data it takes.
func (c *chooser) chooseForGraph(g Graph, table *dataset.Table) error {
	c.Spec.Network.Graph = g.Name
	if len(c.data.Targets) == 0 && c.Spec.Network.Head != string(models.Decoder) {
		err := c.tryHead(g, models.Decoder)
		if err != nil && !strings.Contains(err.Error(), strconv.Quote(dataset.Target)) {
			return err
		} else if err != nil || c.predicts() {
			if table.Target == "" {
				return c.Spec.Errorf("data.target", "the network %q learns from a target; name its column with -target or data.target", g.Name)
			}
			if err := c.describe(table, []string{table.Target}); err != nil {
				return err
			}
		}
	}
	if err := c.chooseGraphsHead(g); err != nil {
		return err
	}
	if c.start == nil {
		c.chooseGraphsVisible()
	}
	c.chooseValidation(fewestForGraph)
	c.chooseGraphsTraining()
	return nil
}

// fewestForGraph is low, since nothing tells whether a user's network will overfit.
const fewestForGraph = 50

// chooseGraphsHead takes the first reading of the target that the graph accepts.
func (c *chooser) chooseGraphsHead(g Graph) error {
	heads := []models.Head{models.Head(c.Spec.Network.Head)}
	switch targets := c.data.Targets; {
	case heads[0] != "":
		return c.tryHead(g, heads[0])
	case len(targets) == 0:
		heads = []models.Head{models.Decoder}
	case len(targets) > 1 || targets[0].Classes == nil:
		heads = []models.Head{models.Regressor}
	case targets[0].Kind == prep.Numbers:
		heads = []models.Head{models.Regressor, models.Classifier}
	case targets[0].Either:
		heads = []models.Head{models.Classifier, models.Regressor}
	default:
		heads = []models.Head{models.Classifier}
	}
	var first error
	for i, head := range heads {
		err := c.tryHead(g, head)
		if first = cmp.Or(first, err); err != nil {
			continue
		}
		switch {
		case !slices.Contains(c.program.Inputs(), dataset.Target):
			c.Spec.Network.Head = string(models.Decoder)
			c.because("network.head", "the network reads no target")
		case i == 0:
			c.chooseHead()
		default:
			c.Spec.Network.Head = string(head)
			c.because("network.head", "the network takes the target only in this way")
		}
		return nil
	}
	return first
}

// tryHead compiles the graph for the target as a head reads it.
func (c *chooser) tryHead(g Graph, head models.Head) (err error) {
	widths, target := map[string]int{dataset.Input: c.data.Width}, dataset.Matrix{Rows: 1}
	switch targets := c.data.Targets; {
	case head == models.Classifier && len(targets) > 0:
		target = dataset.NewMatrix(1, max(len(targets[0].Classes), 2))
		target.Data[0] = 1
	case head == models.Regressor:
		target.Cols, target.Data = len(targets), slices.Repeat([]float32{-1}, len(targets)) // numbers are standardised
	}
	if target.Cols > 0 {
		widths[dataset.Target] = target.Cols
	}
	define := g.New()
	if c.program, err = graph.Compile(define, widths); err != nil {
		return fmt.Errorf("network %q: %w", g.Name, err)
	}
	if err := c.program.Check(dataset.Batch{dataset.Target: target}, 0); err != nil {
		return fmt.Errorf("network %q does not take the target of a %s, such as %v: %w", g.Name, head, target.Data, err)
	}
	if head == models.Classifier && slices.Contains(c.program.Inputs(), dataset.Target) && predictsNumbers(define, widths) {
		return fmt.Errorf("network %q: the target holds classes, so the output %q must hold probabilities, such as the Mean of categorical units", g.Name, task.Prediction)
	}
	return nil
}

// predictsNumbers reports whether the graph's first weights predict what cannot be probabilities.
func predictsNumbers(define graph.Definition, widths map[string]int) bool {
	program, err := graph.Compile(define, widths, task.Prediction)
	if err != nil {
		return false
	}
	rows := dataset.NewMatrix(32, widths[dataset.Input])
	graph.Noise(0).Normal(rows.Data)
	results, err := program.Run(dataset.Batch{dataset.Input: rows}, graph.Step{})
	return err == nil && slices.ContainsFunc(results.Matrix(task.Prediction).Data, func(p float32) bool { return p < 0 || p > 1.001 })
}

// takes reports whether the graph's units take inputs of a value.
func (c *chooser) takes(value float32) bool {
	row := dataset.Matrix{Rows: 1, Cols: c.data.Width, Data: slices.Repeat([]float32{value}, c.data.Width)}
	return c.program.Check(dataset.Batch{dataset.Input: row}, 0) == nil
}

func (c *chooser) chooseGraphsVisible() {
	n := &c.Spec.Network
	switch {
	case n.Visible != "" || c.takes(-1) || !c.takes(1):
		c.chooseVisible()
		return
	case !c.takes(2):
		n.Visible = "binary"
	case c.data.Values == prep.Counts:
		n.Visible = "softmax"
	default:
		n.Visible = "exponential"
	}
	c.because("network.visible", "gives the inputs the range that the network's units take")
}

func (c *chooser) chooseGraphsTraining() {
	f := &c.Spec.Finetune
	if f.Method == "none" || c.Spec.Network.Head == "none" {
		return // which resolving refuses
	}
	if f.Epochs == nil {
		// With no pretraining, a few rows have to be seen very often.
		const fewestUpdates, mostEpochs = 3000, 500
		wanted := max(c.wantedEpochs(), min(fewestUpdates*c.batch()/max(c.data.Rows, 1), mostEpochs))
		f.Epochs = new(max(min(wanted, c.affordableEpochs()), 1))
		c.because("finetune.epochs", "fewer as the rows and the weights grow")
	}
	if f.Batch == 0 && !catalog.Optimizers.Named(f.Method).SearchesLines {
		f.Batch = c.batch()
		c.because("finetune.batch", "about the square root of the rows' number")
	}
	if f.Method = cmp.Or(f.Method, "adam"); f.Rate == 0 && f.Method == "adam" {
		f.Rate = c.rate()
		c.because("finetune.rate", "smaller as the inputs grow")
	}
	if f.Decay == nil && f.Method == "adam" && c.predicts() {
		c.chooseDecay()
	}
	if v := c.Spec.Data.Validation; f.Patience == nil && !v.None && v != (spec.Validation{}) {
		c.choosePatience()
	}
}
