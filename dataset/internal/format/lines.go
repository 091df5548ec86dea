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
	text    *bufio.Reader
	line    []byte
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
	l := &Lines{request: request, stream: s, text: bufio.NewReaderSize(&meter{ctx: request.Context, from: text}, s.Size())}
	l.Read = l.scan
	if request.pipe != nil {
		l.Paused = func() bool { return l.text.Buffered()+s.Buffered() == 0 && request.pipe.paused() }
	}
	for range request.Skip {
		if _, err := l.scan(); errors.Is(err, io.EOF) {
			return nil, request.Errorf("has %d lines, and data.skip is %d", l.scanned, request.Skip)
		} else if err != nil {
			return nil, err
		}
	}
	return l, nil
}

// Sample returns the next lines without consuming them: 1,000, or 4 MiB.
func (l *Lines) Sample() ([]Line, error) {
	size := 0
	return l.Peek(func(n int, line *Line) bool {
		size += len(line.Text)
		return n < 1000 && size < 4<<20
	})
}

// Preview shows all lines to visit, and starts again. It must come before Next.
// The lines of a pipe wait in a temporary file.
func (l *Lines) Preview(visit func(Line) error) error {
	l.Paused = nil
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
		l.text, l.scanned = again.text, again.scanned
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
	l.text, l.scanned = bufio.NewReaderSize(&meter{ctx: l.request.Context, from: spool}, headBytes), l.request.Skip
	return err
}

func (l *Lines) each(visit func(Line) error) error {
	_, err := l.Take(math.MaxInt, func(line Line) (bool, error) { return false, visit(line) })
	return err
}

// Take shows lines to add until it has made rows of so many, or the text ends or pauses, and
// returns their numbers. An error of add gets the line's number.
func (l *Lines) Take(rows int, add func(Line) (added bool, err error)) (numbers []int, _ error) {
	for len(numbers) < rows && (len(numbers) == 0 || !l.Waits()) {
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

// fill gathers a line, and takes its end. It searches in windows, so that a text
// without any LF still costs linear time.
func (l *Lines) fill() error {
	for l.line = l.line[:0]; len(l.line) <= MaxLineBytes; {
		if _, err := l.text.Peek(1); errors.Is(err, io.EOF) && len(l.line) > 0 {
			return nil
		} else if err != nil {
			return err
		}
		window, _ := l.text.Peek(min(l.text.Buffered(), 512))
		part, _, _ := bytes.Cut(window, []byte("\n"))
		part, _, _ = bytes.Cut(part, []byte("\r"))
		l.line = append(l.line, part...)
		if _, _ = l.text.Discard(len(part)); len(part) < len(window) {
			end := window[len(part):]
			if end[0] == '\r' {
				end, _ = l.text.Peek(2) // An error comes again.
			}
			_, err := l.text.Discard(1 + bytes.Count(end[:min(len(end), 2)], []byte("\r\n")))
			return err
		}
	}
	return l.request.ErrorAt(l.scanned+1, "the line is longer than the limit of %d MiB", MaxLineBytes>>20)
}

func (l *Lines) scan() (Line, error) {
	if err := l.fill(); err != nil {
		return Line{}, err
	}
	l.scanned++
	text, err := l.request.toUTF8(bytes.TrimPrefix(l.line, []byte(byteOrderMark)))
	if err != nil {
		return Line{}, l.request.ErrorAt(l.scanned, "%w", err)
	}
	// DOS programs end a file with Ctrl-Z.
	return Line{l.scanned, strings.TrimSuffix(text, "\x1a")}, nil
}
