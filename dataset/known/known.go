// Package known supplies the papers' data sets by name.
//
//   - "curves" is 20,000 + 10,000 images of curves, drawn afresh from a fixed seed by
//     the recipe in the supplement to Hinton and Salakhutdinov (2006).
//   - "mnist" is the 60,000 + 10,000 handwritten digits of LeCun, Cortes and Burges,
//     downloaded on first use.
package known

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/strata/strata/dataset"
)

// Options says where data sets are kept. The zero value works.
type Options struct {
	// Dir holds a folder for each data set. The default is $STRATA_DATA, or else
	// "strata" in the user's cache folder.
	Dir string
	// Notify, if set, hears of each download.
	Notify func(message string)
}

type loader func(context.Context, Options) (train, test *dataset.Table, err error)

var sets = map[string]loader{
	"curves": loadCurves,
	"mnist":  mnist.load,
}

// Names returns the names of the data sets, sorted.
func Names() []string { return slices.Sorted(maps.Keys(sets)) }

// Has reports whether a data set has this name.
func Has(name string) bool { return sets[name] != nil }

// Load returns a data set's training and test rows, before any preprocessing:
// the pixels of the curves run from 0 to 1, and those of MNIST from 0 to 255.
func Load(ctx context.Context, name string, o Options) (train, test *dataset.Table, err error) {
	if !Has(name) {
		return nil, nil, fmt.Errorf("no data set is named %q; there are %s", name, strings.Join(Names(), " and "))
	}
	return sets[name](ctx, o)
}

func (o Options) folder(name string) (string, error) {
	if dir := cmp.Or(o.Dir, os.Getenv("STRATA_DATA")); dir != "" {
		return filepath.Join(dir, name), nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder to keep %s in (%w); name one in STRATA_DATA", name, err)
	}
	return filepath.Join(cache, "strata", name), nil
}

func (o Options) notify(format string, args ...any) {
	if o.Notify != nil {
		o.Notify(fmt.Sprintf(format, args...))
	}
}

// Shape returns the number of values in a row of a data set, and of its classes,
// without loading it. Both are zero for an unknown name.
func Shape(name string) (inputs, classes int) {
	shape := map[string][2]int{"curves": {side * side, 0}, "mnist": {28 * 28, 10}}[name]
	return shape[0], shape[1]
}
