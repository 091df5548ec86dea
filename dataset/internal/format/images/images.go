// Package images reads PNG, JPEG, TIFF, BMP, WebP, PGM and PPM files as rows of bytes.
package images

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"golang.org/x/image/draw"

	"github.com/strata/strata/dataset"
	"github.com/strata/strata/dataset/internal/format"
	"github.com/strata/strata/dataset/internal/format/folder"
)

// commonSide is the longest side that images of mixed sizes are scaled to.
const commonSide = 64

type reader struct {
	request  *format.Request
	examples *folder.Examples
	shape    dataset.Block
}

// Open reads files that are all images.
func Open(request *format.Request, files []folder.File) (format.Source, error) {
	examples, err := folder.NewExamples(request, files)
	if err != nil {
		return nil, err
	}
	r := &reader{request, examples, dataset.Block{Width: request.ImageWidth, Height: request.ImageHeight}}
	r.shape.Channels = map[string]int{"gray": 1, "rgb": 3}[request.Color]
	if e := request.Expect; e.Channels == 1 || e.Channels == 3 {
		r.settle(e.Width, e.Height, e.Channels)
	}
	if r.shape.Width == 0 || r.shape.Channels == 0 {
		if err := r.survey(); err != nil {
			return nil, err
		}
	}
	if err := format.CheckBlockWidth(r.width()); err != nil {
		return nil, fmt.Errorf("%w; scale the images with -set data.image_size=64x64", err)
	}
	return r.next, nil
}

func (r *reader) width() int { return r.shape.Width * r.shape.Height * r.shape.Channels }

// settle fills in what is still open.
func (r *reader) settle(width, height, channels int) {
	r.shape.Width, r.shape.Height, r.shape.Channels = cmp.Or(r.shape.Width, width), cmp.Or(r.shape.Height, height), cmp.Or(r.shape.Channels, channels)
}

// survey keeps a size that all images share, and else shrinks their median size.
func (r *reader) survey() error {
	var widths, heights []int
	channels := 1
	for _, file := range r.examples.Files {
		p, err := load(r.request.Context, file)
		if err != nil {
			return err
		}
		widths, heights = append(widths, p.Width), append(heights, p.Height)
		if p.inColour() {
			channels = 3
		}
	}
	slices.Sort(widths)
	slices.Sort(heights)
	last := len(widths) - 1
	width, height := widths[last/2], heights[last/2]
	if longer := max(width, height); longer > commonSide && (widths[0] != widths[last] || heights[0] != heights[last]) {
		width, height = max(1, (width*commonSide+longer/2)/longer), max(1, (height*commonSide+longer/2)/longer)
	}
	r.settle(width, height, channels)
	return nil
}

func (r *reader) next(rows int) (*dataset.Table, error) {
	files, t := r.examples.Take(rows)
	if len(files) > format.MaxImageBytes/r.width() {
		return nil, fmt.Errorf("%d images of %dx%d are past the limit of %d GiB; scale them with -set data.image_size=64x64",
			len(files), r.shape.Width, r.shape.Height, format.MaxImageBytes>>30)
	}
	values := dataset.Bytes{Rows: len(files), Cols: r.width()}
	for _, file := range files {
		p, err := load(r.request.Context, file)
		if err != nil {
			return nil, err
		}
		m, err := p.decode()
		if err != nil {
			return nil, err
		}
		if _, more := firstPage(p.content); more {
			r.request.Note("read only the first page of TIFF files with several; save each page in a file of its own to read all")
		}
		if p.isDeep() {
			r.request.Note("kept 8 bits of each 16-bit pixel; an npy file keeps all")
		}
		values.Data = r.appendPixels(values.Data, m)
	}
	block := r.shape
	block.Values, t.Block = values, &block
	return t, nil
}

// appendPixels lays the image on white, at the common size.
func (r *reader) appendPixels(to []uint8, m image.Image) []uint8 {
	canvas := image.NewRGBA(image.Rect(0, 0, r.shape.Width, r.shape.Height))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
	if m.Bounds().Size() == canvas.Rect.Size() {
		draw.Draw(canvas, canvas.Rect, m, m.Bounds().Min, draw.Over)
	} else {
		if r.request.ImageWidth == 0 {
			r.request.Note("scaled images of other sizes to %dx%d; data.image_size sets the size", r.shape.Width, r.shape.Height)
		}
		draw.BiLinear.Scale(canvas, canvas.Rect, m, m.Bounds(), draw.Over, nil)
	}
	for pixel := range slices.Chunk(canvas.Pix, 4) {
		if r.shape.Channels == 3 {
			to = append(to, pixel[:3]...)
		} else {
			// Luma, as in ITU-R BT.601.
			to = append(to, uint8((299*int(pixel[0])+587*int(pixel[1])+114*int(pixel[2])+500)/1000))
		}
	}
	return to
}
