package choose

import (
	"regexp"
	"strconv"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models/internal/neighbours"
	"github.com/strata/strata/models/internal/series"
	"github.com/strata/strata/models/internal/task"
	"github.com/strata/strata/models/spec"
)

// fewestToValidate is the number of rows from which an autoencoder holds some out.
const fewestToValidate = 50

// isTable tells columns that each mean something from pixels and words.
func (c *chooser) isTable() bool { return c.data.Values != prep.Pixels && !c.data.Documents }

// chooseScore gives a detector to the autoencoder of a table, or of images so small that they may be one.
func (c *chooser) chooseScore() {
	const widest, mostPixels, leastMemory = 2048, 256, 150e6
	switch s := c.Spec; {
	case s.Network.Head != "decoder", s.Score.Method != "", c.tooFewToRemember():
	case !c.isTable() && (c.data.Documents || c.data.Width > mostPixels):
	case c.data.Width > widest*max(s.Data.Window, 1):
		c.notef("with over %d inputs, anomalies are scored by the reconstruction error; -set score.method=neighbours takes longer", widest)
	case s.Memory > 0 && s.Memory < leastMemory:
		c.notef("with so little memory, anomalies are scored by the reconstruction error")
	default:
		s.Score.Method = task.Neighbours
		c.because("score.method", "rows are judged by the training rows that are most like them; reconstruction takes the network's error")
	}
}

func (c *chooser) tooFewToRemember() bool { return c.data.Rows < 2*neighbours.FewestRows }

// startsLinear reports whether an autoencoder can start from PCA, and its error need not find anomalies.
func (c *chooser) startsLinear() bool {
	s := c.Spec
	return s.Network.Head == "decoder" && c.start == nil && !c.scores() && !c.data.Documents &&
		(s.Network.Visible == "gaussian" || s.Network.Visible == "linear") && (s.Pretrain.Method == "" || s.Pretrain.Method == "none")
}

// chooseLinearStart is for layers that are already chosen.
func (c *chooser) chooseLinearStart() {
	if s := c.Spec; c.startsLinear() && s.Network.HoldsPCA() == "" {
		s.Network.Init, s.Pretrain = "pca", spec.Pretrain{Method: "none"}
		c.because("network.init", "the network starts as PCA, and keeps that unless training does better")
		if v := s.Data.Validation; c.data.Rows < fewestToValidate && v.File == "" {
			c.because("network.layers.0.units", "so few rows cannot show that a curved code is better")
			for i := range s.Network.Layers {
				s.Network.Layers[i].Units = "linear"
			}
		}
	}
}

var clockName = regexp.MustCompile(`(?i)time|^(t|sec|seconds?|minutes?|hours?|days?|step|tick|cycle)$`)

// suggestWindow looks for a regular clock.
func (c *chooser) suggestWindow(t *dataset.Table) {
	const usual, day, fewestWindows = 30, 24 * 60 * 60, 10
	d, columns := c.Spec.Data, t.Names()
	if d.Window > 0 || !c.isTable() || t.Len() < 5*fewestWindows {
		return
	} else if d.Time != "" {
		columns = []string{d.Time}
	}
	for _, name := range columns {
		first, err := series.ReadClock(t.Select([]int{0}), name)
		if err != nil || !first.Dates && d.Time == "" && !clockName.MatchString(name) {
			continue
		}
		step, regular, _ := series.Step(t, name, d.Group) // a column with other cells is no clock
		if !regular {
			continue
		}
		length, keys := usual, ""
		if steps := day / step; first.Dates && steps >= 12 && steps <= 100 {
			length = int(steps + 0.5)
		}
		if d.Time == "" {
			keys = "-set data.time=" + name + " "
			if !plainName.MatchString(name) {
				keys = "-set 'data.time=" + strconv.Quote(name) + "' "
			}
		}
		c.notef("column %q is a regular clock; with %s-set data.window=%d, each row is seen together with those before it", name, keys, min(length, t.Len()/fewestWindows))
		return
	}
}

var plainName = regexp.MustCompile(`^\w+$`)
