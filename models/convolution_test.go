package models_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/graph"
	"github.com/strata/strata/layers"
	"github.com/strata/strata/models"
	"github.com/strata/strata/trainers"
	"github.com/strata/strata/trainers/optimize"
)

// oneBarEach returns 7 x 6 images of one bar each, and whether it is upright.
func oneBarEach() dataset.Set {
	x, y := dataset.NewMatrix(13, 42), dataset.NewMatrix(13, 2)
	for i := range x.Rows {
		y.Row(i)[i/7] = 1
		for k := range x.Cols {
			if k/6 == i || k%6 == i-7 {
				x.Row(i)[k] = 1
			}
		}
	}
	return dataset.Set{dataset.Input: x, dataset.Target: y}
}

func convolutional(head models.Head, outputs int) *models.Model {
	return must(models.New(models.Architecture{
		Inputs: 42, Image: graph.Image{Height: 7, Width: 6, Channels: 1}, Head: head, Outputs: outputs,
		Layers: []models.Layer{
			{Kind: layers.Conv, Size: 4, Kernel: 3, Padding: graph.Same, Units: layers.Rectified{}, Init: layers.Glorot},
			{Kind: layers.MaxPool, Kernel: 2, Padding: graph.Same},
			{Kind: layers.Conv, Size: 5, Kernel: 2, Stride: 2, Padding: 1}, {Size: 6},
		},
	}))
}

func TestEveryMethodPretrainsAConvolutionalClassifier(t *testing.T) {
	s := trainers.Schedule{Optimizer: optimize.Adam{Rate: 0.05}, Batch: 13, Epochs: 2}
	for _, method := range []trainers.Method{trainers.RBM{}, trainers.Autoassociator{}, trainers.Supervised{}, trainers.PartiallySupervised{}} {
		m, fresh, tuning := convolutional(models.Classifier, 2), convolutional(models.Classifier, 2), s
		pretraining := trainers.Pretraining{Lessons: []trainers.Lesson{{Method: method, Schedule: s, BiasFromData: true}}}
		results := must(m.Train(t.Context(), &trainers.Trainer{}, trainers.Data{Train: oneBarEach()}, models.Recipe{Pretraining: pretraining}))
		if len(results) != 3 || slices.Equal(m.Encoder[2].Weights.Value.Data, fresh.Encoder[2].Weights.Value.Data) {
			t.Errorf("%T took %d stages, or left the second convolution alone", method, len(results))
		}
		tuning.Epochs = 80
		must(m.Train(t.Context(), &trainers.Trainer{}, trainers.Data{Train: oneBarEach()}, models.Recipe{FineTuning: &trainers.FineTuning{Schedule: tuning}}))
		if errors := must(m.Evaluate(t.Context(), oneBarEach()))["error_rate"]; errors > 0 {
			t.Errorf("after %T, the error rate is %g", method, errors)
		}
	}
}

func TestAConvolutionalAutoencoderIsUnrolledAndSaved(t *testing.T) {
	m, tied, x := convolutional(models.Decoder, 0), convolutional(models.NoHead, 0), oneBarEach()[dataset.Input]
	s := trainers.Schedule{Optimizer: optimize.Adam{Rate: 0.05}, Batch: 5, Epochs: 2}
	for _, each := range []*models.Model{m, tied} {
		pretraining := trainers.Pretraining{Lessons: []trainers.Lesson{{Method: trainers.RBM{}, Schedule: s}}, Sample: true}
		must(each.Train(t.Context(), &trainers.Trainer{}, trainers.Data{Train: oneBarEach()}, models.Recipe{Pretraining: pretraining}))
	}
	var file bytes.Buffer
	must(0, m.Write(&file))
	loaded, started := must(models.Read(&file)), convolutional(models.Decoder, 0)
	must(0, started.StartFrom(loaded))
	for name, other := range map[string]*models.Model{"tied": tied, "loaded": loaded, "started from it": started} {
		if !slices.Equal(must(other.Reconstruct(x)).Data, must(m.Reconstruct(x)).Data) {
			t.Errorf("the %s model reconstructs otherwise than the unrolled one", name)
		}
	}
}

func TestWindowsThatDoNotFitAreRefused(t *testing.T) {
	conv, pool := models.Layer{Kind: layers.Conv, Size: 2, Kernel: 3}, models.Layer{Kind: layers.AveragePool, Kernel: 2}
	for want, a := range map[string]models.Architecture{
		"layer2: its input is a dense layer":    {Inputs: 6, Layers: []models.Layer{{Size: 4}, conv}},
		"layer3: a kernel of 3 does not fit":    {Inputs: 6, Layers: []models.Layer{conv, pool, conv}},
		"cannot reconstruct its input":          {Inputs: 6, Layers: []models.Layer{pool, conv}},
		"6 inputs, but images of 3×3×1 have 9":  {Inputs: 6, Image: graph.Image{Height: 3, Width: 3, Channels: 1}, Layers: []models.Layer{conv}},
		"a fully connected layer has no window": {Inputs: 6, Layers: []models.Layer{{Size: 2, Kernel: 3}}},
	} {
		if _, err := models.New(a); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
