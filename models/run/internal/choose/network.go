package choose

import (
	"cmp"
	"fmt"
	"math"

	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models/run/internal/translate"
	"github.com/strata/strata/models/spec"
)

// scores reports whether a table's autoencoder must find anomalies by its own error.
func (c *chooser) scores() bool {
	return c.Spec.Network.Head == "decoder" && c.code == 0 && c.measurements() && (c.Spec.Score.Method == "reconstruction" || c.tooFewToRemember())
}

// photographs tells images of shades from those that are mostly black.
func (c *chooser) photographs() bool { return c.data.Values == prep.Pixels && c.data.Density > 0.5 }

func (c *chooser) chooseNetwork() {
	if c.start != nil {
		c.inheritLayers()
		return
	}
	c.chooseVisible()
	n, layers := &c.Spec.Network, c.encoderLayers
	if c.predicts() {
		layers = c.predictorLayers
	}
	// A network is narrowed until it can have a fair part of its epochs.
	const narrowest = 64
	size := powerOfTwo(max(4*math.Sqrt(float64(c.data.Rows)), float64(c.data.Width)/2), 128, 512)
	c.because("network.layers", "sized by the numbers of rows and inputs")
	for n.Layers = layers(size); size > narrowest && 2*c.affordableEpochs() < c.wantedEpochs(); n.Layers = layers(size) {
		size /= 2
		c.because("network.layers", "kept narrow, so that this much data trains in good time")
	}
}

// inheritLayers takes the layers of network.from, under a new code if one is asked for.
func (c *chooser) inheritLayers() {
	n := &c.Spec.Network
	c.because("network.from", "gives the layers, and how the inputs are prepared")
	n.Layers = append(n.Layers, translate.Layers(c.start)...)
	if c.code > 0 && c.code != n.Layers[len(n.Layers)-1].Size {
		n.Layers = append(n.Layers, hidden(c.code, "linear"))
	}
}

func (c *chooser) chooseVisible() {
	n := &c.Spec.Network
	if n.Visible != "" {
		return
	}
	reason := "the inputs are real numbers"
	switch n.Visible = "gaussian"; {
	case c.leavesUnitInterval():
		reason = "these units take numbers on any scale"
	case c.photographs() && c.Spec.Data.Scale == "":
		c.Spec.Data.Scale, reason = "global", "the pixels are shades, as in photographs"
		c.because("data.scale", "centres the pixels; a bright background would turn most rectified units off")
	case c.data.Values == prep.Pixels:
		n.Visible, reason = "binary", "the pixels lie between black and white"
	case c.data.Values == prep.Binary && n.Head == "decoder" && c.isTable() && c.data.Rows < 2*c.data.Width:
		reason = "with so few rows for their width, the network needs PCA to start from"
	case c.data.Values == prep.Binary:
		n.Visible, reason = "binary", "every input is 0 or 1"
	case c.data.Values == prep.Counts && c.data.Documents:
		n.Visible, reason = "binary", "a word occurs in a document or does not"
	}
	c.because("network.visible", "%s", reason)
}

// leavesUnitInterval reports whether a scale was asked for that binary units might refuse.
func (c *chooser) leavesUnitInterval() bool {
	leaves := func(scale string) bool {
		return scale != "" && scale != "auto" && scale != "minmax" && scale != "global"
	}
	for _, column := range c.Spec.Data.Columns {
		if leaves(column.Scale) {
			return true
		}
	}
	return leaves(c.Spec.Data.Scale)
}

func (c *chooser) predictorLayers(size int) []spec.Layer {
	layers := []spec.Layer{hidden(size, "rectified"), hidden(min(size, 256), "rectified")}
	c.because("network.layers.0.units", "rectified units learn fastest")
	if c.code > 0 {
		layers = append(layers, hidden(c.code, "linear"))
	}
	return layers
}

func (c *chooser) codeSize() int {
	root := int(math.Round(math.Sqrt(float64(c.data.Width))))
	return cmp.Or(c.code, min(max(root, min(c.data.Width-1, 4)), 32))
}

// fewPhotographs reports whether an autoencoder has too few of them for more than one layer.
func (c *chooser) fewPhotographs() bool {
	const rowsPerCodeUnit = 50
	few := c.data.Rows < min(rowsPerCodeUnit*c.codeSize(), c.data.Width)
	return few && c.photographs() && c.Spec.Network.Head == "decoder" && c.Spec.Pretrain.Method == ""
}

func (c *chooser) encoderLayers(size int) []spec.Layer {
	code, first := c.codeSize(), "rectified"
	if c.fewPhotographs() && c.Spec.Network.Visible == "gaussian" {
		c.because("network.layers", "one linear layer, much as in PCA: deeper ones would learn so few photographs by heart")
		return []spec.Layer{hidden(code, "linear")}
	}
	c.because("network.layers.0.units", "rectified units learn fastest")
	if c.measurements() && !c.startsLinear() {
		first = "binary"
		c.because("network.layers.0.units", "bounded units cannot copy a row that is unlike all others, so its score is high")
	}
	least := code
	if c.startsLinear() { // two units carry each component
		least = 3 * code
	}
	layers := []spec.Layer{hidden(max(size, code+least), first), hidden(max(size/2, least), "rectified"), hidden(code, "linear")}
	if c.code == 0 {
		c.because(fmt.Sprintf("network.layers.%d.size", len(layers)-1), "the code: about the square root of the inputs' number; -code sets it")
	}
	return layers
}

func hidden(size int, units string) spec.Layer {
	return spec.Layer{Size: size, Units: units, Init: "glorot"}
}

// powerOfTwo returns the power of two nearest to x, within limits.
func powerOfTwo(x float64, least, most int) int {
	return min(max(1<<int(math.Round(math.Log2(max(x, 1)))), least), most)
}
