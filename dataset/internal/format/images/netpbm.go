package images

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// A comment counts as the line end that ends it.
const netpbmSpace = `(?:\s|#[^\r\n]*[\r\n])`

// netpbmHeader is a kind, a width, a height and the value of white, and one
// space before the pixels.
var (
	netpbmHeader  = regexp.MustCompile(strings.ReplaceAll(`^P([2356]) +(\d{1,9}) +(\d{1,9}) +(\d{1,5}) `, " ", netpbmSpace))
	netpbmComment = regexp.MustCompile(`#[^\r\n]*`)
)

// netpbm is a PGM or PPM file.
type netpbm struct {
	image.Config
	plain           bool
	channels, white int
	pixels          []byte
}

func parseNetpbm(r io.Reader) (netpbm, error) {
	content, err := io.ReadAll(r)
	if err != nil {
		return netpbm{}, err
	}
	match := netpbmHeader.FindSubmatch(content)
	if match == nil {
		return netpbm{}, errors.New("the header is not that of a PGM or PPM file")
	}
	var fields [4]int
	for i := range fields {
		fields[i], _ = strconv.Atoi(string(match[i+1])) // The pattern admits only short numbers.
	}
	p := netpbm{image.Config{ColorModel: color.GrayModel, Width: fields[1], Height: fields[2]}, fields[0] < 5, 1, fields[3], content[len(match[0]):]}
	if fields[0]%3 == 0 {
		p.ColorModel, p.channels = color.RGBAModel, 3
	}
	if p.white > 0xff {
		p.ColorModel = map[int]color.Model{1: color.Gray16Model, 3: color.RGBA64Model}[p.channels]
	}
	if p.white < 1 || p.white > 0xffff {
		return p, fmt.Errorf("white is %d; expected 1 to 65535", p.white)
	}
	return p, nil
}

func netpbmConfig(r io.Reader) (image.Config, error) {
	p, err := parseNetpbm(r)
	return p.Config, err
}

func decodeNetpbm(r io.Reader) (image.Image, error) {
	p, err := parseNetpbm(r)
	count := p.Width * p.Height * p.channels
	if err != nil || count > len(p.pixels) {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	if p.plain {
		p.pixels = netpbmComment.ReplaceAll(p.pixels, nil)
	}
	m, rest := image.NewRGBA(image.Rect(0, 0, p.Width, p.Height)), bytes.NewBuffer(p.pixels)
	for i := range count {
		value, err := p.sample(rest)
		if err != nil || value < 0 || value > p.white {
			return nil, cmp.Or(err, fmt.Errorf("a pixel is %d, but white is %d", value, p.white))
		}
		// A channel also fills those after it, which makes the only one grey.
		pixel := m.Pix[i/p.channels*4:]
		for c := i % p.channels; c < 3; c++ {
			pixel[c], pixel[3] = uint8((value*255+p.white/2)/p.white), 255
		}
	}
	if netpbmHeader.Match(bytes.TrimLeft(rest.Bytes(), " \t\r\n")) {
		return nil, errors.New("it holds several images; save each in a file of its own")
	}
	return m, nil
}

func (p *netpbm) sample(from *bytes.Buffer) (int, error) {
	if p.plain {
		var word string
		_, err := fmt.Fscan(from, &word)
		value, notNumber := strconv.Atoi(word)
		return value, cmp.Or(err, notNumber)
	}
	high, err := from.ReadByte()
	if p.white <= 0xff {
		return int(high), err
	}
	low, err := from.ReadByte()
	return int(high)<<8 | int(low), err
}
