package files

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
)

// foreignFormats are mistaken for others unless they are recognised.
var foreignFormats = []struct{ magic, advice string }{
	{"\xd0\xcf\x11\xe0", "an xls file or a workbook with a password; save it as xlsx without one"},
	{"\x89HDF", "an HDF5 file; save its array as npy"},
	{"\xfd7zXZ", "compressed with xz; decompress it, or use gzip or zstd"},
	{"7z\xbc\xaf", "a 7z archive; unpack it"},
	{"Rar!\x1a", "a RAR archive; unpack it"},
	{"ARROW1\x00", "an Arrow or Feather file; save it as Parquet"},
	{"SQLite format 3\x00", "an SQLite database; export a table as CSV"},
	{"%PDF-", "a PDF file; extract its text or its table first"},
	{"II+\x00", "a BigTIFF image; save it as PNG or TIFF"},
	{"version https://git-lfs", "a Git LFS pointer; fetch the data with git lfs pull"},
}

var foreignTexts = []struct {
	start  *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^\s*(\[\s*\{|\{\s*\n)\s*"[^"]*"\s*:|^\s*\[\s*\[\s*-?\d`), "one JSON value; save it as JSON Lines, with an object on each line"},
	{regexp.MustCompile(`^GIF8[79]a`), "a GIF image; save it as PNG"},
	{regexp.MustCompile(`(?i)^\s*<(!doctype html|html|\?xml)`), "HTML or XML, as a download that failed often is; expected the data itself"},
	{regexp.MustCompile(`^P[14]\r?\n(#.*\n)*\d+ \d+\r?\n`), "a PBM bitmap; save it as PNG"},
}

// foreign explains a format that is known but not read.
func foreign(head []byte) error {
	head = bytes.TrimPrefix(head, []byte("\ufeff"))
	if len(head) > 1 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5 {
		return errors.New("is a Python pickle; save the data as npy, npz or Parquet")
	}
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
