package choose

import (
	"cmp"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/internal/dates"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/internal/catalog"
	"github.com/strata/strata/models/run/internal/general"
	"github.com/strata/strata/models/run/internal/tables"
	"github.com/strata/strata/models/spec"
)

// A table of ids has two columns of them or more, and few others. Each has many values, which recur.
const fewestIDs, fewestRowsPerID, mostBesideIDs = 50, 3, 4

var idName = regexp.MustCompile(`(?i:(^|[^a-z])(user|item|movie|customer|product)?id$|^id[^a-z]|^(user|item|movie|customer|product)$)|[a-z](Id|ID)$`)

// idColumn is a column of ids, with the mean number of rows that each has.
type idColumn struct {
	name string
	rows float64
}

// chooseForIDs gives a table such as userId,movieId,rating a factorisation machine, and reports whether it is one.
func (c *chooser) chooseForIDs(t *dataset.Table) bool {
	s := c.Spec
	if earlier := embeddingRun(s); earlier != nil {
		s.Network.Layers, s.Network.Head = earlier.Network.Layers, cmp.Or(s.Network.Head, earlier.Network.Head)
		c.because("network.from", "gives the layers, and how the inputs are prepared")
		c.chooseValidation(fewestIDs)
		c.chooseFactorsTraining()
		return true
	}
	if len(c.data.Targets) == 0 || s.Network.Head != "" && !c.predicts() || c.start != nil || t.Block != nil ||
		s.Pretrain.Method != "" || cmp.Or(s.Network.Visible, "gaussian") != "gaussian" {
		return false
	}
	ids, others := c.findIDs(t)
	if len(ids) < 2 || others > mostBesideIDs {
		return false
	}
	amounts, err := c.amountsBeside(t, ids)
	if err != nil {
		return false
	}
	if target := &c.data.Targets[0]; s.Network.Head == "" && target.Either && len(target.Classes) > 2 && target.Classes[0] != "0" {
		target.Kind = prep.Numbers // stars
	}
	c.chooseHead()
	c.noteRareClass()
	c.chooseValidation(0)
	c.chooseFactors(ids, amounts)
	c.chooseFactorsTraining()
	return true
}

// embeddingRun returns the spec of the run that network.from names, if that has embeddings.
func embeddingRun(s *spec.Spec) *spec.Spec {
	path := filepath.Join(s.Network.From, "spec.yaml")
	text, err := os.ReadFile(path)
	if s.Network.From == "" || err != nil {
		return nil
	}
	if earlier, err := spec.Parse(path, text); err == nil && general.IDs(earlier) != nil {
		return earlier
	}
	return nil
}

// findIDs also counts the other columns that may be inputs.
func (c *chooser) findIDs(t *dataset.Table) (ids []idColumn, others int) {
	taken, settings := map[string]bool{}, map[string]prep.ColumnOptions{}
	nameOf := func(nameOrNumber string) string {
		column, _ := t.Column(nameOrNumber) // which describing has checked
		return column.Name
	}
	for _, name := range slices.Concat(c.Spec.Data.Ignore, tables.NotInputs(c.Spec)) {
		taken[nameOf(name)] = true
	}
	for _, target := range c.data.Targets {
		taken[target.Name] = true
	}
	for name, setting := range c.Spec.Data.Columns {
		settings[nameOf(name)] = setting
	}
	inputs := slices.DeleteFunc(slices.Clone(t.Columns), func(c dataset.Column) bool { return taken[c.Name] || settings[c.Name].Kind == "ignore" })
	target, _ := t.Column(c.data.Targets[0].Name)
	for _, column := range inputs {
		asked := settings[column.Name].Kind == "id"
		if others > mostBesideIDs || !asked && (settings[column.Name] != prep.ColumnOptions{} || !holdsWholes(column)) {
			others++
			continue
		}
		groups := groupsOf(column, target)
		recurs := len(groups) >= fewestIDs && t.Len() >= fewestRowsPerID*len(groups)
		if asked || recurs && (idName.MatchString(column.Name) || jagged(groups)) {
			ids = append(ids, idColumn{column.Name, float64(c.data.Rows) / float64(max(len(groups), 1))})
		} else {
			others++
		}
	}
	return ids, others
}

// holdsWholes tells labels and whole numbers from fractions, dates and documents.
func holdsWholes(c dataset.Column) bool {
	if c.Numbers != nil {
		return !slices.ContainsFunc(c.Numbers, func(x float64) bool { return math.Abs(x-math.Trunc(x)) > 0 })
	}
	first := slices.IndexFunc(c.Text, func(cell string) bool { return cell != "" })
	if first < 0 || c.Documents {
		return false
	}
	_, isDate := dates.Parse(c.Text[first])
	return !isDate
}

// group sums the targets of the rows that share a value.
type group struct{ rows, sum, squares float64 }

