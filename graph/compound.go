package graph

// Compound is an op with several results, such as a Gibbs chain. No gradient passes through it.
type Compound struct {
	// Name and Steps are as in [Op].
	Name  string
	Steps []string
	// Rows is the number of rows in each result.
	Rows    int
	Results []CompoundResult
	// State, unless nil, is what the op carries from step to step. It becomes a [Graph.State].
	State *Param
	// Run writes every element of the results, which are out, and none of in.
	// After the results, out has the value of State, to read and to change.
	Run func(out, in []Matrix, draws Draws)
}

// CompoundResult describes one result of a [Compound].
type CompoundResult struct {
	// Name labels it in pictures.
	Name string
	Cols int
}

// ApplyCompound adds an op to the graph, and returns a node for each of its results.
func (g *Graph) ApplyCompound(c Compound, inputs ...*Node) []*Node {
	if c.Run == nil {
		g.failf("op %q has no Run function", c.Name)
	}
	if c.State != nil {
		c.State = g.State(c.State)
	}
	// The results lie end to end in the storage of one node.
	whole, offsets := Op{Name: c.Name, Steps: c.Steps, Rows: c.Rows}, []int{0}
	for _, r := range c.Results {
		if r.Cols < 1 {
			g.failf("op %q has the empty result %q", c.Name, r.Name)
		}
		whole.Cols += r.Cols
		offsets = append(offsets, c.Rows*whole.Cols)
	}
	var out []Matrix
	whole.Run = func(all Matrix, in []Matrix, draws Draws) {
		out = out[:0]
		for i, r := range c.Results {
			out = append(out, Matrix{Rows: c.Rows, Cols: r.Cols, Data: all.Data[offsets[i]:offsets[i+1]:offsets[i+1]]})
		}
		if c.State != nil {
			out = append(out, c.State.Value)
		}
		c.Run(out, in, draws)
	}
	all, nodes := g.Apply(whole, inputs...), make([]*Node, len(c.Results))
	for i, r := range c.Results {
		nodes[i] = g.Part(r.Name, all, offsets[i], c.Rows, r.Cols)
	}
	return nodes
}
