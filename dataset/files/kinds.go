package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/strata/strata/dataset/internal/keys"
)

// kind is a value of Options.Format.
type kind struct {
	// name completes "the file is ...".
	name string
	// keys lists the options that apply.
	keys string
	// parts says that a part of the file can be addressed.
	parts bool
}

var kinds = map[string]kind{
	"csv":     {"a delimited table", "delimiter decimal encoding header skip missing_cells transpose", false},
	"xlsx":    {"an xlsx workbook", "decimal header skip missing_cells transpose", true},
	"parquet": {"a Parquet file", "missing_cells", false},
	"jsonl":   {"JSON Lines", "encoding skip missing_cells", false},
	"arff":    {"an ARFF file", "encoding skip missing_cells", false},
	"npy":     {"an npy array", "transpose", false},
	"npz":     {"an npz file", "transpose", true},
	"idx":     {"an IDX array", "transpose", false},
	"libsvm":  {"LIBSVM text", "encoding skip zero_based", false},
	"mtx":     {"a Matrix Market file", "encoding skip transpose", false},
	"mat":     {"a MATLAB file", "transpose", true},
	"images":  {"images", "labelled image_size color", false},
	"text":    {"documents", "encoding skip labelled", false},
}

// accept refuses options and addresses that a format has no use for.
func (d detector) accept(format string) error {
	if k := kinds[format]; d.request.Part != "" && !k.parts {
		return fmt.Errorf("is read as %s, which has no parts; leave out \":%s\"", k.name, d.request.Part)
	}
	return d.acceptOptions(format)
}

var errSkipInDocument = errors.New("is read as one document a file, to which data.skip does not apply; remove the key")

func (d detector) acceptOneDocument() error {
	if d.options.Skip > 0 {
		return errSkipInDocument
	}
	return d.accept("text")
}

func (d detector) acceptOptions(format string) error {
	k := kinds[format]
	if forced := d.options.Format; forced != "" && forced != format {
		return fmt.Errorf("is %s, but data.format is %s", k.name, forced)
	}
	if strings.Contains(k.keys, "missing_cells") || format == "text" {
		k.keys += " na_labels"
	}
	for _, key := range keys.Given(d.options) {
		if key != "format" && !slices.Contains(strings.Fields(k.keys), key) {
			return fmt.Errorf("is read as %s, to which data.%s does not apply; remove the key, or name another format with data.format", k.name, key)
		}
	}
	return nil
}
