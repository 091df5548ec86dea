package command

import (
	"context"
	"flag"
	"path/filepath"
	"strings"

	"github.com/strata/strata/models/internal/apply"
	"github.com/strata/strata/models/run"
)

var sampleCommand = subcommand{
	name: "sample", stock: true, summary: "Draw new rows or images from an RBM, a deep belief net or a variational autoencoder",
	example: "train-graph sample -run runs/mnist-rbm-1 -n 100 -out digits.png",
	define: func(f *flag.FlagSet) action {
		from, n := f.String("run", "", runUsage), f.Int("n", 100, "draw `N` rows; 100 by default")
		out := f.String("out", "", "write to this .csv, .tsv, .npy, .jsonl or .parquet `FILE`, or a sheet of images to a .png, in place of CSV to standard output")
		sampler := apply.DefineSampler(f)
		f.BoolVar(&sampler.Means, "means", false, "give the visible units' means in place of their states; a sheet of images does by default")
		return func(ctx context.Context, c *console, _ []string) error {
			if *n < 1 || sampler.Steps < 1 {
				return usagef("-n is %d and -steps %d; expected 1 or more", *n, sampler.Steps)
			}
			m, err := loadModel(c, *from)
			if err != nil {
				return err
			}
			if m.Model.IsVariational() && given(f, "steps") {
				return usagef("-steps is for Gibbs sampling, but a variational autoencoder decodes codes from its prior")
			}
			if strings.EqualFold(filepath.Ext(*out), ".png") {
				sampler.Means = sampler.Means || !given(f, "means")
				return explainMissingFolder(run.WriteSheet(ctx, *out, m.Model, *n, *sampler))
			}
			writer, err := openOutput(c, *out, *from)
			if err != nil {
				return err
			}
			defer writer.Discard()
			for ; sampler.FirstRow < *n; sampler.FirstRow += rowsAtOnce {
				t, err := m.Sample(ctx, min(rowsAtOnce, *n-sampler.FirstRow), *sampler)
				if err != nil {
					return badInput(err)
				}
				if err := writer.Write(t); err != nil {
					return err
				}
			}
			return writer.Close()
		}
	},
}
