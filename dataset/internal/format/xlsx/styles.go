package xlsx

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// The kinds of time. excelize tells no cell's format, so each kind gets one that
// writes its mark before the number of days, for spellTime. No text can hold a mark.
const (
	date     = "\x01"
	clock    = "\x02"
	dateTime = "\x03"
	duration = "\x04"
)

var elapsed = regexp.MustCompile(`\[(h+|m+|s+)\]`)

// literals are the parts of a number format that are shown as they stand, and
// its colours and locales.
var literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*[^\]hms][^\]]*\]|general|am/pm`)

// showFullValues changes the loaded styles, so that a number is given with all
// its digits and a time with its mark, however the sheet shows them.
func showFullValues(book *excelize.File) error {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]string{}
	if formats := book.Styles.NumFmts; formats != nil {
		for _, f := range formats.NumFmt {
			custom[f.NumFmtID] = f.FormatCode
		}
	}
	// No format has this number. General, which is 0, would round to ten digits.
	none := -1
	replacements := map[string]*int{"": &none}
	ids := make([]*int, len(book.Styles.CellXfs.Xf))
	for i := range ids {
		id := book.Styles.CellXfs.Xf[i].NumFmtID
		if id == nil {
			continue
		}
		code := builtInKind(*id)
		if original, ok := custom[*id]; ok {
			code = kindOf(original)
		}
		if len(code) == 1 {
			code = fmt.Sprintf(`"%s"0.00000000000;"%[1]s-"0.00000000000`, code)
		}
		if replacements[code] == nil {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
			if err != nil {
				return err
			}
			replacements[code] = book.Styles.CellXfs.Xf[style].NumFmtID
		}
		ids[i] = replacements[code]
	}
	// Only now: NewStyle would take a style with the number -1 for any format that is new.
	for i, id := range ids {
		book.Styles.CellXfs.Xf[i].NumFmtID = id
	}
	return nil
}

// builtInKind knows the formats that ECMA-376 numbers, those of East Asia and Thailand too.
func builtInKind(id int) string {
	switch {
	case id == 22, id == 77:
		return dateTime
	case id == 46, id == 79:
		return duration
	case id >= 18 && id <= 21, id >= 32 && id <= 35, id == 45, id == 47, id == 75, id == 76, id == 78, id == 80:
		return clock
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return date
	}
	return ""
}

// kindOf returns the kind of time that a custom format shows, or else a format to use, which is "" for a plain number.
func kindOf(code string) string {
	if len(code) > 1 && strings.Trim(code, "0") == "" {
		return code + ".#########" // a code with leading zeros, such as 02134, but never rounded
	}
	code = literals.ReplaceAllString(strings.ToLower(code), "")
	hours := strings.ContainsAny(code, "hs")
	switch days := strings.ContainsAny(code, "ydg") || !hours && strings.Contains(code, "m"); {
	case elapsed.MatchString(code):
		return duration
	case days && hours:
		return dateTime
	case days:
		return date
	case hours:
		return clock
	}
	return ""
}

// spellTime writes a marked cell as in ISO 8601, with all that it holds, to the millisecond.
func spellTime(cell string, from1904 bool) string {
	const day, lastDay, timeLayout = 24 * 60 * 60 * 1000, 2958465, "15:04:05.999"
	if cell == "" || cell[:1] < date || cell[:1] > duration {
		return cell
	}
	kind := cell[:1]
	days, err := strconv.ParseFloat(cell[1:], 64)
	if err != nil || math.Abs(days) > lastDay {
		return cell[1:]
	}
	milliseconds := int64(math.Round(days * day))
	// A clock's time in the calendar's first year is a span that has passed 24 hours.
	if kind == duration || kind == clock && days < 366 || kind == dateTime && days >= 0 && days < 1 {
		layout := "%d:%s"
		if kind != duration {
			layout = "%02d:%s"
		}
		if milliseconds < 0 {
			layout, milliseconds = "-"+layout, -milliseconds
		}
		return fmt.Sprintf(layout, milliseconds/(day/24), time.UnixMilli(milliseconds).UTC().Format(timeLayout[3:]))
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = epoch.AddDate(0, 0, 1462)
	} else if days >= 1 && days < 60 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	moment := time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()
	if kind != dateTime && milliseconds%day == 0 {
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateOnly + " " + timeLayout)
}
