package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/models/run"
	"github.com/strata/strata/models/tabular"
	"github.com/strata/strata/trainers"
)

func (n *network) inputs(t *dataset.Table) (dataset.Rows, error) {
	return tabular.Model{Model: n.model}.Inputs(t)
}

// sizes writes the network as the papers do, such as 784-1000-500-250-30.
func (n *network) sizes() string {
	text := strconv.Itoa(n.model.Encoder[0].Inputs())
	for _, l := range n.model.Encoder {
		text += fmt.Sprint("-", l.Outputs())
	}
	if len(n.model.Decoder()) == 0 {
		text += fmt.Sprint("-", n.model.Top[0].Outputs())
	}
	return text
}

func (n *network) codeSize() int { return n.model.Encoder[len(n.model.Encoder)-1].Outputs() }

func (n *network) image() (s figure.Shape, err error) {
	if s.Height, s.Width, s.Channels = n.model.Preprocessing.ImageShape(); s.Height == 0 {
		err = n.job.Spec.Errorf("data.source", "this experiment draws images, but the rows of %s are none", n.job.Tables.Train.Origin)
	}
	return s, err
}

// metric formats a figure of the summary. Error rates become percentages.
func metric(m *tabular.Metrics, name string) string {
	if m == nil {
		return absent
	}
	value, ok := m.Overall[name]
	switch {
	case !ok:
		return absent
	case name == "error_rate":
		return fmt.Sprintf("%.2f%%", 100*value)
	}
	return fmt.Sprintf("%.2f", value)
}

// history returns a metric on the validation rows after each epoch of a stage.
func (n *network) history(label, stage, metric string) (figure.Series, error) {
	epochs, err := run.ReadEpochs(n.dir)
	series := figure.Series{Name: label}
	for _, e := range epochs {
		if value, ok := e.Validation[metric]; ok && e.Stage == stage {
			series.X, series.Y = append(series.X, float64(e.Epoch)), append(series.Y, value)
		}
	}
	return series, err
}

// fineTuning returns the record of that stage, with its epochs.
func (n *network) fineTuning() (r trainers.Result, err error) {
	if i := slices.IndexFunc(n.summary.Stages, func(r trainers.Result) bool { return r.Stage == "finetune" }); i >= 0 {
		r = n.summary.Stages[i]
	}
	epochs, err := run.ReadEpochs(n.dir)
	r.Epochs = slices.DeleteFunc(epochs, func(e trainers.Epoch) bool { return e.Stage != "finetune" })
	return r, err
}

// labels numbers the classes of the training and the test rows together. Those that
// a map has room for come first.
type labels struct {
	classes     []string
	train, test []int
}

func (n *network) labels() (l labels, err error) {
	tables, sizes := n.job.Tables, map[string]int{}
	var cells [2][]string
	for k, t := range []*dataset.Table{tables.Train, tables.Test} {
		column, err := t.Column(t.Target)
		if t.Target == "" || err != nil {
			return l, n.job.Spec.Errorf("data.source", "this experiment needs labelled rows, but %s has no labels", t.Origin)
		}
		if cells[k] = column.Text; cells[k] == nil {
			for _, number := range column.Numbers {
				cells[k] = append(cells[k], strconv.FormatFloat(number, 'f', -1, 64))
			}
		}
		for _, cell := range cells[k] {
			sizes[cell]++
		}
	}
	l.classes = slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })
	slices.Sort(l.classes[:min(len(l.classes), mappedClasses)])
	for k, numbers := range []*[]int{&l.train, &l.test} {
		for _, cell := range cells[k] {
			*numbers = append(*numbers, slices.Index(l.classes, cell))
		}
	}
	return l, nil
}
