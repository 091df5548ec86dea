package tabular

import (
	"fmt"
	"slices"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
)

// isStack tells a stack of layers under a head from any other network.
func (m Model) isStack() bool { return m.Model.Head() != "" }

// apply returns an output of the network for each row of a table.
func (m Model) apply(output string, t *dataset.Table) (dataset.Matrix, error) {
	set, err := m.fieldsFor(output, t)
	if err != nil {
		return dataset.Matrix{}, err
	}
	return m.Model.Apply(output, set)
}

// fieldsFor returns the fields that an output depends on.
func (m Model) fieldsFor(output string, t *dataset.Table) (dataset.Set, error) {
	if m.isStack() {
		return m.fields([]string{dataset.Input}, t)
	}
	network := m.Model.Network()
	if outputs := m.Model.Outputs(); !slices.Contains(outputs, output) {
		return nil, fmt.Errorf("the network %q has no output %q; its outputs are %q", network.Name, output, outputs)
	}
	names, err := m.Model.Fields(output)
	if err != nil {
		return nil, err
	}
	return m.fields(names, t)
}

// fields takes the named fields from a table, by the rules in the package's comment.
func (m Model) fields(names []string, t *dataset.Table) (set dataset.Set, err error) {
	if t, err = m.windowed(t); err != nil {
		return nil, err
	}
	set, widths, p := dataset.Set{}, m.Model.Network().Widths, m.Model.Preprocessing
	for _, name := range names {
		columns := columnsOf(t, name, widths[name])
		switch {
		case name == m.mainField(names) && (p != nil || m.isStack()):
			set[name], err = m.Inputs(t)
		case name == dataset.Target && p != nil && p.TargetKind() != prep.NoTarget:
			set[name], err = p.Targets(t)
		case name == dataset.Missing && p != nil:
			set[name], err = p.Missing(t)
		case columns != nil:
			set[name], err = numbers(&dataset.Table{Origin: t.Origin, Columns: columns})
		case name == m.mainField(names):
			set[name], err = numbers(unclaimed(t, widths))
		case name == dataset.Target && labelsOf(t) != nil:
			set[name], err = labelTargets(t, widths[name])
		case name == dataset.Missing:
			set[name] = dataset.NewMatrix(t.Len(), widths[name])
		case name == dataset.Weight:
			set[name] = dataset.Matrix{Rows: t.Len(), Cols: 1, Data: slices.Repeat([]float32{1}, t.Len())}
		case widths[name] == 1:
			err = fmt.Errorf("%s: the network reads the field %q, which needs a column of that name", t.Origin, name)
		default:
			err = fmt.Errorf("%s: the network reads the field %q, which needs the columns %[2]s_1 to %[2]s_%d", t.Origin, name, widths[name])
		}
		if err != nil {
			return nil, err
		}
	}
	return set, nil
}

// mainField returns the one among some fields that stands for a table's rows, or "".
func (m Model) mainField(names []string) string {
	if _, ok := m.Model.Network().Widths[dataset.Input]; ok {
		return dataset.Input
	}
	own := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return name == dataset.Target || name == dataset.Weight || name == dataset.Missing
	})
	if len(own) != 1 {
		return ""
	}
	return own[0]
}

// columnsOf returns the columns that bear a field's name, or nil unless all are there.
func columnsOf(t *dataset.Table, field string, width int) (columns []dataset.Column) {
	for _, names := range [][]string{{field}, numbered(field+"_", min(width, len(t.Columns)))} {
		columns = nil
		for _, name := range names {
			if i := slices.IndexFunc(t.Columns, func(c dataset.Column) bool { return c.Name == name }); i >= 0 {
				columns = append(columns, t.Columns[i])
			}
		}
		if len(columns) == width {
			return columns
		}
	}
	return nil
}

// unclaimed returns a table without the columns that belong to a field.
func unclaimed(t *dataset.Table, widths map[string]int) *dataset.Table {
	rest, taken := *t, map[string]bool{}
	for field, width := range widths {
		for _, column := range columnsOf(t, field, width) {
			taken[column.Name] = true
		}
	}
	if labels := labelsOf(t); labels != nil && widths[dataset.Target] > 0 {
		taken[labels.Name] = true
	}
	rest.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c dataset.Column) bool { return taken[c.Name] })
	return &rest
}

// labelsOf returns the column "target", or else the one that the file marks as its label, or nil.
func labelsOf(t *dataset.Table) *dataset.Column {
	for _, name := range []string{dataset.Target, t.Target} {
		if columns := columnsOf(t, name, 1); name != "" && columns != nil {
			return &columns[0]
		}
	}
	return nil
}

// labelTargets reads the labels as a number, or for a wider target as classes that count from 0.
func labelTargets(t *dataset.Table, width int) (dataset.Rows, error) {
	labels := labelsOf(t)
	rows, err := numbers(&dataset.Table{Origin: t.Origin, Columns: []dataset.Column{*labels}})
	if err != nil || width == 1 {
		return rows, err
	}
	targets := dataset.NewMatrix(t.Len(), width)
	for i, label := range labels.Numbers {
		if label < 0 || label >= float64(width) || label != float64(int(label)) {
			return nil, fmt.Errorf("%s: column %q holds %g; expected a class from 0 to %d", t.Origin, labels.Name, label, width-1)
		}
		targets.Row(i)[int(label)] = 1
	}
	return targets, nil
}
