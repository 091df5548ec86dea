package command

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sirupsen/logrus"
)

// plainFormatter writes lines for people: no quoting, and few digits.
type plainFormatter struct{}

func (plainFormatter) Format(entry *logrus.Entry) ([]byte, error) {
	line, fields := entry.Message, maps.Clone(entry.Data)
	if epoch, ok := fields["epoch"]; ok {
		line = fmt.Sprint(line, " ", epoch)
	}
	if stage, ok := fields["stage"]; ok {
		line = fmt.Sprint(stage, ": ", line)
	}
	if entry.Level <= logrus.WarnLevel {
		line = entry.Level.String() + ": " + line
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if value, isNumber := fields[name].(float64); isNumber {
			line += "  " + name + "=" + strconv.FormatFloat(value, 'g', 4, 64)
		} else if name != "stage" && name != "epoch" {
			line += fmt.Sprint("  ", name, "=", fields[name])
		}
	}
	return []byte(printable(line) + "\n"), nil
}

// printable keeps text from a user's file from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
