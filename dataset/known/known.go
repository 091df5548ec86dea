// Package known supplies the papers' data sets by name.
//
//   - "curves" is 20,000 + 10,000 images of curves, drawn afresh from a fixed seed by
//     the recipe in the supplement to Hinton and Salakhutdinov (2006).
//   - "mnist" is the 60,000 + 10,000 handwritten digits of LeCun, Cortes and Burges,
//     downloaded on first use.
//
// The others are not downloaded. The error for a missing file says where to put it.
//
//   - "olivetti-patches" is 124,200 + 41,400 turned and scaled patches of 25 x 25 pixels,
//     cut from the faces of 30 + 10 people photographed by AT&T Laboratories Cambridge.
//   - "20newsgroups" is 11,314 + 7,532 posts, gathered by Ken Lang and split by date by Jason Rennie.
//   - "reuters-r8" is 5,485 + 2,189 stories on eight topics, which Ana Cardoso-Cachopo
//     took from David Lewis's Reuters-21578.
//   - "rcv1" is the 804,414 stories of Lewis, Yang, Rose and Li (2004), split at random
//     into halves. Each is labelled with the rarest of its topics.
//   - "abalone" is 3,133 + 1,044 shellfish measured by Nash et al., with the target "rings".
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
	"20newsgroups":     newsgroups.documents("20news-bydate.tar.gz:20news-bydate-%s"),
	"abalone":          loadAbalone,
	"curves":           loadCurves,
	"mnist":            mnist.load,
	"olivetti-patches": loadPatches,
	"rcv1":             loadRCV1,
	"reuters-r8":       reuters.documents("r8-%s-all-terms.txt"),
}

// Names returns the names of the data sets, sorted.
func Names() []string { return slices.Sorted(maps.Keys(sets)) }

// Has reports whether a data set has this name.
func Has(name string) bool { return sets[name] != nil }

// Load returns a data set's training and test rows, before any preprocessing:
// the pixels of the curves run from 0 to 1, and those of MNIST from 0 to 255.
// Only the face patches come centred and scaled, by their training rows.
func Load(ctx context.Context, name string, o Options) (train, test *dataset.Table, err error) {
	if !Has(name) {
		return nil, nil, fmt.Errorf("no data set is named %q; there are %s", name, strings.Join(Names(), ", "))
	}
	if train, test, err = sets[name](ctx, o); err != nil {
		return nil, nil, err
	}
	train.Origin, test.Origin = name, name+" (test)"
	return train, test, nil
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
// without loading it. Both are zero for an unknown name, and where preprocessing settles them.
func Shape(name string) (inputs, classes int) {
	shape := map[string][2]int{"curves": {side * side, 0}, "mnist": {28 * 28, 10}, "olivetti-patches": {patchPixels, 0}}[name]
	return shape[0], shape[1]
}
