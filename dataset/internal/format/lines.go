package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"strings"
)

// Line is a line of text without its end, and its number from 1.
type Line struct {
	Number int
	Text   string
}

// Lines reads a text's lines as UTF-8. They may end in LF, CRLF or CR.
type Lines struct {
	Queue[Line]
	request *Request
	stream  *Stream
	scanner *bufio.Scanner
	scanned int
}

// NewLines returns the lines of a stream, after those that the request skips.
func NewLines(request *Request, s *Stream) (*Lines, error) {
	head, err := s.Head()
	if err != nil {
		return nil, err
	}
	e, err := request.encodingOf(head)
	if err != nil {
		return nil, err
	}
	var text io.Reader = s
	if e != nil {
		text = e.NewDecoder().Reader(s)
	}
	l := &Lines{request: request, stream: s, scanner: newScanner(text)}
	l.Read = l.scan
	for range request.Skip {
		if _, err := l.scan(); errors.Is(err, io.EOF) {
			return nil, request.Errorf("has %d lines, and data.skip is %d", l.scanned, request.Skip)
		} else if err != nil {
			return nil, err
		}
	}
	return l, nil
}

func newScanner(text io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, headBytes), MaxLineBytes)
	scanner.Split(lineSplitter())
	return scanner
}

// lineSplitter remembers how far it has searched, so that a long line that
// arrives in small pieces still costs linear time.
func lineSplitter() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		end := searched
		for end < len(data) {
			window := data[end:min(end+256, len(data))]
			if at := indexLineEnd(window); at >= 0 {
				end += at
				break
			}
			end += len(window)
		}
		switch rest := data[end:]; {
		case bytes.HasPrefix(rest, []byte("\r\n")):
			advance = end + 2
		case len(rest) > 1, len(rest) == 1 && (atEOF || rest[0] == '\n'):
			advance = end + 1
		case atEOF && len(data) > 0:
			advance = end
		default:
			searched = end
			return 0, nil, nil
		}
		searched = 0
		return advance, data[:end], nil
	}
}

func indexLineEnd(data []byte) int {
	feed := bytes.IndexByte(data, '\n')
	if feed >= 0 {
		data = data[:feed]
	}
	if at := bytes.IndexByte(data, '\r'); at >= 0 {
		return at
	}
	return feed
}

// Sample returns the next lines without consuming them: 1,000, or 4 MiB.
func (l *Lines) Sample() ([]Line, error) {
	size := 0
	return l.Peek(func(n int, line *Line) bool {
		size += len(line.Text)
		return n < 1000 && size < 4<<20
	})
}

// PreviewSample shows the lines of the sample to visit.
func (l *Lines) PreviewSample(visit func(Line) error) error {
	sample, err := l.Sample()
	for _, line := range sample {
		if err := visit(line); err != nil {
			return l.request.ErrorAt(line.Number, "%w", err)
		}
	}
	return err
}

// Preview shows all lines to visit, and starts again. It must come before Next.
// The lines of a pipe wait in a temporary file.
func (l *Lines) Preview(visit func(Line) error) error {
	if l.stream.stored == nil {
		return l.previewPipe(visit)
	}
	if err := l.each(visit); err != nil {
		return err
	}
	s, err := NewStream(l.request, l.stream.stored)
	if err != nil {
		return err
	}
	again, err := NewLines(l.request, s)
	if err == nil {
		l.scanner, l.scanned = again.scanner, again.scanned
	}
	return err
}

func (l *Lines) previewPipe(visit func(Line) error) error {
	spool, err := l.request.spool()
	if err != nil {
		return err
	}
	out := bufio.NewWriter(spool)
	err = l.each(func(line Line) error {
		_, err := out.WriteString(line.Text + "\n")
		return errors.Join(err, visit(line))
	})
	if err := errors.Join(err, out.Flush()); err != nil {
		return err
	}
	_, err = spool.Seek(0, io.SeekStart)
	l.scanner, l.scanned = newScanner(&meter{ctx: l.request.Context, from: spool}), l.request.Skip
	return err
}

func (l *Lines) each(visit func(Line) error) error {
	_, err := l.Take(math.MaxInt, func(line Line) (bool, error) { return false, visit(line) })
	return err
}

// Take shows lines to add until it has made rows of so many, or the text ends, and
// returns their numbers. An error of add gets the line's number.
func (l *Lines) Take(rows int, add func(Line) (added bool, err error)) (numbers []int, _ error) {
	for len(numbers) < rows {
		line, err := l.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if added, err := add(line); err != nil {
			return nil, l.request.ErrorAt(line.Number, "%w", err)
		} else if added {
			numbers = append(numbers, line.Number)
		}
	}
	return numbers, nil
}

func (l *Lines) scan() (Line, error) {
	more := l.scanner.Scan()
	// After an error the scanner still offers what it holds, half a line included.
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return Line{}, l.request.ErrorAt(l.scanned+1, "the line is longer than the limit of %d MiB", MaxLineBytes>>20)
	case err != nil:
		return Line{}, err
	case !more:
		return Line{}, io.EOF
	}
	l.scanned++
	text, err := l.request.toUTF8(bytes.TrimPrefix(l.scanner.Bytes(), []byte(byteOrderMark)))
	if err != nil {
		return Line{}, l.request.ErrorAt(l.scanned, "%w", err)
	}
	// DOS programs end a file with Ctrl-Z.
	return Line{l.scanned, strings.TrimSuffix(text, "\x1a")}, nil
}
