package command

import (
	"bytes"
	"context"
	"flag"
	"path/filepath"

	"github.com/strata/strata/internal/durable"
	"github.com/strata/strata/models/onnx"
)

var exportCommand = subcommand{
	name: "export", summary: "Write a model as ONNX, with its numeric preprocessing",
	example: "train-graph export -run runs/table-1 -out model.onnx -part encoder",
	define: func(f *flag.FlagSet) action {
		from, out := f.String("run", "", runUsage), f.String("out", "", "the .onnx `FILE` to write")
		part := f.String("part", "", "the `PART`: encoder, decoder, autoencoder or predictor; by default the whole model")
		f.StringVar(part, "output", "", "the `NAME` of one of the network's outputs, in place of a part")
		return func(_ context.Context, c *console, _ []string) error {
			if filepath.Ext(*out) != ".onnx" {
				return usagef("-out is %q; expected a name that ends in .onnx", *out)
			}
			if given(f, "part") && given(f, "output") {
				return usagef("-part and -output each say what to export; give one of the two")
			}
			m, err := loadModel(c, *from)
			if err != nil {
				return err
			}
			var file bytes.Buffer
			notes, err := onnx.Export(&file, m.Model, onnx.Part(*part))
			if err != nil {
				return badInput(err)
			}
			for _, note := range notes {
				c.warn(note)
			}
			return explainMissingFolder(durable.WriteBytes(*out, file.Bytes()))
		}
	},
}
