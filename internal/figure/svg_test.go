package figure

import (
	"encoding/xml"
	"math"
	"testing"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg/draw"
)

func TestSVGFixesTheWidthsThatItKnows(t *testing.T) {
	// Helvetica's metrics: a digit is 0.556 of the size, < 0.584, t and a space 0.278, e 0.556, x 0.5.
	want := map[string]float64{"2345": 22.24, "<text 2": 30.3, "مرحبا": 0, "23": 11.12}
	files, err := vector(100, 100, func(c draw.Canvas) {
		for _, label := range []string{"2345", "<text 2", "مرحبا", "23"} {
			write(c, label, 10, text.XLeft, c.Min, ink)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Texts []struct {
			Label string  `xml:",chardata"`
			Width float64 `xml:"textLength,attr"`
		} `xml:"g>text"`
	}
	if err := xml.Unmarshal(files[".svg"], &svg); err != nil || len(svg.Texts) != len(want) {
		t.Fatalf("%d texts: %v", len(svg.Texts), err)
	}
	for _, got := range svg.Texts {
		if width, ok := want[got.Label]; !ok || math.Abs(got.Width-width) > 0.02 {
			t.Errorf("%q has the width %v, want %v", got.Label, got.Width, width)
		}
	}
}
