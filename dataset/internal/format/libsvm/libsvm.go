// Package libsvm reads the sparse text of LIBSVM and SVMlight: on each line a
// label, then index:value for each feature that is not zero.
package libsvm

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/cells"
	"github.com/strata/strata/dataset/internal/number"
	"github.com/strata/strata/dataset/internal/wording"
)

const (
	queryColumn = "qid"
	// zeroBasedRemark is in the comment that scikit-learn writes above the rows.
	zeroBasedRemark = "# Column indices are zero-based"
)

var errLimit = fmt.Errorf("is past the limit of %d features", format.MaxBlockWidth)

type feature struct {
	index int
	value float32
}

// example is one line.
type example struct {
	label, query string
	features     []feature
	weighted     bool
}

func (e *example) blank() bool { return e.label == "" && len(e.features) == 0 }

func (e *example) parse(line string) error {
	*e = example{features: e.features[:0]}
	line, _, _ = strings.Cut(line, "#")
	for field := range strings.FieldsSeq(line) {
		key, text, paired := strings.Cut(field, ":")
		switch {
		case !paired && e.blank():
			e.label = field
			continue
		case paired && key == queryColumn:
			e.query = text
			continue
		case paired && (key == "cost" || key == "sid"): // SVMlight's weight and slack
			e.weighted = true
			continue
		}
		index, err := strconv.Atoi(key)
		value, ok := number.Strict(text)
		switch {
		case err != nil || index < 0 || !ok:
			return fmt.Errorf("%s is not a feature such as 3:0.5", wording.Excerpt(field))
		case index > format.MaxBlockWidth:
			return fmt.Errorf("the feature %d %w", index, errLimit)
		case math.Abs(value) > math.MaxFloat32:
			return fmt.Errorf("the value in %s is beyond the range of float32", wording.Excerpt(field))
		}
		e.features = append(e.features, feature{index, float32(value)})
	}
	slices.SortFunc(e.features, func(a, b feature) int { return cmp.Compare(a.index, b.index) })
	for k := 1; k < len(e.features); k++ {
		if e.features[k].index == e.features[k-1].index {
			return fmt.Errorf("the feature %d stands twice", e.features[k].index)
		}
	}
	return nil
}

// Matches reports whether the first line and most others are LIBSVM's. A column
// of times such as 12:30 is not.
func Matches(sample []format.Line) bool {
	var e example
	good, bad, marked := 0, 0, false
	for _, line := range sample[:min(len(sample), 50)] {
		err := e.parse(line.Text)
		first, _, _ := strings.Cut(e.label, ",")
		_, numeric := number.Strict(first)
		switch {
		case err == nil && e.blank():
		case err == nil && len(e.features) > 0 && (numeric || e.label == "" || len(e.features) > 2):
			good, marked = good+1, marked || e.label != "" || len(e.features) > 1
		case err == nil && numeric && first == e.label:
		case errors.Is(err, errLimit) && numeric, err != nil && numeric && strings.Count(line.Text, ":") > 2 && !strings.Contains(line.Text, ","):
			// A damaged line is reported when it is read in earnest.
			good, marked = good+1, marked || len(e.features) > 1 || errors.Is(err, errLimit)
		case good == 0:
			return false
		default:
			bad++
		}
	}
	return marked && good >= bad
}

type reader struct {
	request *format.Request
	lines   *format.Lines
	example example
	// base is the first feature's index.
	base, width       int
	labelled, queried bool
}

// Open reads a LIBSVM file. Unless a model sets the width, that takes a pass over the file.
func Open(request *format.Request, lines *format.Lines) (format.Source, error) {
	r := &reader{request: request, lines: lines, width: request.Expect.BlockWidth}
	lowest, highest := 1, 0
	survey := func(line format.Line) error {
		e := &r.example
		if err := e.parse(line.Text); err != nil {
			return err
		}
		r.labelled, r.queried = r.labelled || e.label != "", r.queried || e.query != ""
		if e.weighted {
			request.Note("left out the rows' cost: and sid: fields")
		}
		if strings.HasPrefix(line.Text, zeroBasedRemark) {
			lowest = 0
		}
		if n := len(e.features); n > 0 {
			lowest, highest = min(lowest, e.features[0].index), max(highest, e.features[n-1].index)
		}
		return nil
	}
	sample, err := lines.Sample()
	for _, line := range sample {
		_ = survey(line) // A damaged line is reported when it is read in earnest.
	}
	if err == nil && r.width == 0 {
		err = lines.Preview(survey)
	}
	if err != nil {
		return nil, err
	}
	zeroBased := r.width > 0 && request.Expect.ZeroBased || r.width == 0 && lowest == 0
	if request.ZeroBased != nil {
		zeroBased = *request.ZeroBased
	}
	if !zeroBased {
		r.base = 1
	}
	if r.width == 0 {
		r.width = max(highest+1-r.base, 1)
	}
	return r.next, format.CheckBlockWidth(r.width)
}

func (r *reader) next(rows int) (*dataset.Table, error) {
	values := dataset.Sparse{Cols: r.width, Start: []int{0}}
	var labels, queries cells.Column
	lines, err := r.lines.Take(rows, func(line format.Line) (bool, error) {
		if err := r.example.parse(line.Text); err != nil || r.example.blank() {
			return false, err
		}
		labels.Add(r.example.label, false)
		queries.Add(r.example.query, false)
		return true, r.addFeatures(&values)
	})
	t := &dataset.Table{Lines: lines, Block: &dataset.Block{Values: values}, ZeroBased: r.base == 0}
	if r.labelled {
		t.Columns, t.Target = append(t.Columns, labels.Take(format.LabelColumn)), format.LabelColumn
	}
	if r.queried {
		t.Columns = append(t.Columns, queries.Take(queryColumn))
	}
	return t, err
}

func (r *reader) addFeatures(to *dataset.Sparse) error {
	for _, f := range r.example.features {
		switch column := f.index - r.base; {
		case column < 0:
			return errors.New("there is a feature 0, but features were to count from 1; if they count from 0, use -set data.zero_based=true")
		case column >= r.width:
			r.request.Note("left out features beyond the %d that the model was trained on", r.width)
		case f.value != 0:
			to.Columns, to.Values = append(to.Columns, int32(column)), append(to.Values, f.value)
		}
	}
	to.Start = append(to.Start, len(to.Values))
	return nil
}
