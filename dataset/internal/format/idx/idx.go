// Package idx reads the IDX format, in which MNIST is published: two zero
// bytes, an element type, a count of dimensions, each dimension's size, and the
// elements, all big-endian.
package idx

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/array"
)

var elements = map[byte]array.Element{
	0x08: {Kind: 'u', Size: 1},
	0x09: {Kind: 'i', Size: 1},
	0x0b: {Kind: 'i', Size: 2, BigEndian: true},
	0x0c: {Kind: 'i', Size: 4, BigEndian: true},
	0x0d: {Kind: 'f', Size: 4, BigEndian: true},
	0x0e: {Kind: 'f', Size: 8, BigEndian: true},
}

var labelsName = strings.NewReplacer("images-idx3", "labels-idx1", "images.idx3", "labels.idx1")

// Matches reports whether head, the first bytes of a file, begins an IDX file.
func Matches(head []byte) bool {
	if len(head) < 4 || head[0] != 0 || head[1] != 0 {
		return false
	}
	_, known := elements[head[2]]
	return known && head[3] >= 1 && head[3] <= format.MaxDimensions
}

// Open reads an IDX file in runs of rows. Images that are named as MNIST's are
// come with the labels that lie beside them, as a column that is no target.
func Open(request *format.Request, s *format.Stream) (format.Source, error) {
	images, shape, err := open(request, s)
	dir, name := filepath.Split(request.Path)
	path := dir + labelsName.Replace(name)
	if info, absent := os.Stat(path); err != nil || request.Transpose || len(shape) != 3 || absent != nil || path == request.Path || !info.Mode().IsRegular() {
		return images, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	request.OnClose(file.Close)
	labels, err := openLabels(request, file, shape[0])
	if err != nil {
		request.Note("left out %s, which does not hold %d labels", path, shape[0])
		return images, nil
	}
	request.Note("read the column %q from %s", format.LabelColumn, path)
	return array.Join([]format.Source{images, labels}, ""), nil
}

// OpenLabelled reads a file of images and one of their labels, which are the target.
func OpenLabelled(request *format.Request, imageFile, labelFile io.Reader) (format.Source, error) {
	s, err := format.NewStream(request, imageFile)
	if err != nil {
		return nil, err
	}
	images, shape, err := open(request, s)
	if err != nil {
		return nil, err
	}
	labels, err := openLabels(request, labelFile, shape[0])
	return array.Join([]format.Source{images, labels}, format.LabelColumn), err
}

func open(request *format.Request, s *format.Stream) (format.Source, []int, error) {
	a, err := readHeader(s)
	if err != nil {
		return nil, nil, err
	}
	source, err := array.Open(request, a)
	return source, a.Shape, err
}

func openLabels(request *format.Request, file io.Reader, count int) (format.Source, error) {
	var a array.Array
	s, err := format.NewStream(request, file)
	if err == nil {
		a, err = readHeader(s)
	}
	if err != nil || !slices.Equal(a.Shape, []int{count}) {
		return nil, cmp.Or(err, fmt.Errorf("the file of labels does not hold one for each of the %d images", count))
	}
	a.Name = format.LabelColumn
	return array.OpenColumns(request, a)
}

// readHeader leaves the stream at the first value.
func readHeader(s *format.Stream) (array.Array, error) {
	head, err := s.Head()
	if err != nil || !Matches(head) {
		return array.Array{}, cmp.Or(err, fmt.Errorf("not an IDX file: it begins with % x", head[:min(len(head), 4)]))
	}
	a, words := array.Array{Element: elements[head[2]], Open: func() (io.Reader, error) { return s.Rest(), nil }}, make([]uint32, 1+head[3])
	err = binary.Read(s, binary.BigEndian, words)
	for _, size := range words[1:] {
		a.Shape = append(a.Shape, int(size))
	}
	return a, format.CutShort(err)
}
