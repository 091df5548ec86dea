package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"path/filepath"
	"strings"

	"github.com/strata/strata/internal/figure"
	"github.com/strata/strata/internal/kernel"
)

//go:embed page.html
var pageTemplate string

// page and its parts export the fields that the template reads.
type page struct {
	Title      string
	InProgress bool
	Headline   string
	Warnings   []Warning
	Sections   []section
}

type section struct {
	Title, Text string
	Facts       []Fact
	Pictures    []*picture
	Tables      []table
	Code        string
	graph       []byte
}

type picture struct {
	Caption string
	File    string        // without an extension
	SVG     template.HTML // either this
	PNG     template.URL  // or this
	name    string
	figure  figure.Figure
}

// add leaves out the sections that have nothing to show.
func (p *page) add(sections ...section) {
	for _, s := range sections {
		if len(s.Text)+len(s.Facts)+len(s.Pictures)+len(s.Tables)+len(s.Code)+len(s.graph) > 0 {
			p.Sections = append(p.Sections, s)
		}
	}
}

// Graph is shown as an image, which keeps its styles and scripts out of the page.
func (s section) Graph() template.URL { return dataURL("image/svg+xml", s.graph) }

func dataURL(kind string, content []byte) template.URL {
	if len(content) == 0 {
		return ""
	}
	return template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(content))
}

func (p page) write(path, figuresDir string) error {
	var pictures []*picture
	taken := map[string]bool{}
	for _, s := range p.Sections {
		for _, pic := range s.Pictures {
			pic.File = fileName(pic.name, taken)
			pictures = append(pictures, pic)
		}
	}
	problems := make([]error, len(pictures))
	kernel.Parallel(len(pictures), 1, func(first, end int) {
		for i := first; i < end; i++ {
			problems[i] = pictures[i].render(figuresDir)
		}
	})
	for _, err := range problems {
		if err != nil {
			return err
		}
	}
	layout, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	var html bytes.Buffer
	if err := layout.Execute(&html, p); err != nil {
		return err
	}
	return writeFile(path, html.Bytes())
}

func (p *picture) render(dir string) (err error) {
	var files figure.Files
	var hover string
	if curves, ok := p.figure.(figure.Lines); ok {
		files, hover, err = curves.RenderWithHover()
	} else {
		files, err = p.figure.Render()
	}
	if err != nil {
		return err
	}
	p.SVG, p.PNG = template.HTML(strings.Replace(string(files[".svg"]), "</svg>", hover+"</svg>", 1)), dataURL("image/png", files[".png"])
	return files.Save(filepath.Join(dir, p.File))
}
