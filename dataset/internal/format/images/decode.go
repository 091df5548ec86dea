package images

import (
	"bytes"
	"cmp"
	"context"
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
		return &codec{tiff.DecodeConfig, decodeTIFF}
	case len(head) > 12 && string(head[:4]) == "RIFF" && string(head[8:12]) == "WEBP":
		return &codec{webp.DecodeConfig, decodeWebP}
	case netpbmHeader.Match(head[:min(len(head), 4096)]):
		return &codec{netpbmConfig, decodeNetpbm}
	}
	return nil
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

func load(ctx context.Context, file folder.File) (picture, error) {
	content, err := file.ReadAll()
	if err := cmp.Or(ctx.Err(), err); err != nil {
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
	case content[0] == 'R' && bytes.Contains(content[:min(len(content), 34)], []byte("ANIM")):
		return p, p.damaged(errors.New("it is an animation; save each frame in a file of its own"))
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
