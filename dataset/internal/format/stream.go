package format

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
)

const headBytes = 64 << 10

// Stream is a file's bytes, decompressed.
type Stream struct {
	*bufio.Reader
	request *Request
	// stored is the file as it lies on disk, or nil for a pipe.
	stored     *io.SectionReader
	compressed bool
	raw        *meter
}

// NewStream reads from r, through gzip, bzip2 or zstd where the content asks for it.
func NewStream(request *Request, r io.Reader) (*Stream, error) {
	s, size := &Stream{request: request}, headBytes
	if stored, ok := r.(*io.SectionReader); ok {
		s.stored, r = stored, io.NewSectionReader(stored, 0, stored.Size())
		size = int(min(stored.Size()+1024, headBytes)) // a server reads thousands of small ones a second
	}
	raw := &meter{ctx: request.Context, from: r}
	s.raw, s.Reader = raw, bufio.NewReaderSize(raw, size)
	head, err := s.Head()
	if err != nil {
		return nil, err
	}
	open := decompressorOf(head)
	if open == nil {
		return s, nil
	}
	e, err := open.expand(s.Reader, raw)
	if err != nil {
		return nil, err
	}
	if stored := s.stored; stored != nil {
		e.measure = func() error {
			again := &meter{ctx: request.Context, from: io.NewSectionReader(stored, 0, stored.Size())}
			whole, err := open.expand(bufio.NewReader(again), again)
			if err == nil {
				_, err = io.Copy(io.Discard, whole)
			}
			return err
		}
	}
	s.compressed, s.Reader = true, bufio.NewReaderSize(e, headBytes)
	if head, err = s.Head(); err == nil && decompressorOf(head) != nil {
		err = errors.New("is compressed twice, and the limit is once; decompress it first")
	}
	return s, err
}

// Head returns the next 64 KiB, or all that is left or has arrived, without consuming them.
func (s *Stream) Head() ([]byte, error) {
	size := s.Size()
	if s.request.pipe != nil {
		_, _ = s.Peek(1) // an error comes again
		size = max(s.Buffered(), 1)
	}
	head, err := s.Peek(size)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// Rest returns what has not been consumed: an *io.SectionReader, where it lies
// on disk as it is.
func (s *Stream) Rest() io.Reader {
	if s.stored == nil || s.compressed {
		return s.Reader
	}
	at := s.raw.count - int64(s.Buffered())
	return io.NewSectionReader(s.stored, at, s.stored.Size()-at)
}

// spool returns a temporary file that lasts as long as the request.
func (r *Request) spool() (*os.File, error) {
	spool, err := os.CreateTemp("", "strata-*")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	if os.Remove(spool.Name()) != nil {
		r.OnClose(func() error { return os.Remove(spool.Name()) })
	}
	r.OnClose(spool.Close)
	return spool, nil
}

// RandomAccess returns the bytes of a stream that nothing has consumed. Those
// of a pipe or a compressed file go to a temporary file first.
func (s *Stream) RandomAccess() (*io.SectionReader, error) {
	if s.stored != nil && !s.compressed {
		return s.stored, nil
	}
	spool, err := s.request.spool()
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(spool, s.Reader)
	if err != nil {
		return nil, err
	}
	s.stored, s.compressed = io.NewSectionReader(spool, 0, size), false
	return s.stored, nil
}

// meter counts bytes, and stops when its context does. It repeats its first
// error, which bufio reports only once.
type meter struct {
	ctx   context.Context
	from  io.Reader
	count int64
	err   error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err == nil {
		m.err = m.ctx.Err()
	}
	if m.err == nil {
		n, m.err = m.from.Read(p)
		m.count += int64(n)
	}
	return n, m.err
}

// CutShort words the error of a read that needed more bytes than there were.
func CutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short: it ends before the data that it announces")
	}
	return err
}
