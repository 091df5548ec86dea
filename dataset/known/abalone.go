package known

import (
	"context"
	"fmt"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/files"
)

// The split is the one that the data set's description gives.
const allAbalone, trainAbalone = 4177, 3133

var abalone = local{"abalone", "the UCI Machine Learning Repository"}

func loadAbalone(ctx context.Context, o Options) (train, test *dataset.Table, err error) {
	t, err := abalone.read(ctx, o, "abalone.data", files.Options{Format: "csv", Header: new(false)})
	if err != nil {
		return nil, nil, err
	}
	names := []string{"sex", "length", "diameter", "height", "whole_weight", "shucked_weight", "viscera_weight", "shell_weight", "rings"}
	if t.Len() != allAbalone || len(t.Columns) != len(names) {
		return nil, nil, fmt.Errorf("%s has %d rows of %d columns, but Abalone has %d of %d; get it again from %s",
			t.Origin, t.Len(), len(t.Columns), allAbalone, len(names), abalone.from)
	}
	for j, name := range names {
		t.Columns[j].Name = name
	}
	t.Target, t.NoHeader = "rings", false
	train, test = cut(t, trainAbalone)
	return train, test, nil
}
