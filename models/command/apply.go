package command

import (
	"context"
	"errors"
	"flag"
	"path/filepath"
	"strings"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/models/tabular"
)

var encodeCommand = subcommand{
	name: "encode", summary: "Write each row's code",
	example: "train-graph encode -run runs/table-1 -in table.csv -keep id -out codes.csv",
	define: func(f *flag.FlagSet) action {
		flags := defineApplyFlags(f)
		layer := f.Int("layer", 0, "give the features of hidden layer `N`, from 1, in place of the top one's")
		output := f.String("output", "", "give the network's output of this `NAME`, in place of the code")
		return flags.applying(func(m tabular.Model, t *dataset.Table) (codes *dataset.Table, err error) {
			switch {
			case given(f, "layer") && given(f, "output"):
				err = errors.New("-layer and -output each say what to write; give one of the two")
			case given(f, "layer"):
				codes, err = m.Features(*layer, t)
			case given(f, "output"):
				codes, err = m.Output(*output, t)
			default:
				codes, err = m.Encode(t)
			}
			if err == nil && len(flags.keep) == 0 && strings.EqualFold(filepath.Ext(flags.out), ".npy") {
				codes = asBlock(codes)
			}
			return codes, err
		})
	},
}

var decodeCommand = subcommand{
	name: "decode", summary: "Turn codes back into rows, in the original columns and units",
	example: "train-graph decode -run runs/table-1 -in codes.csv",
	define: func(f *flag.FlagSet) action {
		flags := defineApplyFlags(f)
		flags.codes = true
		return flags.applying(tabular.Model.Decode)
	},
}

var reconstructCommand = subcommand{
	name: "reconstruct", summary: "Encode and decode each row",
	example: "train-graph reconstruct -run runs/table-1 -in table.csv",
	define:  func(f *flag.FlagSet) action { return defineApplyFlags(f).applying(tabular.Model.Reconstruct) },
}

var predictCommand = subcommand{
	name: "predict", summary: "Write each row's predicted class with its probabilities, or its predicted numbers",
	example: "train-graph predict -run runs/table-1 -in new.csv -keep id,date",
	define: func(f *flag.FlagSet) action {
		share := f.Float64("interval", 0, "add the bounds lower and upper, between which this `SHARE` of a regressor's targets lies, such as 0.9")
		return defineApplyFlags(f).applying(func(m tabular.Model, t *dataset.Table) (*dataset.Table, error) {
			if given(f, "interval") {
				return m.PredictInterval(t, *share)
			}
			return m.Predict(t)
		})
	},
}

var scoreCommand = subcommand{
	name: "score", summary: "Write each row's anomaly score, and a flag",
	example: "train-graph score -run runs/table-1 -in new.csv -shares",
	define: func(f *flag.FlagSet) action {
		var o tabular.ScoreOptions
		f.BoolVar(&o.Shares, "shares", false, "add each column's share of the score")
		f.BoolVar(&o.FreeEnergy, "free-energy", false, "score by an RBM's free energy, in place of the reconstruction error")
		f.BoolVar(&o.Reconstruction, "reconstruction", false, "score by the squared reconstruction error, in place of the neighbours")
		threshold := f.Float64("threshold", 0, "flag scores above `X`, in place of the run's own threshold")
		return defineApplyFlags(f).applying(func(m tabular.Model, t *dataset.Table) (*dataset.Table, error) {
			if given(f, "threshold") {
				o.Threshold = threshold
			}
			return m.Score(t, o)
		})
	},
}

// applyFlags are those of the commands that write a row for each row that they read.
type applyFlags struct {
	*inputFlags
	out  string
	keep columnList
}

func defineApplyFlags(f *flag.FlagSet) *applyFlags {
	a := &applyFlags{inputFlags: defineInputFlags(f)}
	a.verbatim = true
	f.StringVar(&a.out, "out", "", "write to this .csv, .tsv or .npy `FILE`, in place of CSV to standard output")
	f.Var(&a.keep, "keep", "copy these `COLUMNS`, separated by commas, to the output")
	return a
}

func (f *applyFlags) applying(apply func(tabular.Model, *dataset.Table) (*dataset.Table, error)) action {
	return func(ctx context.Context, c *console, _ []string) error {
		m, err := loadModel(c, f.run)
		if err != nil {
			return err
		}
		writer, err := openOutput(c, f.out, f.run, f.in)
		if err != nil {
			return err
		}
		defer writer.Discard()
		err = f.each(ctx, c, m.Model, func(t *dataset.Table) error {
			result, err := apply(m, t)
			if err == nil {
				err = tabular.Keep(result, t, f.keep...)
			}
			if err != nil {
				return badInput(err)
			}
			return writer.Write(result)
		})
		if err != nil {
			return err
		}
		return writer.Close()
	}
}

// asBlock drops the columns' names, so that an npy file holds float32.
func asBlock(t *dataset.Table) *dataset.Table {
	values := dataset.NewMatrix(t.Len(), len(t.Columns))
	for j, column := range t.Columns {
		for i, number := range column.Numbers {
			values.Data[i*values.Cols+j] = float32(number)
		}
	}
	return &dataset.Table{Block: &dataset.Block{Values: values}}
}
