package serve

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/internal/apply"
	"github.com/strata/strata/models/tabular"
)

// sample stands in a way's place. Its flag n is checked against the limit of rows.
var sample = apply.Way{Name: "sample", Summary: "Draw new rows", Define: func(f *flag.FlagSet) apply.Func {
	n, sampler := f.Int("n", 100, "draw `N` rows; 100 by default"), apply.DefineSampler(f)
	f.BoolVar(&sampler.Means, "means", false, "give the visible units' means in place of their states")
	return func(ctx context.Context, m tabular.Model, _ *dataset.Table) (*dataset.Table, error) {
		if *n < 1 || sampler.Steps < 1 {
			return nil, fmt.Errorf("n is %d and steps %d; expected 1 or more", *n, sampler.Steps)
		} else if m.Model.IsVariational() && apply.Given(f, "steps") {
			return nil, errors.New("steps is for Gibbs sampling, but a variational autoencoder decodes codes from its prior")
		}
		return m.Sample(ctx, *n, *sampler)
	}
}}

var routes = append(slices.Clone(apply.All), sample)

// define returns a route's parameters, its work, and the columns to keep.
func define(way apply.Way) (flags *flag.FlagSet, do apply.Func, keep *apply.Columns) {
	if flags, keep = flag.NewFlagSet(way.Name, flag.ContinueOnError), new(apply.Columns); way.Name != sample.Name {
		keep = apply.DefineKeep(flags)
	}
	return flags, way.Define(flags), keep
}

func setFlags(flags *flag.FlagSet, rawQuery string) error {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return err
	}
	for name, values := range query {
		f := flags.Lookup(name)
		if f == nil {
			var names []string
			flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
			return fmt.Errorf("/%s has no parameter %q, only %q", flags.Name(), name, names)
		}
		for _, value := range values {
			if value == "" && apply.IsSwitch(f) {
				value = "true"
			}
			if err := flags.Set(name, value); err != nil {
				return fmt.Errorf("the parameter %s cannot be %q", name, value)
			}
		}
	}
	return nil
}

func (h *Handler) answer(w http.ResponseWriter, r *http.Request, way apply.Way) error {
	model, connection := h.present.Load(), http.NewResponseController(w)
	deadline := time.Now().Add(h.options.Timeout)
	_ = connection.SetReadDeadline(deadline) // a recorder has none
	_ = connection.SetWriteDeadline(deadline.Add(h.options.Timeout))
	ctx, cancel := context.WithDeadline(r.Context(), deadline)
	defer cancel()

	flags, do, keep := define(way)
	if err := setFlags(flags, r.URL.RawQuery); err != nil {
		return err
	}
	share := &share{Handler: h}
	defer share.release()
	body, err := share.read(w, r)
	if err != nil {
		return err
	}
	j := &job{ctx: ctx, do: do, model: model.Model}
	if way.Name == sample.Name {
		if n, _ := strconv.Atoi(flags.Lookup("n").Value.String()); n > h.options.MaxRows {
			return h.tooManyRows()
		}
	} else if err := h.lanes.parse(ctx, len(body), func() error { return h.parse(j, body, r, model, way) }); err != nil {
		return err
	} else if j.rows == nil {
		return writeRows(w, answerType(r, body), nil)
	}
	// Gibbs chains are seeded by a row's place.
	shared := model.rowwise && way.Name != sample.Name && way.Name != apply.Impute.Name && !apply.Given(flags, "free-energy")
	if err := h.lanes.run(j, shared, way.Name+"?"+r.URL.RawQuery, &h.metrics); err != nil {
		return err
	}
	if j.err != nil {
		return j.err
	} else if err := tabular.Keep(j.result, j.rows, *keep...); err != nil {
		return err
	}
	for _, warning := range j.warnings[:min(len(j.warnings), mostWarnings)] {
		w.Header().Add("Strata-Warning", strconv.QuoteToASCII(warning))
	}
	return writeRows(w, answerType(r, body), j.result)
}

const mostWarnings = 10

func (h *Handler) tooManyRows() error {
	return refuse(http.StatusRequestEntityTooLarge, "a request may have %d rows, and %d cells; send fewer at a time", h.options.MaxRows, h.options.MaxBytes)
}
