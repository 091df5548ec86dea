package viz

// class is what a node looks like.
type class int

const (
	classInput class = iota
	classParam
	classFrozenParam
	classConstant
	classOp
	classStock
	classCompound
	classGradient
	classUpdate
	classLayer
	classFrozen
	classLoose
	classCost
)

// nodeStyle differs between classes in outline as well as in colour, so that a
// print in grey still tells them apart.
type nodeStyle struct {
	key, legend  string
	fill, stroke string
	radius       int
	dashed, bold bool
}

func (c class) style() nodeStyle {
	return [...]nodeStyle{
		classInput:       {"input", "input", "#d9f2e0", "#2c7a48", 13, false, true},
		classParam:       {"param", "parameter", "#fff2c7", "#a67c00", 0, false, false},
		classFrozenParam: {"fixed", "frozen parameter", "#eceff3", "#77818d", 0, false, false},
		classConstant:    {"constant", "constant", "#ffffff", "#8a94a0", 13, false, false},
		classOp:          {"op", "op", "#dce9fb", "#2f62ad", 6, false, false},
		classStock:       {"stock", "Gorgonia op", "#d8f0f2", "#23767f", 6, false, false},
		classCompound:    {"compound", "compound op", "#eee3fa", "#6f42b0", 6, false, true},
		classGradient:    {"gradient", "gradient", "#fde9e0", "#bf4f24", 6, true, false},
		classUpdate:      {"update", "update", "#f9cfbb", "#bf4f24", 0, true, false},
		classLayer:       {"layer", "layer", "#dce9fb", "#2f62ad", 6, false, false},
		classFrozen:      {"frozen", "frozen layer", "#eceff3", "#77818d", 6, true, false},
		classLoose:       {"loose", "ops outside a layer", "#ffffff", "#2f62ad", 6, false, false},
		classCost:        {"cost", "cost or metric", "#fde9e0", "#bf4f24", 13, false, false},
	}[c]
}

// flow is what an edge carries.
type flow int

const (
	flowValue flow = iota
	// flowSaved is a value of the forward pass on its way to the gradient.
	flowSaved
	flowGradient
	flowTie
)

type edgeStyle struct {
	legend, stroke string
	dashed         bool
}

func (f flow) style() edgeStyle {
	return [...]edgeStyle{
		flowValue:    {"value", "#36404c", false},
		flowSaved:    {"value kept for the gradient", "#9aa5b3", false},
		flowGradient: {"gradient", "#bf4f24", false},
		flowTie:      {"tied weights", "#a67c00", true},
	}[f]
}

const (
	inkColor    = "#1b222b"
	mutedColor  = "#535e6b"
	groupFill   = "#f7f8fa"
	groupStroke = "#ccd3db"
	heatColor   = "#d1242f"
)
