package run

import (
	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/baseline"
)

// mask marks the entries of a set that stand for a table's empty cells, if it has any.
func (j *Job) mask(set dataset.Set, t *dataset.Table) error {
	missing, err := j.tabular().Missing(t)
	if missing != nil {
		set[dataset.Missing] = missing
	}
	return err
}

// maskLike gives a set a mask if the training set has one, since one graph reads both.
func (j *Job) maskLike(train, set dataset.Set, t *dataset.Table) (err error) {
	if train[dataset.Missing] != nil {
		set[dataset.Missing], err = j.Model.Preprocessing.Missing(t)
	}
	return err
}

// presentError is PCA's squared error without the missing entries, as a model's is.
func presentError(pca *baseline.PCA, rows, missing dataset.Rows) (float64, error) {
	if missing == nil {
		return pca.SquaredError(rows)
	}
	codes, err := pca.Encode(rows)
	if err != nil {
		return 0, err
	}
	decoded, err := pca.Decode(codes)
	row, absent, total := make([]float32, decoded.Cols), make([]float32, decoded.Cols), 0.0
	for i := range decoded.Rows {
		rows.ReadRow(i, row)
		missing.ReadRow(i, absent)
		for k, value := range decoded.Row(i) {
			total += float64((1-absent[k])*(value-row[k])*(value-row[k])) / float64(decoded.Rows)
		}
	}
	return total, err
}
