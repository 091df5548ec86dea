package graph

import "slices"

// ReportCost reports the sum of the costs given to [Graph.Minimize] so far, and
// makes that the first metric, which training takes for its cost. A metric that
// already has the name stands for the sum.
func (g *Graph) ReportCost(name string) {
	named := func(r namedNode) bool { return r.name == name }
	if !slices.ContainsFunc(g.reports, named) {
		for _, cost := range g.costs {
			g.Report(name, cost)
		}
	}
	if i := slices.IndexFunc(g.reports, named); i > 0 {
		first := g.reports[i]
		g.reports = slices.Insert(slices.Delete(g.reports, i, i+1), 0, first)
	}
}
