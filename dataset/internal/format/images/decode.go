package images

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"

	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/folder"
)

// maxPixelsPerByte is beyond what PNG can pack, 8 × 1,032. WebP packs one colour into a few bytes at any size.
const maxPixelsPerByte = 10_000

// codec stands in for the image package's registry, which is a global of the user's program.
type codec struct {
	config func(io.Reader) (image.Config, error)
	decode func(io.Reader) (image.Image, error)
}

func codecOf(head []byte) *codec {
	switch {
	case bytes.HasPrefix(head, []byte("\x89PNG\r\n\x1a\n")):
		return &codec{png.DecodeConfig, png.Decode}
	case bytes.HasPrefix(head, []byte("\xff\xd8\xff")):
		return &codec{jpeg.DecodeConfig, jpeg.Decode}
	case len(head) > 18 && string(head[:2]) == "BM" && string(head[15:18]) == "\x00\x00\x00":
		return &codec{bmp.DecodeConfig, bmp.Decode}
	case tiffOrder(head) != nil:
		return &codec{tiff.DecodeConfig, tiff.Decode}
	case len(head) > 12 && string(head[:4]) == "RIFF" && string(head[8:12]) == "WEBP":
		return &codec{webp.DecodeConfig, decodeWebP}
	case netpbmHeader.Match(head[:min(len(head), 4096)]):
		return &codec{netpbmConfig, decodeNetpbm}
	}
	return nil
}

// tiffOrder returns nil for what is no TIFF file.
func tiffOrder(head []byte) binary.ByteOrder {
	return map[string]binary.ByteOrder{"II*\x00": binary.LittleEndian, "MM\x00*": binary.BigEndian}[string(head[:min(len(head), 4)])]
}

// decodeWebP widens the range of a lossy image. It has luma from 16 to 235 and
// chroma from 16 to 240, but Go's colour model takes both to be from 0 to 255.
func decodeWebP(r io.Reader) (image.Image, error) {
	m, err := webp.Decode(r)
	planes, _ := m.(*image.YCbCr)
	if transparent, ok := m.(*image.NYCbCrA); ok {
		planes = &transparent.YCbCr
	}
	widen := func(plane []uint8, low, span float64) {
		for i, v := range plane {
			plane[i] = uint8(min(max((float64(v)-low)*255/span+0.5, 0), 255))
		}
	}
	if planes != nil {
		widen(planes.Y, 16, 219)
		widen(planes.Cb, 128-128*224.0/255, 224)
		widen(planes.Cr, 128-128*224.0/255, 224)
	}
	return m, err
}

// Matches reports whether head begins an image file that can be read.
func Matches(head []byte) bool { return codecOf(head) != nil }

// picture is a file whose header has been checked.
type picture struct {
	image.Config
	path    string
	codec   *codec
	content []byte
}

func load(file folder.File) (picture, error) {
	content, err := file.ReadAll()
	if err != nil {
		return picture{}, err
	}
	p := picture{path: file.Path, codec: codecOf(content), content: content}
	if p.codec == nil {
		return p, p.damaged(errors.New("it is not PNG, JPEG, TIFF, BMP, WebP, PGM or PPM"))
	}
	if p.Config, err = p.codec.config(bytes.NewReader(content)); err != nil {
		return p, p.damaged(err)
	}
	switch {
	case min(p.Width, p.Height) < 1:
		return p, p.damaged(errors.New("it has no pixels"))
	case p.Width > format.MaxPixels/p.Height:
		return p, fmt.Errorf("%s has %dx%d pixels, past the limit of %d", p.path, p.Width, p.Height, format.MaxPixels)
	case p.Width*p.Height > maxPixelsPerByte*len(content) && content[0] != 'R':
		return p, p.damaged(io.ErrUnexpectedEOF)
	}
	return p, nil
}

func (p picture) damaged(err error) error {
	return fmt.Errorf("cannot read the image %s: %s", p.path, format.CutShort(err).Error())
}

func (p picture) decode() (image.Image, error) {
	m, err := p.codec.decode(bytes.NewReader(p.content))
	if err != nil {
		return nil, p.damaged(err)
	}
	return m, nil
}

func (p picture) inColour() bool {
	if palette, ok := p.ColorModel.(color.Palette); ok {
		return slices.ContainsFunc(palette, func(c color.Color) bool { r, g, b, _ := c.RGBA(); return r != g || g != b })
	}
	// PNG's colour type 4, grey with alpha, is decoded as if it were colour.
	const colourType = 25
	greyAlpha := p.content[0] == 0x89 && p.content[colourType] == 4
	return p.ColorModel != color.GrayModel && p.ColorModel != color.Gray16Model && !greyAlpha
}

// isDeep reports whether a channel has more than 8 bits.
func (p picture) isDeep() bool {
	return p.ColorModel == color.Gray16Model || p.ColorModel == color.RGBA64Model || p.ColorModel == color.NRGBA64Model
}

// hasMorePages reports whether a TIFF file's first directory points to another.
func (p picture) hasMorePages() bool {
	order := tiffOrder(p.content)
	if order == nil {
		return false
	}
	// Reading the header has shown that the directory's entries are there.
	directory := p.content[order.Uint32(p.content[4:]):]
	next := directory[2+12*int(order.Uint16(directory)):]
	return len(next) >= 4 && order.Uint32(next) != 0
}
