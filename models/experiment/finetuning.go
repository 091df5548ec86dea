package experiment

import (
	"context"
	"fmt"

	"github.com/strata/strata/internal/figure"
)

// racingCurves keeps conjugate gradients when reduced, since S1 and S2 are about their progress.
func racingCurves() variant {
	v := deepCurves
	v.quick = []string{"data.rows=3000", "pretrain.epochs=30", "finetune.epochs=12"}
	return v
}

func sixCodes(hidden ...int) string {
	text := "network.layers=["
	for _, size := range hidden {
		text += fmt.Sprintf("{size: %d}, ", size)
	}
	return text + "{size: 6, units: linear, pretrain: {rate: 0.001}}]"
}

// starts is figure S1.
func starts(ctx context.Context, l *lab) error {
	deep := racingCurves()
	shallow := deep.with("curves-532", sixCodes(532))
	if _, err := l.race(ctx, "deep", entrant{deep, "1.44"}, entrant{deep.unpretrained(), "no progress"}); err != nil {
		return err
	}
	n, err := l.race(ctx, "shallow", entrant{shallow, "learns much faster"}, entrant{shallow.unpretrained(), "learns"})
	if err != nil {
		return err
	}
	name, pca, err := l.fitRival(ctx, n, rival{components: 6})
	l.note("%s has an error of %.2f on the same images.", name, pca.SquaredError)
	return err
}

// depths is figure S2.
func depths(ctx context.Context, l *lab) error {
	deep, shallow := racingCurves().with("curves-100-50-25", sixCodes(100, 50, 25)), racingCurves().with("curves-108", sixCodes(108))
	_, err := l.race(ctx, "deep and shallow", entrant{deep, "slightly better"}, entrant{shallow, "slightly worse"})
	return err
}

// race follows the test error of autoencoders through fine-tuning, and returns the last of them.
func (l *lab) race(ctx context.Context, name string, entrants ...entrant) (n *network, err error) {
	table := Table{Title: "Squared error of a test image, " + name, Head: []string{"Network", "Parameters", "Ours", "Published"}}
	chart := figure.Lines{XLabel: "epoch of fine-tuning", YLabel: "squared error of a test image"}
	for _, e := range entrants {
		if n, err = l.train(ctx, e.variant); err != nil {
			return nil, err
		}
		label := n.sizes() + ", pretrained"
		if e.random {
			label = n.sizes() + ", random start"
		}
		series, err := n.history(label, "finetune", "squared_error")
		if err != nil {
			return nil, err
		}
		chart.Series = append(chart.Series, series)
		table.Rows = append(table.Rows, []string{label, fmt.Sprint(n.summary.Parameters), metric(n.summary.Test, "squared_error"), e.published})
	}
	l.table(table)
	return n, l.draw(slug(name), "The test error during fine-tuning, "+name+".", chart)
}
