package prep_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomRows(random *rand.Rand) [][]float64 {
	rows := make([][]float64, oneOf(random, 1, 2, 30, 100))
	for range oneOf(random, 1, 3, 40) {
		scale, shift := oneOf(random, 1e-20, 1e-3, 1, 1, 1e15), oneOf(random, 0., 0, -5, 1e4)
		zeros, missing := oneOf(random, 0, 0.9, 1), oneOf(random, 0, 0, 0.3)
		draw := oneOf(random, random.Float64, random.NormFloat64, func() float64 { return math.Exp(3 * random.NormFloat64()) })
		for i := range rows {
			x := float64(float32(draw()*scale + shift))
			if random.Float64() < zeros {
				x = 0
			} else if random.Float64() < missing {
				x = nan
			}
			rows[i] = append(rows[i], x)
		}
	}
	rows[0][0] = 1.5
	return rows
}

// The features must say all that an exported model needs to give the same inputs.
func TestInputsFollowTheFeatures(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for trial := range 1500 {
		rows := randomRows(random)
		data := block(rows...)
		switch trial % 3 {
		case 1:
			data.Block.Values = sparseOf(data.Block.Values)
		case 2:
			data = must(dataset.FromNumbers(nil, rows))
		}
		o := prep.Options{Scale: oneOf(random, "auto", "auto", "log", "minmax", "global"), Permute: trial%2 == 0}
		p, _ := fit(t, data, o, oneOf(random, gaussian, binary, exponential))
		inputs, names := dataset.Dense(encode(t, p, data)), p.Columns()
		restored := must(p.Restore(inputs))
		low, high := p.Range()
		for j, f := range p.Features() {
			if f.Kind != "number" {
				continue
			}
			back := must(restored.Column(names[f.Column])).Numbers
			for i, raw := range must(data.Column(names[f.Column])).Numbers {
				x, s := raw, f.Step
				if math.IsNaN(x) {
					x = s.Fill
				}
				tolerance := 2e-5 * (s.Scale + math.Abs(x))
				if s.Spread != 0 {
					tolerance = 1e-4 * (1 + s.Scale) * (s.Spread + math.Abs(x) + math.Abs(s.Center))
					x = math.Asinh((x - s.Center) / s.Spread)
				}
				want, got := (x-s.Shift)/s.Scale, float64(inputs.Row(i)[j])
				if !(math.Abs(got-want) <= 1e-6*(1+math.Abs(want))) || got < low || got > high || math.Abs(back[i]-raw) > tolerance {
					t.Fatalf("trial %d: %g gave the input %g, want %g, and came back as %g; %+v", trial, raw, got, want, back[i], s)
				}
			}
		}
	}
}

func storedPipelines(t testing.TB) (stored [][]byte, tables []*dataset.Table) {
	mixed := table("x,c,g,d,t,y 1,a,1,2020-01-01,cats,u 3,b,2,2020-01-05,dogs,v")
	o := prep.Options{Permute: true, Columns: map[string]prep.ColumnOptions{"x": {Scale: "log"}, "g": {Kind: "category"}, "d": {Kind: "date"}, "t": {Kind: "text"}}}
	array := block([]float64{1, 2, 3, 4}, []float64{5, 6, 7, nan})
	first, _ := fit(t, mixed, o, prep.Task{Kind: prep.Classes, Targets: []string{"y"}})
	second, _ := fit(t, array, prep.Options{}, prep.Task{Kind: prep.Numbers, Targets: []string{"2", "3"}})
	third, _ := fit(t, images(0, 50, 100, 200), prep.Options{Permute: true}, binary)
	for _, p := range []*prep.Pipeline{first, second, third} {
		stored = append(stored, must(json.Marshal(p)))
	}
	sparse := &dataset.Table{Block: &dataset.Block{Values: sparseOf(array.Block.Values)}}
	return stored, []*dataset.Table{mixed, array, sparse, images(0, 50, 100, 200), table("- 1,2")}
}

// useStored reports whether JSON loads. If it does, it must work and give finite numbers.
func useStored(t *testing.T, stored []byte, tables []*dataset.Table) bool {
	var p prep.Pipeline
	if json.Unmarshal(stored, &p) != nil || p.Width() > 1000 {
		return false
	}
	for _, data := range tables {
		inputs, _, err := p.Inputs(data)
		if err == nil && slices.ContainsFunc(dataset.Dense(inputs).Data, func(y float32) bool { return y-y != 0 }) {
			t.Errorf("%s gives %v", stored, inputs)
		}
		_, _ = p.Targets(data)
		_, _ = p.Missing(data)
		_, _, _ = p.Labelled(data)
	}
	if _, err := p.Restore(dataset.NewMatrix(1, p.Width())); err != nil || len(p.Features()) != p.Width() {
		t.Errorf("%s: %v", stored, err)
	}
	if _, err := p.Predictions(dataset.NewMatrix(1, p.TargetWidth())); (err != nil) != (p.TargetKind() == prep.NoTarget) {
		t.Errorf("%s: %v", stored, err)
	}
	return true
}

func TestAlteredJSON(t *testing.T) {
	stored, tables := storedPipelines(t)
	value := regexp.MustCompile(`-?[\d.]+|"[^"]*"|\[[^\[\]]*\]|\{[^{}]*\}`)
	loaded := map[bool]int{}
	for _, original := range stored {
		for start := range original {
			at := value.FindIndex(original[start:])
			if at == nil || at[0] != 0 {
				continue
			}
			for _, other := range []string{"0", "-1", "3", "1e-320", "1e99", "4611686018427387904", "null", "[]", "{}", `"x"`, `"text"`} {
				altered := fmt.Appendf(nil, "%s%s%s", original[:start], other, original[start+at[1]:])
				loaded[useStored(t, altered, tables)]++
			}
		}
	}
	if loaded[true] == 0 || loaded[false] == 0 {
		t.Errorf("altered pipelines that loaded: %v", loaded)
	}
	expectError(t, json.Unmarshal([]byte(`{"version":3,"new":1}`), new(prep.Pipeline)), "version 3", "newer")
}

func FuzzStoredPipeline(f *testing.F) {
	stored, tables := storedPipelines(f)
	for _, seed := range stored {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) { useStored(t, data, tables) })
}

func BenchmarkOneRow(b *testing.B) {
	p, _ := fit(b, table(birds), prep.Options{}, classifyBirds)
	row := table("mass,island 12,a")
	for b.Loop() {
		encode(b, p, row)
	}
}
