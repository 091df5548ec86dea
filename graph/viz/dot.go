package viz

import (
	"bytes"
	"fmt"
	"strings"
)

func writeDOT(out *bytes.Buffer, p *picture) {
	fmt.Fprintf(out, "digraph {\n  graph [label=%s, labelloc=t, fontname=Helvetica, fontsize=14, ranksep=0.3, newrank=true];\n",
		dotText(present(p.title, p.subtitle)...))
	out.WriteString("  node [shape=box, fontname=Helvetica, fontsize=11, height=0.3];\n  edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];\n")
	for g, members := range p.members() {
		indent, named := "  ", p.groups[g].name != ""
		if named {
			indent = "    "
			fmt.Fprintf(out, "  subgraph cluster_%d {\n    graph [label=%s, labeljust=l, fontsize=12, style=\"rounded,filled\", fillcolor=%q, color=%q];\n",
				g, dotText(p.groups[g].text()), groupFill, groupStroke)
		}
		for _, i := range members {
			fmt.Fprintf(out, "%sn%d [%s];\n", indent, i, dotNode(p.nodes[i]))
		}
		if named {
			out.WriteString("  }\n")
		}
	}
	for _, e := range p.edges {
		fmt.Fprintf(out, "  n%d -> n%d [color=%q", e.from, e.to, e.flow.style().stroke)
		if e.flow == flowTie {
			out.WriteString(`, label=" tied", style=dashed, dir=none, constraint=false`)
		} else if label := e.label(); label != "" {
			fmt.Fprintf(out, ", label=%s", dotText(" "+label))
		}
		out.WriteString("];\n")
	}
	out.WriteString("}\n")
}

func dotNode(n node) string {
	style, outline := n.class.style(), "filled"
	if style.radius > 0 {
		outline += ",rounded"
	}
	if style.dashed {
		outline += ",dashed"
	}
	if style.bold {
		outline += ",bold"
	}
	label := dotText(n.text()...)
	if len(n.steps) > 0 {
		label = label[:len(label)-1] + `\n`
		for i, step := range n.steps {
			label += fmt.Sprintf(`%d. %s\l`, i+1, dotEscape(step))
		}
		label += `"`
	}
	return fmt.Sprintf("label=%s, class=%s, style=%q, fillcolor=%q, color=%q", label, style.key, outline, style.fill, style.stroke)
}

func dotText(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = dotEscape(line)
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}

// dotEscape also escapes the ampersand: Graphviz reads HTML entities in any label.
func dotEscape(text string) string {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace(text)
}
