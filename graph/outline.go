package graph

import "slices"

// Outline says what a graph gives outside training.
type Outline struct {
	// Outputs and Metrics are names, in the order in which they were given.
	Outputs, Metrics []string
	// Widths has each output's number of columns.
	Widths map[string]int
}

// OutlineOf builds a definition without compiling it.
func OutlineOf(define Definition, widths map[string]int) (Outline, error) {
	o := Outline{Widths: map[string]int{}}
	err := guarded(func() {
		g := newGraph(anyRows, widths, map[string]*Param{}, false)
		define(g)
		for _, output := range g.outputs {
			o.Outputs, o.Widths[output.name] = append(o.Outputs, output.name), g.width(output.node)
		}
		for _, report := range g.reports {
			if !slices.Contains(o.Metrics, report.name) {
				o.Metrics = append(o.Metrics, report.name)
			}
		}
	})
	return o, err
}
