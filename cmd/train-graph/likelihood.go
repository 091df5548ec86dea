package main

import (
	"flag"

	"github.com/strata/strata/models"
	"github.com/strata/strata/models/tabular"
	"github.com/strata/strata/rbmgraph"
)

// likelihoodFlags say how eval estimates a likelihood.
type likelihoodFlags struct {
	rbmgraph.AIS
	flags *flag.FlagSet
}

func defineLikelihoodFlags(f *flag.FlagSet) *likelihoodFlags {
	l := &likelihoodFlags{flags: f}
	f.IntVar(&l.Chains, "chains", 100, "estimate an RBM's likelihood from `N` annealed chains; 100 by default")
	f.IntVar(&l.Temperatures, "temperatures", 10_000, "anneal them in `N` steps; 10000 by default, and 0 leaves the likelihood out")
	f.Uint64Var(&l.Seed, "seed", 1, "seed those chains with `N`")
	return l
}

// start returns nil where no likelihood is to be measured.
func (l *likelihoodFlags) start(c *console, m tabular.Model) (*tabular.Likelihood, error) {
	if l.Chains < 2 || l.Temperatures < 0 {
		return nil, usagef("-chains is %d and -temperatures %d; expected at least 2 and 0", l.Chains, l.Temperatures)
	}
	if l.Temperatures == 0 {
		return nil, nil
	}
	likelihood, err := m.NewLikelihood()
	switch {
	case err == nil:
	case given(l.flags, "chains") || given(l.flags, "temperatures") || given(l.flags, "seed"):
		return nil, usagef("there is no likelihood to estimate: %w", err)
	case m.Model.Head() == models.NoHead:
		c.note("there is no likelihood: " + err.Error())
	}
	return likelihood, nil
}
