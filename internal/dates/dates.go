// Package dates reads dates and times of day.
package dates

import "time"

var layouts = [...]string{
	time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04", "2006-01-02T15:04",
	"2006/1/2", "2006/1/2 15:04:05", "2006/1/2 15:04",
}

// Parse reads only dates that start with the year, because 03/04/2006 is two different days.
func Parse(cell string) (date time.Time, ok bool) {
	for _, layout := range layouts {
		if date, err := time.Parse(layout, cell); err == nil {
			return date, true
		}
	}
	return date, false
}
