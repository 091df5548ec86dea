package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/models/baseline"
)

const deepest = 1023

func documents(source string) variant {
	return variant{name: source, preset: "documents", set: []string{"data.source=" + source}, quick: quickAdam(2000, 20, 20, 0.002)}
}

func reuters(ctx context.Context, l *lab) error {
	l.note("Reuters R8 stands in for the paper's RCV1, which has about 70 times as many training stories.")
	return l.againstLSA(ctx, documents("reuters-r8"))
}

func rcv1(ctx context.Context, l *lab) error {
	l.note("A story's class is the rarest of its topics. The paper does not say which it takes.")
	return l.againstLSA(ctx, documents("rcv1"))
}

func (l *lab) againstLSA(ctx context.Context, v variant) error {
	long, err := l.retrieval(ctx, v)
	if err != nil {
		return err
	}
	if err := long.addLSA(ctx, 50, long.codeSize()); err != nil {
		return err
	}
	if err := long.report("10 codes retrieve as well as 50 of LSA"); err != nil {
		return err
	}
	short, err := l.retrieval(ctx, v.with(v.name+"-2", "network.layers.3.size=2"))
	if err != nil {
		return err
	}
	if err := short.addLSA(ctx, short.codeSize()); err != nil {
		return err
	}
	return errors.Join(short.report("for 2 codes, only the maps"), short.drawMaps(ctx))
}

// newsgroups is figure S5.
func newsgroups(ctx context.Context, l *lab) error {
	l.note("As in the supplement, a chart shows LLE with the K that does best on the test documents, which favours it.")
	v, components := documents("20newsgroups"), 0
	for _, e := range []entrant{
		{v, "with 10 codes, LLE (K = 25) is very like LSA, and much worse than the autoencoder"},
		{v.with(v.name+"-2", "network.layers.3.size=2"), "with 2 codes, LLE (K = 10) is better than LSA, and worse than the autoencoder"},
	} {
		r, err := l.retrieval(ctx, e.variant)
		if err != nil {
			return err
		}
		if err := r.addLSA(ctx, r.codeSize()); err != nil {
			return err
		}
		components = max(components, r.codeSize())
		if err := r.addLLE(ctx, components); err != nil {
			return err
		}
		if err := r.report(e.published); err != nil {
			return err
		}
	}
	return nil
}

// retrieval compares an autoencoder's codes with others, by how well test
// documents find training documents of their own class.
type retrieval struct {
	*network
	lab    *lab
	labels labels
	depths []int
	// methods starts with the autoencoder.
	methods []method
}

type method struct {
	name      string
	precision []float64
	undrawn   bool
}

func (l *lab) retrieval(ctx context.Context, v variant) (r *retrieval, err error) {
	r = &retrieval{lab: l}
	if r.network, err = l.train(ctx, v); err != nil {
		return nil, err
	}
	if r.labels, err = r.network.labels(); err != nil {
		return nil, err
	}
	for depth := 1; depth <= min(deepest, len(r.labels.train)); depth = 2*depth + 1 {
		r.depths = append(r.depths, depth)
	}
	precision, err := r.measure(ctx, r.model.Encode)
	r.methods = []method{{name: fmt.Sprint("Autoencoder-", r.codeSize()), precision: precision}}
	return r, err
}

func (r *retrieval) measure(ctx context.Context, encode encoder) ([]float64, error) {
	corpus, err := encode(r.train)
	if err != nil {
		return nil, err
	}
	queries, err := encode(r.test)
	if err != nil {
		return nil, err
	}
	return r.precision(ctx, corpus, queries)
}

func (r *retrieval) precision(ctx context.Context, corpus, queries dataset.Rows) ([]float64, error) {
	return baseline.RetrievalPrecision(ctx, corpus, r.labels.train, queries, r.labels.test, r.depths)
}

func (r *retrieval) addLSA(ctx context.Context, sizes ...int) error {
	for _, components := range sizes {
		name := fmt.Sprint("LSA-", components)
		precision, err := remember(r.lab, r.network, name, func() ([]float64, error) {
			lsa, err := baseline.FitLSA(ctx, r.train, components)
			if err != nil {
				return nil, err
			}
			return r.measure(ctx, lsa.Encode)
		})
		if err != nil {
			return err
		}
		r.methods = append(r.methods, method{name: name, precision: precision})
	}
	return nil
}

