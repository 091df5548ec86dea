package files

import (
	"io"
	"os"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/delimited"
)

type detector struct {
	request *format.Request
	options Options
}

func (d detector) path() (format.Source, error) {
	file, err := os.Open(d.request.Name)
	if err != nil {
		return nil, err
	}
	d.request.OnClose(file.Close)
	return d.stream(file)
}

func (d detector) stream(r io.Reader) (format.Source, error) {
	s, err := format.NewStream(d.request, r)
	if err != nil {
		return nil, err
	}
	lines, err := format.NewLines(d.request, s)
	if err != nil {
		return nil, err
	}
	return delimited.Open(d.request, lines)
}
