package choose

import (
	"cmp"

	"github.com/strata/strata/models/internal/catalog"
	"github.com/strata/strata/models/spec"
)

// modelsTable reports whether a table of measurements is to be learned without a
// head, and nothing that was given speaks against an RBM with mixed units.
func (c *chooser) modelsTable() bool {
	s := c.Spec
	return s.Network.Head == "none" && c.measurements() && c.start == nil && !s.Data.Permute &&
		cmp.Or(s.Network.Visible, catalog.Mixed) == catalog.Mixed && cmp.Or(s.Pretrain.Method, catalog.RBM) == catalog.RBM
}

func (c *chooser) chooseTableRBM() {
	// With filling in, a step has 45 products, where an autoencoder's has 6.
	const gibbsSteps, costlier = 10, 8
	n, p := &c.Spec.Network, &c.Spec.Pretrain
	if c.Reasons["data.validation"] != "" {
		c.because("data.validation", "the free energy of these rows shows overfitting")
	}
	n.Visible = catalog.Mixed
	c.because("network.visible", "Gaussians with a variance of their own for numbers, binary units for flags, a softmax for each category")
	n.Layers = []spec.Layer{{Size: cmp.Or(c.code, powerOfTwo(2*float64(c.data.Width), 64, 512)), Units: "binary"}}
	c.because("network.layers", "one RBM, which gives likelihoods and samples, and fills in empty cells")
	p.Method, p.Optimizer, p.Batch, p.Rate = catalog.RBM, "adam", max(c.batch(), 64), c.rate()
	p.Epochs = new(max(min(2*c.wantedEpochs(), c.affordableEpochs()/costlier), 1))
	p.GibbsSteps, p.SampleVisible, p.BiasFromData = gibbsSteps, new(true), new(true)
	c.because("pretrain.gibbs_steps", "longer chains come closer to maximum likelihood")
}
