package images

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"

	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"
)

// tiffOrder returns nil for what is no TIFF file.
func tiffOrder(head []byte) binary.ByteOrder {
	return map[string]binary.ByteOrder{"II*\x00": binary.LittleEndian, "MM\x00*": binary.BigEndian}[string(head[:min(len(head), 4)])]
}

// firstPage returns the short values of a TIFF file's first directory by their tags,
// and whether another follows. The library must have accepted the header.
func firstPage(content []byte) (tags map[uint16]uint16, more bool) {
	order := tiffOrder(content)
	if order == nil {
		return nil, false
	}
	directory := content[order.Uint32(content[4:]):]
	tags, rest := map[uint16]uint16{}, directory[2:]
	for range order.Uint16(directory) {
		tags[order.Uint16(rest)], rest = order.Uint16(rest[8:]), rest[12:]
	}
	return tags, len(rest) >= 4 && order.Uint32(rest) != 0
}

// decodeTIFF turns back a fax in which 0 is black, as Pillow writes it. The library gives its negative.
func decodeTIFF(r io.Reader) (image.Image, error) {
	const compression, photometric, group3, group4, blackIsZero = 259, 262, 3, 4, 1
	content, _ := io.ReadAll(r) // It is in memory.
	m, err := tiff.Decode(bytes.NewReader(content))
	tags, _ := firstPage(content)
	if grey, ok := m.(*image.Gray); ok && tags[photometric] == blackIsZero && (tags[compression] == group3 || tags[compression] == group4) {
		for i := range grey.Pix {
			grey.Pix[i] ^= 0xff
		}
	}
	return m, err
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
