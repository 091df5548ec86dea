package experiment

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/models/baseline"
)

// A map shows as many rows as figures S3 and S4 do, and as many classes as can be told apart.
const mappedPerClass, mappedClasses = 500, 20

const onlyDrawn = "only a picture"

type encoder func(dataset.Rows) (dataset.Matrix, error)

// principalMap is figure S3.
func principalMap(ctx context.Context, l *lab) error {
	n, err := l.prepare(ctx, deepDigits)
	if err != nil {
		return err
	}
	pca, err := baseline.FitPCA(ctx, n.train, 2)
	if err != nil {
		return err
	}
	squared, err := pca.SquaredError(n.test)
	if err != nil {
		return err
	}
	return l.mapImages(n, []string{"PCA-2", fmt.Sprintf("%.2f", squared), onlyDrawn}, pca.Encode)
}

// autoencoderMap is figure S4.
func autoencoderMap(ctx context.Context, l *lab) error {
	n, err := l.train(ctx, deepDigits.with("mnist-2", "network.layers.3.size=2"))
	if err != nil {
		return err
	}
	return l.mapImages(n, n.errorRow(onlyDrawn), n.model.Encode)
}

func (l *lab) mapImages(n *network, errorRow []string, encode encoder) error {
	l.table(errorTable("", errorRow))
	shape, err := n.image()
	if err != nil {
		return err
	}
	labels, err := n.labels()
	if err != nil {
		return err
	}
	points, images, err := scatter(errorRow[0], n.train, labels.train, labels.classes, encode)
	if err != nil {
		return err
	}
	if err := l.draw("codes", fmt.Sprintf("The codes of %d training images.", len(points.X)), points); err != nil {
		return err
	}
	return l.draw("images", "The same images, each shown unless it overlaps an earlier one.", figure.ImageMap{Scatter: points, Shape: shape, Images: images})
}

// shuffled returns the numbers below n in a fixed random order.
func shuffled(n int) []int { return rand.New(rand.NewPCG(1, 1)).Perm(n) }

// scatter places some rows of each class, in random order, by their first two codes.
func scatter(title string, rows dataset.Rows, labels []int, classes []string, encode encoder) (figure.Scatter, dataset.Rows, error) {
	s := figure.Scatter{Title: title, XLabel: "code 1", YLabel: "code 2", Classes: classes[:min(len(classes), mappedClasses)]}
	var chosen []int
	taken := make([]int, len(classes))
	for _, i := range shuffled(len(labels)) {
		if taken[labels[i]]++; labels[i] < mappedClasses && taken[labels[i]] <= mappedPerClass {
			chosen, s.Labels = append(chosen, i), append(s.Labels, labels[i])
		}
	}
	rows = dataset.Select(rows, chosen)
	codes, err := encode(rows)
	if err != nil {
		return s, nil, err
	}
	if codes.Cols < 2 {
		return s, nil, fmt.Errorf("a map needs two code units, but %s has %d", title, codes.Cols)
	}
	for i := range codes.Rows {
		s.X, s.Y = append(s.X, float64(codes.Row(i)[0])), append(s.Y, float64(codes.Row(i)[1]))
	}
	return s, rows, nil
}
