package graph

import (
	"slices"
	"strings"
)

// direction says which way a windowed op goes: from pixels to windows, or back.
type direction int

const (
	toWindows direction = iota + 1
	toPixels
)

// findImage works out whether the rows of a value, and of its first operand, are images.
func (ins *instruction) findImage() {
	_, cols := matrixDims(ins.shape)
	if o := ins.op.operator; o != nil && o.slides != 0 {
		s := slidingOf(ins.op.attributes)
		pixels := Image{s.Y.Size, s.X.Size, s.Channels}
		windows := func(cols int) Image { return Image{s.Y.Windows(), s.X.Windows(), cols / s.Windows()} }
		if _, given := matrixDims(ins.in[0].shape); o.slides == toPixels {
			ins.in[0].image, ins.image = windows(given), pixels
		} else {
			ins.in[0].image, ins.image = pixels, windows(cols)
		}
		return
	}
	if _, isProduct := ins.op.form.(product); !isProduct {
		for _, in := range ins.in {
			if in.image.Size() == cols && slices.Equal(in.shape, ins.shape) {
				ins.image = in.image
			}
		}
	}
}

// phrase is part of a formula, and how tightly it holds together.
type phrase struct {
	text    string
	binding int
}

const (
	summed = iota
	multiplied
	enclosed
)

func (p phrase) within(binding int) string {
	if p.binding < binding {
		return "(" + p.text + ")"
	}
	return p.text
}

// longestFormula is in bytes. A longer pass is better read as a list of its ops.
const longestFormula = 72

// spell writes an elementwise op on its operands. A negated term is subtracted.
func spell(op *Op, in []phrase) phrase {
	texts := make([]string, len(in))
	for i, p := range in {
		if texts[i] = p.text; len(p.text) > longestFormula {
			return p
		}
	}
	switch sign, factor := op.operator.sign, strings.TrimPrefix(op.Name, "× "); {
	case sign == "+" && strings.HasPrefix(texts[1], "−"):
		return phrase{texts[0] + " − " + strings.TrimPrefix(texts[1], "−"), summed}
	case sign == "+":
		return phrase{texts[0] + " + " + texts[1], summed}
	case sign == "×" && texts[0] == texts[1]:
		return phrase{in[0].within(enclosed) + "²", enclosed}
	case sign != "":
		return phrase{in[0].within(multiplied) + " " + sign + " " + in[1].within(enclosed), multiplied}
	case factor != op.Name:
		operand := in[0].within(multiplied)
		if strings.ContainsAny(operand[:1], "0123456789") || strings.HasPrefix(operand, "−") {
			operand = "(" + operand + ")"
		}
		return phrase{strings.NewReplacer("-1 ", "−", "-", "−").Replace(factor+" ") + operand, multiplied}
	case op.operator.name == "Shift":
		return phrase{texts[0] + " " + strings.Replace(op.Name[:1], "-", "−", 1) + " " + op.Name[1:], summed}
	}
	return phrase{op.Name + "(" + strings.Join(texts, ", ") + ")", enclosed}
}
