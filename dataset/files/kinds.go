package files

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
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
	"csv":     {"a delimited table", "delimiter decimal encoding header skip missing_cells", false},
	"xlsx":    {"an xlsx workbook", "decimal header skip missing_cells", true},
	"parquet": {"a Parquet file", "missing_cells", false},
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

func (d detector) acceptOptions(format string) error {
	k := kinds[format]
	if forced := d.options.Format; forced != "" && forced != format {
		return fmt.Errorf("is %s, but data.format is %s", k.name, forced)
	}
	for _, key := range d.options.set() {
		if !slices.Contains(strings.Fields(k.keys), key) {
			return fmt.Errorf("is read as %s, to which data.%s does not apply; remove the key, or name another format with data.format", k.name, key)
		}
	}
	return nil
}

// foreignFormats are mistaken for others unless they are recognised.
var foreignFormats = []struct{ magic, advice string }{
	{"\xd0\xcf\x11\xe0", "an xls file or a workbook with a password; save it as xlsx without one"},
	{"\x89HDF", "an HDF5 file; save its array as npy"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd; decompress it, or use gzip"},
	{"\xfd7zXZ", "compressed with xz; decompress it, or use gzip"},
	{"7z\xbc\xaf", "a 7z archive; unpack it"},
	{"Rar!\x1a", "a RAR archive; unpack it"},
	{"ARROW1\x00", "an Arrow or Feather file; save it as Parquet"},
	{"SQLite format 3\x00", "an SQLite database; export a table as CSV"},
	{"%PDF-", "a PDF file; extract its text or its table first"},
	{"\x80\x02", "a Python pickle; save the data as npy, npz or Parquet"},
	{"\x80\x03", "a Python pickle; save the data as npy, npz or Parquet"},
	{"\x80\x04", "a Python pickle; save the data as npy, npz or Parquet"},
	{"\x80\x05", "a Python pickle; save the data as npy, npz or Parquet"},
	{"version https://git-lfs", "a Git LFS pointer; fetch the data with git lfs pull"},
}

var foreignTexts = []struct {
	start  *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:|^\s*\[\s*\[\s*-?\d`), "JSON; save it as CSV or Parquet"},
	{regexp.MustCompile(`(?i)^\s*<(!doctype html|html|\?xml)`), "HTML or XML, as a download that failed often is; expected the data itself"},
	{regexp.MustCompile(`(?i)^(\s|%[^\n]*\n)*@relation\s`), "an ARFF file; save it as CSV"},
}

// foreign explains a format that is known but not read.
func foreign(head []byte) error {
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	for _, f := range foreignFormats {
		if bytes.HasPrefix(head, []byte(f.magic)) {
			return fmt.Errorf("is %s", f.advice)
		}
	}
	for _, f := range foreignTexts {
		if f.start.Match(head) {
			return fmt.Errorf("is %s", f.advice)
		}
	}
	return nil
}
