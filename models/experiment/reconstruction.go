package experiment

import (
	"context"
	"fmt"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/models/baseline"
)

const shownImages = 10

// quickAdam gets further in a minute than conjugate gradients do.
func quickAdam(rows, pretraining, fineTuning int, rate float64) []string {
	return []string{
		fmt.Sprint("data.rows=", rows), fmt.Sprint("pretrain.epochs=", pretraining),
		"finetune.method=adam", "finetune.batch=100", fmt.Sprint("finetune.rate=", rate), fmt.Sprint("finetune.epochs=", fineTuning),
	}
}

var (
	deepCurves = variant{name: "curves", preset: "curves", quick: quickAdam(5000, 15, 40, 0.003), watched: true}
	deepDigits = variant{name: "mnist", preset: "mnist", quick: quickAdam(5000, 10, 15, 0.002)}
)

func curves(ctx context.Context, l *lab) error {
	l.note("The original images are not to be had. Ours are drawn by the same recipe, with the kind of spline and the ink set by the published errors of PCA and logistic PCA.")
	return l.reconstruct(ctx, entrant{deepCurves, "1.44"},
		rival{6, true, "7.64"}, rival{18, true, "2.45"}, rival{6, false, absent}, rival{18, false, "5.90"})
}

// digits trains the narrower network last, so that the main table need not wait hours for it.
func digits(ctx context.Context, l *lab) error {
	if err := l.reconstruct(ctx, entrant{deepDigits, "3.00"}, rival{30, true, "8.01"}, rival{30, false, "13.87"}); err != nil {
		return err
	}
	n, err := l.train(ctx, deepDigits.with("mnist-500", "network.layers.0.size=500"))
	if err != nil {
		return err
	}
	l.table(errorTable(" with a narrower first layer", n.errorRow("very little change")))
	return nil
}

func faces(ctx context.Context, l *lab) error {
	l.note("The patches follow the supplement, which leaves the steps and the interpolation open. Compare the two errors with each other, not with the published ones.")
	l.note("The supplement's recipe overfits the 30 training people. The preset faces-best trains the same network with weight decay and input noise.")
	v := variant{name: "faces", preset: "faces", quick: quickAdam(4000, 5, 8, 0.001)}
	// So few updates cannot wear the recipe's large first weights down.
	v.quick = append(v.quick, "network.layers.0.pretrain.epochs=10", "pretrain.rate=0.02",
		"network.layers.0.init_scale=0.01", "network.layers.1.init_scale=0.02", "network.layers.2.init_scale=0.03")
	return l.reconstruct(ctx, entrant{v, "126"}, rival{30, false, "135"})
}

// entrant is a network with its published figure.
type entrant struct {
	variant
	published string
}

// rival is PCA or logistic PCA, with its published figure.
type rival struct {
	components int
	logistic   bool
	published  string
}

// reconstruction is how a method does on the test rows, and what it makes of the shown ones.
type reconstruction struct {
	SquaredError float64
	Shown        dataset.Matrix
}

func errorTable(qualifier string, rows ...[]string) Table {
	return Table{"Squared error of a test image" + qualifier, []string{"Method", "Ours", "Published"}, rows}
}

func (n *network) errorRow(published string) []string {
	return []string{"Autoencoder " + n.sizes(), metric(n.summary.Test, "squared_error"), published}
}

// reconstruct compares an autoencoder with PCA by their errors and by their pictures.
func (l *lab) reconstruct(ctx context.Context, e entrant, rivals ...rival) error {
	n, err := l.train(ctx, e.variant)
	if err != nil {
		return err
	}
	shown, err := n.model.Reconstruct(n.shown())
	if err != nil {
		return err
	}
	row := n.errorRow(e.published)
	rows, pictures, names := [][]string{row}, []dataset.Matrix{shown}, []string{row[0]}
	for _, r := range rivals {
		name, found, err := l.fitRival(ctx, n, r)
		if err != nil {
			return err
		}
		rows = append(rows, []string{name, fmt.Sprintf("%.2f", found.SquaredError), r.published})
		pictures, names = append(pictures, found.Shown), append(names, name)
	}
	l.table(errorTable("", rows...))
	shape, err := n.image()
	if err != nil {
		return err
	}
	return l.draw("reconstructions", "From the top: test images, "+strings.Join(names, ", ")+".", sheet(shape, n.shown(), pictures))
}

// shown returns some test rows, always the same ones.
func (n *network) shown() dataset.Matrix {
	rows, _ := n.test.Dims()
	return dataset.Dense(dataset.Select(n.test, shuffled(rows)[:min(shownImages, rows)]))
}

type codec interface {
	Encode(dataset.Rows) (dataset.Matrix, error)
	Decode(dataset.Rows) (dataset.Matrix, error)
	SquaredError(dataset.Rows) (float64, error)
}

func (l *lab) fitRival(ctx context.Context, n *network, r rival) (name string, found reconstruction, err error) {
	name, passes := fmt.Sprint("PCA-", r.components), 500
	if l.Quick {
		passes = 60
	}
	key := name
	if r.logistic {
		name, key = "Logistic "+name, fmt.Sprintf("logistic %s in %d passes", name, passes)
	}
	found, err = remember(l, n, key, func() (found reconstruction, err error) {
		var c codec
		if r.logistic {
			c, err = baseline.FitLogisticPCA(ctx, n.train, r.components, baseline.LogisticPCAOptions{Passes: passes})
		} else {
			c, err = baseline.FitPCA(ctx, n.train, r.components)
		}
		if err != nil {
			return found, err
		}
		codes, err := c.Encode(n.shown())
		if err != nil {
			return found, err
		}
		if found.Shown, err = c.Decode(codes); err != nil {
			return found, err
		}
		found.SquaredError, err = c.SquaredError(n.test)
		return found, err
	})
	return name, found, err
}

// sheet puts rows of reconstructions under the originals, on their scale.
func sheet(shape figure.Shape, originals dataset.Matrix, reconstructions []dataset.Matrix) figure.Sheet {
	s := figure.Sheet{Shape: shape, Columns: originals.Rows}
	black, white := figure.Levels(originals.Data)
	for _, images := range append([]dataset.Matrix{originals}, reconstructions...) {
		for i := range images.Rows {
			s.Tiles = append(s.Tiles, figure.Tile{Values: images.Row(i), Black: black, White: white})
		}
	}
	return s
}
