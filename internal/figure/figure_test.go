package figure

import (
	"bytes"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func TestTicksAreFewAndSayTheirValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		a := axis{log: random.IntN(3) == 0}
		low := random.NormFloat64() * math.Pow10(random.IntN(30)-15)
		if a.log {
			a.include(math.Abs(low), math.Abs(low)*math.Pow(10, 8*random.Float64()))
		} else {
			a.include(low, low+math.Pow10(random.IntN(30)-15))
		}
		drawn := plot.New().X
		a.apply(&drawn)
		ticks := drawn.Tick.Marker.Ticks(drawn.Min, drawn.Max)
		if len(ticks) < 2 || len(ticks) > 9 || drawn.Min > a.position(a.low) || drawn.Max < a.position(a.high) {
			t.Fatalf("%+v: %v", a, ticks)
		}
		for _, tick := range ticks {
			if v, err := strconv.ParseFloat(tick.Label, 64); err != nil || math.Abs(a.position(v)-tick.Value) > 1e-3*(drawn.Max-drawn.Min) {
				t.Fatalf("%+v: %v", a, tick)
			}
		}
	}
}

func TestLogarithmicAxesUseTheWholeChart(t *testing.T) {
	var room vg.Point
	ch := chart{width: 250, height: 200, paint: func(_ draw.Canvas, at placer) { room = at(1000, 1000).Sub(at(1, 1)) }}
	ch.x = axis{label: "Reconstruction error (scaled units²)", log: true}
	ch.x.include(1, 1000)
	ch.y = ch.x
	if _, err := ch.render(); err != nil || room.X < 175 || room.Y < 135 {
		t.Errorf("the data spans %v: %v", room, err)
	}
}

func TestFitKeepsBothEnds(t *testing.T) {
	got := fit("comp.sys.ibm.pc.hardware", 10, 60)
	if widthOf(got, 10) > 60 || got[:4] != "comp" || got[len(got)-4:] != "ware" || fit("short", 10, 60) != "short" {
		t.Errorf("got %q", got)
	}
}

func TestMapSkipsOverlappingImages(t *testing.T) {
	m := ImageMap{Shape: Shape{Height: 2, Width: 2}, Scatter: Scatter{X: []float64{0, 0.01, 1, math.NaN(), 0}, Y: []float64{0, 0, 0, 0, 1}}}
	ch := m.chart(1, 1)
	points, boxes := m.place(ch.x, ch.y)
	if !slices.Equal(points, []int{0, 2, 4}) || boxes[1].Min.X <= boxes[0].Min.X || boxes[2].Min.Y >= boxes[0].Min.Y || boxes[2].Min.Y < 0 {
		t.Errorf("points %v in %v", points, boxes)
	}
}

func TestSheetKeepsOrientationAndChannels(t *testing.T) {
	values := []float32{1, 0, 0, 0, 1, 0, 0, 0, 1, 2, -1, 1}
	files, err := Sheet{Shape: Shape{2, 2, 3}, Columns: 5, Tiles: []Tile{{values, 0, 1}}}.Render()
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(files[".png"]))
	if err != nil {
		t.Fatal(err)
	}
	far := picture.Bounds().Max.X - 1
	got := []color.Color{picture.At(0, 0), picture.At(far, 0), picture.At(0, far), picture.At(far, far)}
	want := []color.Color{color.RGBA{255, 0, 0, 255}, color.RGBA{0, 255, 0, 255}, color.RGBA{0, 0, 255, 255}, color.RGBA{255, 0, 255, 255}}
	if !slices.Equal(got, want) {
		t.Errorf("the corners are %v", got)
	}
}

func TestHistogramShares(t *testing.T) {
	if got := binShares([]float64{0.5, 1.5, 1.7, math.NaN()}, []float64{0, 1, 2, 3}); !slices.Equal(got, []float64{25, 50, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestRareClassesShareAKey(t *testing.T) {
	keys, keyOf := Scatter{Classes: []string{"a", "b", "c", "d"}, Labels: []int{0, 3, 3, 2, 2, 2}}.keys(2)
	var got []string
	for point := range 4 {
		got = append(got, keys[keyOf(point)].name)
	}
	if !slices.Equal(got, []string{"others (1)", "d", "d", "c"}) {
		t.Errorf("got %v", got)
	}
}

func TestHoverLeavesOutTheUnitAndFarDigits(t *testing.T) {
	l := Lines{XLabel: "False alarms (share of other rows)"}
	for x, want := range map[float64]string{0.5485075: "False alarms 0.5485", 123456: "False alarms 123456"} {
		if got := l.valuesAt(x)[0]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
