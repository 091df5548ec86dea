package viz

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

func writeMermaid(out *bytes.Buffer, p *picture) {
	// The title is YAML, which reads Go's quoting. Mermaid looks for directives
	// before it reads that, and for tags afterwards. Only its later versions read
	// "&amp;", so an ampersand is defused instead.
	title := strconv.Quote(strings.ReplaceAll(defuse(joinPresent(" · ", p.title, p.subtitle)), "&", "&"+wordJoiner))
	title = strings.NewReplacer("%", `\x25`, "<", "&lt;").Replace(title)
	fmt.Fprintf(out, "---\ntitle: %s\nconfig: {flowchart: {wrappingWidth: 500}}\n---\nflowchart TB\n", title)
	for g, members := range p.members() {
		indent, named := "  ", p.groups[g].name != ""
		if named {
			indent = "    "
			fmt.Fprintf(out, "  subgraph g%d [%s]\n", g, mermaidText(p.groups[g].text()))
		}
		for _, i := range members {
			fmt.Fprintf(out, "%sn%d%s\n", indent, i, mermaidNode(p.nodes[i]))
		}
		if named {
			fmt.Fprintf(out, "  end\n  style g%d fill:%s,stroke:%s,color:%s\n", g, groupFill, groupStroke, inkColor)
		}
	}
	var colored [flowTie + 1][]string
	for i, e := range p.edges {
		link := "-->"
		if e.flow == flowTie {
			link = `-.-|"tied"|`
		} else if label := e.label(); label != "" {
			link += "|" + mermaidText(label) + "|"
		}
		fmt.Fprintf(out, "  n%d %s n%d\n", e.from, link, e.to)
		colored[e.flow] = append(colored[e.flow], strconv.Itoa(i))
	}
	for f := flowSaved; f <= flowTie; f++ {
		if len(colored[f]) > 0 {
			fmt.Fprintf(out, "  linkStyle %s stroke:%s\n", strings.Join(colored[f], ","), f.style().stroke)
		}
	}
	for _, c := range p.classes() {
		style, dashes := c.style(), ""
		if style.dashed {
			dashes = ",stroke-dasharray:4 2"
		}
		fmt.Fprintf(out, "  classDef %s fill:%s,stroke:%s,color:%s%s\n", style.key, style.fill, style.stroke, inkColor, dashes)
	}
}

func mermaidNode(n node) string {
	lines := n.text()
	for i, step := range n.steps {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, step))
	}
	style, outline := n.class.style(), "(%s)"
	switch n.class {
	case classInput, classConstant, classCost:
		outline = "([%s])"
	case classParam, classFrozenParam, classUpdate:
		outline = "[%s]"
	case classCompound:
		outline = "[[%s]]"
	}
	return fmt.Sprintf(outline, mermaidText(lines...)) + ":::" + style.key
}

// mermaidText writes as character codes whatever Mermaid could take for HTML,
// Markdown, a formula, an icon or its own syntax.
func mermaidText(lines ...string) string {
	var text strings.Builder
	for i, line := range lines {
		if i > 0 {
			text.WriteString("<br>")
		}
		for _, r := range defuse(line) {
			if strings.ContainsRune("\"#$%&*:;<>[\\]_`{|}~", r) {
				fmt.Fprintf(&text, "#%d;", r)
			} else {
				text.WriteRune(r)
			}
		}
	}
	if text.Len() == 0 {
		return `" "`
	}
	return `"` + text.String() + `"`
}

// wordJoiner is invisible.
const wordJoiner = "\u2060"

// defuse parts what character codes cannot hide from Mermaid: a line break, a
// formula, an icon, and "direction LR", which it finds even within quotes.
func defuse(text string) string {
	return strings.NewReplacer(`\`, `\`+wordJoiner, "$", "$"+wordJoiner, ":fa-", ":"+wordJoiner+"fa-", "direction ", "direction"+wordJoiner+" ").Replace(text)
}
