package run

import (
	"math"

	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models/spec"
)

func (c *chooser) chooseNetwork() {
	n := &c.Spec.Network
	if c.start != nil {
		c.inheritLayers()
		return
	}
	c.chooseVisible()
	if c.predicts() {
		n.Layers = c.predictorLayers()
	} else {
		n.Layers = c.encoderLayers()
	}
}

func (c *chooser) inheritLayers() {
	n := &c.Spec.Network
	for _, l := range c.start.Encoder {
		n.Layers = append(n.Layers, spec.Layer{Size: l.Outputs(), Units: l.Hidden.Name()})
	}
	c.because("network.layers", "those of the model to start from")
	if c.code > 0 && c.code != n.Layers[len(n.Layers)-1].Size {
		n.Layers = append(n.Layers, hidden(c.code, "linear"))
		c.because("network.layers", "those of the model to start from, and a new code")
	}
}

func (c *chooser) chooseVisible() {
	n, scale := &c.Spec.Network, c.Spec.Data.Scale
	if n.Visible != "" {
		return
	}
	reason := "the inputs are real numbers"
	switch n.Visible = "gaussian"; {
	case scale != "" && scale != "auto":
		reason = "these units take numbers on any scale"
	case c.data.Values == prep.Pixels:
		n.Visible, reason = "binary", "pixels lie between black and white"
	case c.data.Values == prep.Binary:
		n.Visible, reason = "binary", "every input is 0 or 1"
	case c.data.Values == prep.Counts && c.data.Documents:
		n.Visible, reason = "binary", "a word occurs in a document or does not"
	}
	c.because("network.visible", "%s", reason)
}

func hidden(size int, units string) spec.Layer {
	return spec.Layer{Size: size, Units: units, Init: "glorot"}
}

// powerOfTwo returns the power of two nearest to x, within limits.
func powerOfTwo(x float64, least, most int) int {
	return min(max(1<<int(math.Round(math.Log2(max(x, 1)))), least), most)
}

func (c *chooser) firstSize() int {
	size := powerOfTwo(4*math.Sqrt(float64(c.data.Rows)), 64, 512)
	return size
}

func (c *chooser) predictorLayers() []spec.Layer {
	size := c.firstSize()
	layers := []spec.Layer{hidden(size, "rectified"), hidden(size, "rectified")}
	if c.code > 0 {
		layers = append(layers, hidden(c.code, "linear"))
	}
	return layers
}

func (c *chooser) encoderLayers() []spec.Layer {
	code := c.code
	if code == 0 {
		code = min(max(int(math.Sqrt(float64(c.data.Width))), 1), 32)
	}
	return []spec.Layer{hidden(max(c.firstSize(), 2*code), "rectified"), hidden(code, "linear")}
}
