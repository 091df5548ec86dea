package format

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
)

// firstPause is how long a pipe has to bring the lines from which a table's layout is learned.
const firstPause = 50 * time.Millisecond

// plainStart finds a first line that is a row: a JSON object, or one that starts with a number.
var plainStart = regexp.MustCompile(`^\x{feff}?(\s*\{\s*"|[-+.\d][-+.\deE]*([,;\t|]|( +[-+.\deE]+)*\s*$))`)

// pipe hands on whole lines as they arrive, and knows when there are no more for now.
type pipe struct {
	ctx     context.Context
	chunks  chan []byte
	err     error // of the reading, once chunks is closed
	rest    []byte
	settled <-chan struct{}
}

// Follow reads a pipe so that a run of rows ends where the writer pauses. That needs a first
// line that leaves no doubt about the layout, or else the timing could change what is read.
func (r *Request) Follow(from io.Reader) io.Reader {
	ctx, stop := context.WithCancel(r.Context)
	p := &pipe{ctx: ctx, chunks: make(chan []byte, 1)}
	go p.pump(from)
	_ = p.receive(nil) // an error comes again
	grace, hurry := context.WithTimeout(ctx, firstPause)
	r.OnClose(func() error { hurry(); stop(); return nil })
	line, below, _ := bytes.Cut(p.rest, []byte("\n"))
	names, known := strings.FieldsFunc(strings.ToLower(string(line)), func(c rune) bool { return strings.ContainsRune(",;|\t\r\"\ufeff", c) }), 0
	for _, name := range names[:min(len(names), 100)] {
		if slices.ContainsFunc(r.Expect.Columns, func(column string) bool { return strings.EqualFold(column, strings.TrimSpace(name)) }) {
			known++
		}
	}
	isHeader := 2*known > min(len(names), len(r.Expect.Columns), 100) || bytes.Contains(line, []byte("code_1"))
	if (isHeader || plainStart.Match(line) && !r.Expect.Documents) && IsText(line) && r.Skip == 0 && !r.Transpose {
		if r.pipe, p.settled = p, grace.Done(); isHeader && len(below) == 0 && !bytes.Contains(line, []byte("{")) {
			_ = p.receive(nil)
		}
	}
	return p
}

// pump holds back a line until it is whole, and an empty row until one follows.
func (p *pipe) pump(from io.Reader) {
	defer close(p.chunks)
	buffer, held := make([]byte, headBytes), 0
	for p.err == nil {
		var n int
		n, p.err = from.Read(buffer[held:])
		held += n
		end := len(bytes.TrimRight(buffer[:bytes.LastIndexByte(buffer[:held], '\n')+1], " \t\r\n,;"))
		if p.err != nil || end == 0 && held == len(buffer) {
			end = held
		} else if end == 0 {
			continue
		} else {
			end += bytes.IndexByte(buffer[end:], '\n') + 1
		}
		select {
		case p.chunks <- slices.Clone(buffer[:end]):
			held = copy(buffer, buffer[end:held])
		case <-p.ctx.Done():
			p.err = p.ctx.Err()
		}
	}
}

// receive waits for more lines, or for giveUp.
func (p *pipe) receive(giveUp <-chan struct{}) error {
	select {
	case chunk, open := <-p.chunks:
		if p.rest = append(p.rest, chunk...); !open {
			return p.err
		}
	case <-p.ctx.Done():
		return p.ctx.Err()
	case <-giveUp:
	}
	return nil
}

func (p *pipe) Read(to []byte) (int, error) {
	for len(p.rest) == 0 {
		if err := p.receive(nil); err != nil {
			return 0, err
		}
	}
	n := copy(to, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

// paused reports whether reading on would wait for the writer.
func (p *pipe) paused() bool {
	return len(p.rest)+len(p.chunks) == 0 && p.receive(p.settled) == nil && len(p.rest) == 0
}
