package viz

import (
	"regexp"
	"slices"
	"strings"

	"github.com/strata/strata/graph"
)

// A formula such as "Aᵀ·B + bias" calls its inputs by letters.
var (
	letterPattern = regexp.MustCompile(`\b[A-Z]\b`)
	enclosed      = regexp.MustCompile(`^[\pL\- ]+(\([^()]*\))?$`)
)

func letter(k int) string { return string(rune('A' + k)) }

// letters returns those that a node's title has. A list of fused ops has none, whatever it names.
func letters(n graph.NodeInfo) []string {
	if n.Formula == "" && (strings.Contains(n.Name, ", ") || strings.HasSuffix(n.Name, "bias′")) {
		return nil
	}
	return letterPattern.FindAllString(titleOf(n), -1)
}

// operandLetter returns the letter of the k-th input, where the title has several.
func operandLetter(n graph.NodeInfo, k int) string {
	if all := letters(n); slices.Contains(all, "A") && slices.Contains(all, "B") && slices.Contains(all, letter(k)) {
		return letter(k)
	}
	return ""
}

// formula writes a block's ops as one, and returns the values that its letters stand for.
// If that is too long, it lists the ops.
func (net *network) formula(b *block) (text string, operands []int) {
	last, budget := b.members[len(b.members)-1], 2*longestName
	if len(b.members) == 1 && letters(net.nodes[last]) == nil {
		return net.nodes[last].Name, nil
	}
	var write func(i int, operand bool) string
	write = func(i int, operand bool) (text string) {
		n := net.nodes[i]
		switch budget--; {
		case budget < 0, isLeaf(n) && net.fixed[i]:
			return n.Name
		case net.blockOf[i] != b:
			operands = appendNew(operands, i)
			return letter(slices.Index(operands, i))
		case letters(n) == nil:
			var arguments []string
			for _, in := range n.Inputs {
				arguments = append(arguments, write(in, false))
			}
			return n.Name + "(" + strings.Join(arguments, ", ") + ")"
		}
		text = letterPattern.ReplaceAllStringFunc(titleOf(n), func(name string) string {
			if k := int(name[0] - 'A'); k < len(n.Inputs) {
				return write(n.Inputs[k], true)
			}
			return name
		})
		if operand && !enclosed.MatchString(titleOf(n)) {
			return "(" + text + ")"
		}
		return text
	}
	if text = write(last, false); budget < 0 || shortName(text) != text {
		var names []string
		for _, i := range b.members {
			names = appendNew(names, net.nodes[i].Name)
		}
		return strings.Join(names, ", "), nil
	}
	if len(operands) < 2 {
		operands = nil
	}
	return text, operands
}
