package known

import (
	"context"
	"fmt"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/files"
)

var (
	newsgroups = local{"20newsgroups", "Jason Rennie's 20 Newsgroups page"}
	reuters    = local{"reuters-r8", "Ana Cardoso-Cachopo's data sets for single-label text categorization"}
)

// documents loads labelled texts from an address in which %s is train or test.
func (l local) documents(address string) loader {
	return func(ctx context.Context, o Options) (train, test *dataset.Table, err error) {
		how := files.Options{Format: "text", Labelled: new(true)}
		if train, err = l.read(ctx, o, fmt.Sprintf(address, "train"), how); err == nil {
			test, err = l.read(ctx, o, fmt.Sprintf(address, "test"), how)
		}
		return train, test, err
	}
}