// groupsOf returns a column's groups in the order of their values. A target of labels is 1 for its first.
func groupsOf(column, target dataset.Column) (groups []group) {
	type value struct {
		number float64
		text   string
	}
	byValue := map[value]group{}
	for i := range max(len(column.Numbers), len(column.Text)) {
		v, y := value{}, 0.0
		if column.Numbers != nil {
			v.number = column.Numbers[i]
		} else {
			v.text = column.Text[i]
		}
		if target.Numbers != nil {
			y = target.Numbers[i]
		} else if target.Text[i] == target.Text[0] {
			y = 1
		}
		if !math.IsNaN(y + v.number) {
			g := byValue[v]
			byValue[v] = group{g.rows + 1, g.sum + y, g.squares + y*y}
		}
	}
	for _, v := range slices.SortedFunc(maps.Keys(byValue), func(a, b value) int { return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.text, b.text)) }) {
		groups = append(groups, byValue[v])
	}
	return groups
}

// jagged reports whether the target's mean jumps from each value to the next, as it does with ids and
// not with amounts. The median keeps a few steps from counting, and each value is set against the
// middle of its neighbours, so that a slope does not.
func jagged(groups []group) bool {
	const medianOfChance = 0.455 // of a normal number's square
	var within, rows float64
	var jumps []float64
	for i, g := range groups {
		within, rows = within+g.squares-g.sum*g.sum/g.rows, rows+g.rows-1
		if i >= 2 {
			a, b := groups[i-2], groups[i-1]
			jump := a.sum/a.rows - 2*b.sum/b.rows + g.sum/g.rows
			jumps = append(jumps, jump*jump/(1/a.rows+4/b.rows+1/g.rows))
		}
	}
	slices.Sort(jumps)
	return jumps[len(jumps)/2] > (1.3+5/math.Sqrt(float64(len(jumps))))*medianOfChance*within/rows
}

// amountsBeside reports whether any other column becomes an input.
func (c *chooser) amountsBeside(t *dataset.Table, ids []idColumn) (bool, error) {
	options := c.Spec.Data.PrepOptions
	options.Columns, options.Ignore = map[string]prep.ColumnOptions{}, slices.Concat(options.Ignore, tables.NotInputs(c.Spec))
	for name, setting := range c.Spec.Data.Columns {
		if setting.Kind != "id" {
			options.Columns[name] = setting
		}
	}
	for _, id := range ids {
		options.Columns[id.name] = prep.ColumnOptions{Kind: "id"}
	}
	var targets []string
	for _, target := range c.data.Targets {
		targets = append(targets, target.Name)
	}
	profile, err := prep.Describe(t, options, targets...)
	c.because("", "Chosen for %d rows, with %d columns of ids.", c.data.Rows, len(ids))
	return profile.Width > len(ids), err
}

func (c *chooser) chooseFactors(ids []idColumn, amounts bool) {
	// Noise alone gives a matrix of ratings singular values of about Σ 1 / √(rows for each id). A penalty
	// is a threshold on them, and this share of it keeps the weak factors that outweigh their noise.
	const share = 0.5
	n, noise, columns := &c.Spec.Network, 0.0, []string{}
	for _, id := range ids {
		noise, columns = noise+2/float64(len(ids))/math.Sqrt(id.rows), append(columns, id.name)
	}
	penalty, top := math.Round(1000*share*noise*float64(len(ids)-1))/1000, []string{"pairs", "biases"}
	n.Visible, n.Layers = "gaussian", []spec.Layer{
		{Name: "factors", Kind: catalog.Embedding, Columns: &columns, Size: 32, Penalty: max(penalty, 0.001)},
		{Name: "biases", Kind: catalog.Embedding, Columns: new(slices.Clone(columns)), Size: 1, Penalty: 0.05},
		{Name: "pairs", Kind: "pairs", Inputs: &[]string{"factors"}},
	}
	c.because("network.layers", "the target depends on pairs of ids, so each id gets a bias and factors that multiply")
	c.because("network.layers.0.penalty", "higher as each id has fewer rows")
	if amounts {
		n.Layers = append(n.Layers, spec.Layer{Inputs: &[]string{"input"}, Size: 32, Units: "rectified"}, spec.Layer{Name: "others", Size: 1, Units: "linear"})
		top = append(top, "others")
	}
	single := len(c.data.Targets) == 1 && (n.Head == string(models.Regressor) || len(c.data.Targets[0].Classes) == 2)
	if single && c.code == 0 {
		n.Layers = append(n.Layers, spec.Layer{Kind: catalog.Sum, Inputs: &top})
		return
	}
	n.Layers = append(n.Layers, spec.Layer{Inputs: &top, Size: cmp.Or(c.code, 16), Units: "linear"})
}

func (c *chooser) chooseFactorsTraining() {
	const mostToRefit = 300_000
	f := &c.Spec.Finetune
	f.Method, f.Batch, f.Rate = "adam", c.batch(), 0.005
	f.Epochs = new(min(max(int(20*math.Sqrt(1e5/float64(c.data.Rows))), 5), 100))
	c.because("finetune.epochs", "fewer as the rows grow")
	c.because("finetune.batch", "about the square root of the rows' number")
	if c.start != nil {
		f.Rate /= 10
		c.because("finetune.rate", "low, so as not to undo what the model has learned")
	}
	if v := c.Spec.Data.Validation; v.None || v == (spec.Validation{}) {
		return
	}
	if c.choosePatience(); c.start == nil && c.data.Rows <= mostToRefit && c.Reasons["data.validation"] != "" {
		f.Refit = "epochs"
		c.because("finetune.refit", "each id has few rows, so the validation rows are trained on in the end")
	}
}