// embedding is the codes that LLE gives, or why it gives none.
type embedding struct {
	Train, Test  dataset.Matrix
	Disconnected string
}

// addLLE tries each K. A fit with more components than the autoencoder has also serves for fewer.
func (r *retrieval) addLLE(ctx context.Context, components int) error {
	neighbours := []int{5, 10, 15, 20, 25, 30}
	if r.lab.Quick {
		neighbours = []int{10, 25}
	}
	var tried []method
	for _, k := range neighbours {
		e, err := remember(r.lab, r.network, fmt.Sprintf("LLE-%d with %d neighbours", components, k), func() (embedding, error) {
			lle, err := baseline.FitLLE(ctx, r.train, components, k)
			if errors.Is(err, baseline.ErrDisconnected) {
				return embedding{Disconnected: strings.TrimSuffix(err.Error(), "; use more neighbours")}, nil
			} else if err != nil {
				return embedding{}, err
			}
			test, err := lle.Encode(ctx, r.test)
			return embedding{Train: lle.Codes, Test: test}, err
		})
		if err != nil {
			return err
		}
		m := method{name: fmt.Sprintf("LLE-%d, K = %d", r.codeSize(), k), undrawn: true}
		if e.Disconnected != "" {
			r.lab.note("%s is left out, as %s.", m.name, e.Disconnected)
			continue
		}
		if m.precision, err = r.precision(ctx, firstColumns(e.Train, r.codeSize()), firstColumns(e.Test, r.codeSize())); err != nil {
			return err
		}
		tried = append(tried, m)
	}
	best := 0
	for i, m := range tried {
		if floats.Sum(m.precision) > floats.Sum(tried[best].precision) {
			best = i
		}
	}
	if len(tried) > 0 {
		tried[best].undrawn = false
	}
	r.methods = append(r.methods, tried...)
	return nil
}

func firstColumns(m dataset.Matrix, n int) dataset.Matrix {
	narrow := dataset.NewMatrix(m.Rows, n)
	for i := range m.Rows {
		copy(narrow.Row(i), m.Row(i))
	}
	return narrow
}

func (r *retrieval) report(published string) error {
	table := Table{Title: fmt.Sprintf("Precision by the number of documents retrieved, with %d codes", r.codeSize()), Head: []string{"Method"}}
	chart := figure.Lines{XLabel: "documents retrieved", YLabel: "share with the query's class", LogX: true, LinearY: true}
	var x []float64
	for _, depth := range r.depths {
		table.Head, x = append(table.Head, fmt.Sprint(depth)), append(x, float64(depth))
	}
	table.Head = append(table.Head, "Autoencoder ahead at")
	for i, m := range r.methods {
		row, ahead := []string{m.name}, 0
		for d, precision := range m.precision {
			if row = append(row, fmt.Sprintf("%.3f", precision)); r.methods[0].precision[d] > precision {
				ahead++
			}
		}
		verdict := fmt.Sprintf("%d of %d", ahead, len(r.depths))
		if i == 0 {
			verdict = absent
		}
		if table.Rows = append(table.Rows, slices.Concat(row, []string{verdict})); !m.undrawn {
			chart.Series = append(chart.Series, figure.Series{Name: m.name, X: x, Y: m.precision})
		}
	}
	r.lab.table(table)
	r.lab.note("Published: %s.", published)
	return r.lab.draw(fmt.Sprint("retrieval-", r.codeSize()), fmt.Sprintf("Retrieval with %d codes, averaged over %d queries.", r.codeSize(), len(r.labels.test)), chart)
}

func (r *retrieval) drawMaps(ctx context.Context) error {
	lsa, err := baseline.FitLSA(ctx, r.train, 2)
	if err != nil {
		return err
	}
	draw := func(name string, encode encoder) error {
		points, _, err := scatter(name, r.test, r.labels.test, r.labels.classes, encode)
		if err != nil {
			return err
		}
		return r.lab.draw("map-"+slug(name), fmt.Sprintf("The codes of %d test documents by %s.", len(points.X), name), points)
	}
	return errors.Join(draw(r.methods[0].name, r.model.Encode), draw("LSA-2", lsa.Encode))
}
