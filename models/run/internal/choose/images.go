package choose

import (
	"cmp"
	"slices"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models/run/internal/general"
	"github.com/strata/strata/models/spec"
)

// A convolution uses each weight at every place, so images get more work than a table of their size.
const (
	leastImageWork, mostImageWork = 2e12, 3e13
	imageWorkPerValue             = 6e5
)

// convolves reports whether the network is to be convolutional, or starts from one that is.
func (c *chooser) convolves() bool {
	s := c.Spec
	if c.start != nil {
		return s.Network.Head != "none" && len(c.start.Encoder) > 0 && c.start.Encoder[0].Kind != layers.FullyConnected
	}
	alike := slices.Contains([]string{"", "binary", "gaussian", "linear"}, s.Network.Visible)
	return c.data.Shape[0] > 0 && alike && !s.Data.Permute && s.Network.Head != "none" && !c.scores() && !c.fewPhotographs()
}

func (c *chooser) chooseConvolutional() {
	n, f := &c.Spec.Network, &c.Spec.Finetune
	f.Method, f.Span, f.Batch, f.Rate = "soap", 64, min(c.batch(), 128), 0.002
	c.because("finetune.method", "neighbouring pixels rise and fall together, which slows Adam down")
	if c.start != nil {
		c.inheritLayers()
	} else {
		c.chooseVisible()
		const fewestFilters, fairEpochs = 8, 10
		filters := 32
		c.because("network.layers", "convolutions halve the images of %v until they are small", c.image())
		for n.Layers = c.convolutions(filters); filters > fewestFilters && c.imageEpochs() < min(c.wantedEpochs(), fairEpochs); n.Layers = c.convolutions(filters) {
			filters /= 2
			c.because("network.layers.0.size", "few filters, so that this much data trains in good time")
		}
	}
	f.Epochs = new(c.imageEpochs())
	c.because("finetune.epochs", "fewer as the rows grow, and at most what fits in good time")
	if p := &c.Spec.Pretrain; p.Method != "" || c.Spec.Data.Unlabelled == "pretrain" {
		c.choosePretraining()
	} else if c.start == nil {
		p.Method, p.Optimizer, p.Epochs, p.Batch, p.Rate = "autoassociator", "adam", new(0), f.Batch, f.Rate
		c.because("pretrain.epochs", "rectified convolutions train well without it")
	}
	if c.chooseDecay(); c.predicts() && c.code == 0 {
		f.Dropout = new(0.25)
		c.because("finetune.dropout", "keeps it from learning the images by heart")
	}
	if v := c.Spec.Data.Validation; !v.None && v != (spec.Validation{}) {
		c.choosePatience()
	}
}

func (c *chooser) image() graph.Image {
	if c.start != nil {
		return c.start.Encoder[0].Window.Over
	}
	return graph.Image{Height: c.data.Shape[0], Width: c.data.Shape[1], Channels: c.data.Shape[2]}
}

// convolutions halves the images at least twice. A predictor pools, and an autoencoder takes strides,
// which lose no position. The first window is wide for large images.
func (c *chooser) convolutions(filters int) (stack []spec.Layer) {
	const mostPlaces, largeImage = 7 * 7, 64 * 64
	image := c.image()
	for stage := 0; image.Height*image.Width > 1 && (stage < 2 || image.Height*image.Width > mostPlaces); stage++ {
		conv := spec.Layer{Kind: "conv", Size: filters << min(stage, 2), Kernel: 3, Units: "rectified"}
		step := 2
		if !c.predicts() {
			conv.Kernel, conv.Stride = 4, 2
		} else if stage == 0 && image.Height*image.Width > largeImage {
			conv.Kernel, conv.Stride, step = 5, 2, 4
		}
		if stack = append(stack, conv); c.predicts() {
			stack = append(stack, spec.Layer{Kind: "pool", Kernel: 2, Padding: spec.Same})
		}
		image.Height, image.Width = (image.Height+step-1)/step, (image.Width+step-1)/step
	}
	code := c.code
	if !c.predicts() {
		code = c.codeSize()
	}
	if stack = append(stack, hidden(max(128, 2*code), "rectified")); code > 0 {
		stack = append(stack, hidden(code, "linear"))
	}
	return stack
}

// imageEpochs is [chooser.epochs] for the layers of a convolutional network.
func (c *chooser) imageEpochs() int {
	const updateRows = 150 // that cost as much as a step of SOAP
	below, work := c.image(), 0.0
	for _, l := range c.Spec.Network.Layers {
		if l.Kind == "conv" {
			l.Padding = cmp.Or(l.Padding, spec.Same)
		}
		e, _ := general.Sizes(l).Over(below) // the windows were made to fit
		below, work = e.Output, work+6*(e.Products+updateRows*e.Weights/float64(c.Spec.Finetune.Batch))
	}
	if !c.predicts() {
		work *= 2
	}
	rows := float64(c.data.Rows)
	budget := min(max(imageWorkPerValue*rows*float64(c.data.Width), leastImageWork), mostImageWork)
	return max(min(c.wantedEpochs(), int(budget/(work*rows))), 1)
}
