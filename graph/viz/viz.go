// Package viz draws computation graphs as DOT, Mermaid, SVG or an interactive
// HTML page.
//
// It draws a [graph.Description], which comes from [graph.Program.Describe] or,
// for any Gorgonia graph, from [FromGorgonia]. The layout is its own, so it needs
// no Graphviz, and the same description always gives the same bytes.
package viz

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/strata/strata/graph"
	"github.com/strata/strata/internal/durable"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	// DOT is for Graphviz, which does its own layout and can make a PDF.
	DOT Format = "dot"
	// Mermaid is a flowchart, which GitHub's Markdown draws.
	Mermaid Format = "mmd"
	// SVG is a finished picture, with each node's details in its tooltip.
	SVG Format = "svg"
	// HTML is a page that needs no other file. It holds both levels, with and
	// without gradients; [Options] choose what it shows first.
	HTML Format = "html"
)

// Level is the amount of detail in a picture.
type Level int

// The levels.
const (
	// Ops shows every node, in its group, with shapes on the edges.
	Ops Level = iota
	// Architecture shows each group as a layer, with its size, unit type and
	// parameters. A parameter that two groups read is tied.
	Architecture
)

// Options adjust a picture. The zero value draws every op, without a title.
// Where the description holds measured times, the picture shows their shares.
type Options struct {
	// Title stands above the picture.
	Title string
	// Level is [Ops] or [Architecture].
	Level Level
	// NoGradients leaves out the ops that exist only to train, as the
	// architecture always does.
	NoGradients bool
}

// FormatOf returns the format that a file's extension stands for: .svg, .html,
// .dot, .gv or .mmd.
func FormatOf(path string) (Format, error) {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".dot", ".mmd", ".svg", ".html":
		return Format(extension[1:]), nil
	case ".gv":
		return DOT, nil
	}
	return "", fmt.Errorf("cannot tell which kind of picture %q should be; end its name in .svg, .html, .dot or .mmd", path)
}

// Write draws a graph. It writes nothing if the graph cannot be drawn.
func Write(w io.Writer, nodes graph.Description, format Format, options Options) error {
	text, err := render(nodes, format, options)
	if err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}

// WriteFile draws a graph into a file, in the format that [FormatOf] gives.
func WriteFile(path string, nodes graph.Description, options Options) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	text, err := render(nodes, format, options)
	if err != nil {
		return err
	}
	return durable.WriteBytes(path, text)
}

func render(nodes graph.Description, format Format, options Options) ([]byte, error) {
	if err := check(nodes, options); err != nil {
		return nil, err
	}
	nodes = tidied(nodes)
	var out bytes.Buffer
	switch format {
	case DOT:
		writeDOT(&out, newPicture(nodes, options))
	case Mermaid:
		writeMermaid(&out, newPicture(nodes, options))
	case SVG:
		writeSVG(&out, newPicture(nodes, options))
	case HTML:
		if err := writeHTML(&out, nodes, options); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("unknown format %q; use svg, html, dot or mmd", format)
	}
	return out.Bytes(), nil
}

func check(nodes graph.Description, options Options) error {
	if options.Level != Ops && options.Level != Architecture {
		return fmt.Errorf("unknown level %d; use viz.Ops or viz.Architecture", options.Level)
	}
	for i, n := range nodes {
		for _, in := range n.Inputs {
			if in < 0 || in >= i {
				return fmt.Errorf("node %d (%q) reads node %d, but a node's inputs must come before it", i, n.Name, in)
			}
		}
		if n.Elapsed < 0 {
			return fmt.Errorf("node %d (%q) has a negative time", i, n.Name)
		}
	}
	if !slices.ContainsFunc(tidied(nodes), func(n graph.NodeInfo) bool { return !trains(n) }) {
		return errors.New("there is nothing to draw: the graph has no nodes, or only those of a gradient")
	}
	return nil
}
