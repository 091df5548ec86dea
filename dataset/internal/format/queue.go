package format

import (
	"errors"
	"io"
)

// Queue lets a reader look at the lines or rows that come next before it takes them.
type Queue[T any] struct {
	// Read returns the item after those in Ahead, or io.EOF.
	Read  func() (T, error)
	Ahead []T
	// Paused, if set, reports whether Read would wait for a pipe's writer.
	Paused func() bool
}

// Waits reports whether Next would wait for a pipe's writer.
func (q *Queue[T]) Waits() bool { return len(q.Ahead) == 0 && q.Paused != nil && q.Paused() }

// Next takes an item.
func (q *Queue[T]) Next() (item T, _ error) {
	if len(q.Ahead) == 0 {
		return q.Read()
	}
	item, q.Ahead = q.Ahead[0], q.Ahead[1:]
	return item, nil
}

// Peek shows the next items to more, counting from 1, until it returns false or they end or pause.
func (q *Queue[T]) Peek(more func(n int, item *T) bool) ([]T, error) {
	for n := 0; n == 0 || more(n, &q.Ahead[n-1]); n++ {
		if n < len(q.Ahead) {
			continue
		} else if n > 0 && q.Paused != nil && q.Paused() {
			break
		}
		item, err := q.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		q.Ahead = append(q.Ahead, item)
	}
	return q.Ahead, nil
}
