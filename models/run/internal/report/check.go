package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/strata/strata/dataset"
)

// check finds the parts whose sizes do not agree.
func (s Samples) check() error {
	var problems []error
	same := func(what string, got, want int) {
		if got != want {
			problems = append(problems, fmt.Errorf("%s: %d, but %d are needed", what, got, want))
		}
	}
	optional := func(what string, got, want int) {
		if got > 0 {
			same(what, got, want)
		}
	}
	images := func(what string, m dataset.Matrix, shape Shape) {
		same("values in "+what, len(m.Data), m.Rows*m.Cols)
		if m.Rows > 0 && s.Image.Size() > 0 {
			same("columns of "+what, m.Cols, shape.Size())
		}
	}
	images("Filters", s.Filters, cmp.Or(s.Window, s.Image))
	images("Originals", s.Originals, s.Image)
	images("Reconstructions", s.Reconstructions, s.Image)
	images("Generated", s.Generated, s.Image)
	optional("rows of Reconstructions", s.Reconstructions.Rows, s.Originals.Rows)

	codes := s.Codes
	same("values in Codes", len(codes.Values.Data), codes.Values.Rows*codes.Values.Cols)
	optional("labels of Codes", len(codes.Labels), codes.Values.Rows)
	if i := slices.IndexFunc(codes.Labels, func(l int) bool { return l < -1 || l >= len(codes.Classes) }); i >= 0 {
		problems = append(problems, fmt.Errorf("code %d has the label %d, but there are %d classes", i+1, codes.Labels[i], len(codes.Classes)))
	}
	if codes.Images != nil && s.Image.Size() > 0 {
		rows, cols := codes.Images.Dims()
		same("images of Codes", rows, codes.Values.Rows)
		same("columns of the images of Codes", cols, s.Image.Size())
	}

	same("rows of Confusion", len(s.Confusion.Counts), len(s.Confusion.Classes))
	for _, row := range s.Confusion.Counts {
		same("columns of Confusion", len(row), len(s.Confusion.Classes))
	}
	for _, t := range s.Targets {
		same("predictions of "+t.Name, len(t.Predicted), len(t.Actual))
	}
	optional("truths beside Scores", len(s.Scores.Anomalous), len(s.Scores.Values))
	for _, a := range s.Activity {
		same("maxima in Activity", len(a.Max), len(a.Min))
	}
	return errors.Join(problems...)
}
