package run

import (
	"math"

	"github.com/strata/strata/models/spec"
)

func (c *chooser) chooseValidation() {
	if d := &c.Spec.Data; d.Validation == (spec.Validation{}) && c.data.Rows >= 50 {
		d.Validation.Fraction = 0.15
	}
}

func (c *chooser) chooseTraining() {
	s := c.Spec
	f := &s.Finetune
	if s.Network.Head == "none" {
		return
	}
	s.Pretrain.Method = "none"
	f.Method, f.Rate, f.Decay = "adam", 0.003, new(0.1)
	f.Batch = powerOfTwo(math.Sqrt(float64(c.data.Rows)), 16, 256)
	f.Epochs = new(min(max(4000*f.Batch/c.data.Rows, 10), 200))
	f.InputDropout = new(0.1)
	if c.predicts() {
		f.Dropout, f.InputDropout = new(0.2), nil
	}
	if v := s.Data.Validation; !v.None && v != (spec.Validation{}) {
		f.Patience = new(*f.Epochs)
	}
}
