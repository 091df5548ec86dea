package format

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

type decompressor func(*bufio.Reader) (io.Reader, error)

// decompressorOf returns nil for content that is not compressed.
func decompressorOf(head []byte) decompressor {
	switch {
	case len(head) >= 2 && string(head[:2]) == "\x1f\x8b":
		return func(r *bufio.Reader) (io.Reader, error) {
			z, err := gzip.NewReader(r)
			return paddedGzip{z, r}, err
		}
	case len(head) >= 10 && string(head[:3]) == "BZh" && string(head[4:10]) == "1AY&SY":
		return func(r *bufio.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	case new(zstd.Header).Decode(head) == nil:
		// With one worker there are no goroutines, and so nothing to close.
		return func(r *bufio.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }
	}
	return nil
}

// paddedGzip passes over zeros after a member, as gzip does. Tapes and some archivers add them.
type paddedGzip struct {
	*gzip.Reader
	from *bufio.Reader
}

func (z paddedGzip) Read(p []byte) (int, error) {
	z.Multistream(false)
	n, err := z.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	for next := byte(0); next == 0; {
		if next, err = z.from.ReadByte(); err != nil {
			return n, err
		}
	}
	return n, errors.Join(z.from.UnreadByte(), z.Reset(z.from))
}

func (open decompressor) expand(from *bufio.Reader, raw *meter) (*expansion, error) {
	expanded, err := open(from)
	if err != nil {
		return nil, damaged(err)
	}
	return &expansion{from: expanded, raw: raw, ahead: from}, nil
}

// Expand holds a decompressor of so many compressed bytes to the limit.
func (r *Request) Expand(decompressor io.Reader, compressed int64) io.Reader {
	return &expansion{from: decompressor, raw: &meter{ctx: r.Context, count: compressed}}
}

// expansion holds a decompressor to the limit.
type expansion struct {
	from  io.Reader
	raw   *meter
	count uint64
	// measure, if set, tries the whole file against the limit. That refuses a bomb
	// in a second, and before its rows have filled the memory.
	measure func() error
	ahead   *bufio.Reader
}

func (e *expansion) Read(p []byte) (int, error) {
	if err := errors.Join(e.raw.ctx.Err(), CheckExpansion(e.raw.count, e.count)); err != nil {
		return 0, err
	}
	if e.measure != nil && e.count > max(1<<20, MaxExpansion*uint64(e.raw.count-int64(e.ahead.Buffered()))) {
		if err := e.measure(); err != nil {
			return 0, err
		}
		e.measure = nil
	}
	n, err := e.from.Read(p)
	e.count += uint64(n)
	if err != nil && !errors.Is(err, io.EOF) && e.raw.ctx.Err() == nil {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error {
	return fmt.Errorf("the compressed data is damaged or cut short (%s)", err.Error())
}
