package onnx_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/models/onnx"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(5, 6)) }

func smallModel(head models.Head, hidden layers.Units) *models.Model {
	outputs := map[models.Head]int{models.Classifier: 2, models.Regressor: 1}[head]
	return randomModel(seeded(), models.Architecture{Inputs: 5, Head: head, Outputs: outputs}, hidden)
}

func exported(m *models.Model, part onnx.Part) []byte {
	var file bytes.Buffer
	must(onnx.Export(&file, m, part))
	return file.Bytes()
}

func TestWholeSuitsTheHead(t *testing.T) {
	for head, part := range map[models.Head]onnx.Part{
		models.Decoder: onnx.Autoencoder, models.NoHead: onnx.Encoder, models.Classifier: onnx.Predictor, models.Regressor: onnx.Predictor,
	} {
		if m := smallModel(head, nil); !bytes.Equal(exported(m, onnx.Whole), exported(m, part)) {
			t.Errorf("the default for the head %s is not the %s", head, part)
		}
	}
}

func TestLoadedModelsGiveTheSameBytes(t *testing.T) {
	for _, c := range allCases() {
		var file bytes.Buffer
		check(c.model.Write(&file))
		loaded := must(models.Loader{Units: []layers.Units{leaky{}, halved{}}}.Read(&file))
		if !bytes.Equal(exported(c.model, c.part), exported(loaded, c.part)) {
			t.Errorf("%s differs", c.name)
		}
	}
}

func TestTiedWeightsAreStoredOnce(t *testing.T) {
	m := must(models.New(models.Architecture{Inputs: 100, Layers: []models.Layer{{Size: 100}}, Head: models.NoHead}))
	if size := len(exported(m, onnx.Autoencoder)); size < 40_000 || size > 42_000 {
		t.Errorf("10,200 parameters take %d bytes", size)
	}
}

func TestNotes(t *testing.T) {
	table := mixedTable(seeded()).cases(seeded(), layers.Gaussian{}, models.Decoder, prep.Options{})[0].model
	words := documents(seeded()).cases(seeded(), layers.Softmax{}, models.Decoder, prep.Options{})[0].model
	clock := clockTable(seeded()).cases(seeded(), layers.Gaussian{}, models.Regressor, prep.Options{})[0].model
	for _, c := range []struct {
		model *models.Model
		part  onnx.Part
		want  []string
	}{
		{smallModel(models.Decoder, nil), onnx.Autoencoder, nil},
		{table, onnx.Encoder, []string{`"day": a date`, `"colour": a category`}},
		{table, onnx.Decoder, []string{`"day" comes back as days`, `"colour" comes back as a score`}},
		{words, onnx.Encoder, []string{"stems", "clipped"}},
		{clock, onnx.Predictor, []string{"input is float64", `output is float64, since float32 is too coarse for column "end"`}},
	} {
		notes := must(onnx.Export(io.Discard, c.model, c.part))
		if len(notes) != len(c.want) {
			t.Fatalf("got %q, want %q", notes, c.want)
		}
		for i, want := range c.want {
			if !strings.Contains(notes[i], want) {
				t.Errorf("%q lacks %q", notes[i], want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	weights := graph.NewBias("gain", 2)
	network := must(models.Define(models.Network{Name: "siamese", Widths: map[string]int{dataset.Input: 2}, Graph: func(g *graph.Graph) {
		x := g.Input(dataset.Input)
		rows, _ := graph.Dims(x)
		g.Output("y", g.Mul(x, g.Repeat(g.Param(weights), rows)))
		g.Output("total", g.SumRows(x))
		g.Output("own", g.Apply(graph.Op{Name: "mine", Rows: rows, Cols: 1, Run: func(graph.Matrix, []graph.Matrix, graph.Draws) {}}, x))
	}}))
	diverged, misfit := smallModel(models.Decoder, nil), smallModel(models.Decoder, nil)
	diverged.Top[0].Bias.Value.Data[1] = float32(math.Inf(1))
	misfit.Preprocessing = images(seeded()).cases(seeded(), layers.Binary{}, models.Decoder, prep.Options{})[0].model.Preprocessing
	script := func(export func(*onnx.Graph, onnx.Value) onnx.Value) *models.Model {
		return smallModel(models.NoHead, scripted{export: export})
	}
	for want, c := range map[string]struct {
		model *models.Model
		part  onnx.Part
	}{
		`"plain"`:                  {model: smallModel(models.Decoder, plain{layers.Gaussian{}})},
		`op "mine"`:                {network, "own"},
		`a row for each row`:       {network, "total"},
		`network "siamese"`:        {model: network},
		`no parameters`:            {model: &models.Model{}},
		`models.New`:               {},
		`decoder2.bias`:            {model: diverged},
		`does not fit`:             {model: misfit},
		`no predictor`:             {smallModel(models.NoHead, nil), onnx.Predictor},
		`no decoder`:               {smallModel(models.Classifier, nil), onnx.Decoder},
		`no autoencoder`:           {smallModel(models.Regressor, nil), onnx.Autoencoder},
		`"encodr" is not one of`:   {smallModel(models.Decoder, nil), "encodr"},
		`"stray", which is no val`: {model: script(func(g *onnx.Graph, _ onnx.Value) onnx.Value { return g.Op("Tanh", "stray") })},
		`at least one value`:       {model: script(func(g *onnx.Graph, a onnx.Value) onnx.Value { return g.Op("Mul", a, g.Constant()) })},
		`"alpha" is a bool`: {model: script(func(g *onnx.Graph, a onnx.Value) onnx.Value {
			return g.OpWith("Elu", onnx.Attributes{"alpha": true}, a)
		})},
	} {
		var file bytes.Buffer
		if _, err := onnx.Export(&file, c.model, c.part); err == nil || !strings.Contains(err.Error(), want) || file.Len() > 0 {
			t.Errorf("got %v and %d bytes, want an error with %s", err, file.Len(), want)
		}
	}
}

func TestWriterErrorIsReturned(t *testing.T) {
	reader, writer := io.Pipe()
	check(reader.Close())
	if _, err := onnx.Export(writer, smallModel(models.Decoder, nil), onnx.Whole); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
