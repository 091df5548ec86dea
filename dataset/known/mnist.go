package known

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/idx"
)

// digits is a data set laid out as MNIST is: gzipped IDX files of images and of labels.
type digits struct {
	name        string
	source      source
	train, test digitFiles
}

type digitFiles struct{ images, labels published }

var mnist = digits{
	name: "mnist",
	source: source{
		mirrors: []string{
			"https://storage.googleapis.com/cvdf-datasets/mnist/",
			"https://ossci-datasets.s3.amazonaws.com/mnist/",
		},
		patience: 30 * time.Second,
	},
	train: digitFiles{
		published{"train-images-idx3-ubyte.gz", 9912422, "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"},
		published{"train-labels-idx1-ubyte.gz", 28881, "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"},
	},
	test: digitFiles{
		published{"t10k-images-idx3-ubyte.gz", 1648877, "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"},
		published{"t10k-labels-idx1-ubyte.gz", 4542, "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"},
	},
}

func (d digits) load(ctx context.Context, o Options) (train, test *dataset.Table, err error) {
	if train, err = d.table(ctx, d.train, o); err == nil {
		test, err = d.table(ctx, d.test, o)
	}
	return train, test, err
}

func (d digits) table(ctx context.Context, parts digitFiles, o Options) (*dataset.Table, error) {
	images, err := d.content(ctx, parts.images, o)
	if err != nil {
		return nil, err
	}
	labels, err := d.content(ctx, parts.labels, o)
	if err != nil {
		return nil, err
	}
	source, err := idx.OpenLabelled(&format.Request{Context: ctx, Name: d.name}, bytes.NewReader(images), bytes.NewReader(labels))
	if err != nil {
		return nil, err
	}
	return source(math.MaxInt)
}

// content returns the file's bytes, downloading them if need be.
func (d digits) content(ctx context.Context, file published, o Options) ([]byte, error) {
	dir, err := o.folder(d.name)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, file.name)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := d.source.download(ctx, file, dir, o); err != nil {
			return nil, err
		}
		content, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	if fmt.Sprintf("%x", sha256.Sum256(content)) != file.sha256 {
		return nil, fmt.Errorf("%s has the wrong checksum for %s; remove it to have it downloaded again", path, strings.ToUpper(d.name))
	}
	return content, nil
}
