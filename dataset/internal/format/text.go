package format

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\ufeff"

// otherNames are those that Python and Windows use, and neither the web nor IANA.
var otherNames = map[string]string{
	"cp874": "windows-874", "cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5",
	"cp858": "ibm00858", "cp65001": "utf-8", "utf8sig": "utf-8", "macroman": "macintosh",
}

// NamedEncoding returns the encoding with a name such as "shift_jis".
func NamedEncoding(name string) (encoding.Encoding, error) {
	bare := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
	switch bare {
	case "utf32", "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), nil
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM), nil
	}
	for _, find := range []func(string) (encoding.Encoding, error){htmlindex.Get, ianaindex.IANA.Encoding} {
		for _, spelling := range []string{name, bare, strings.ReplaceAll(name, "_", "-"), otherNames[bare]} {
			if e, _ := find(spelling); e != nil && e != encoding.Replacement {
				return e, nil
			}
		}
	}
	return nil, fmt.Errorf("data.encoding is %q; expected a name such as utf-8, utf-16le, windows-1252, shift_jis or gbk", name)
}

// Legible returns a name or a label as UTF-8. One that is not is taken to be in
// the code page, and stays apart from all others even if it was in another.
func Legible(text string, page *charmap.Charmap) string {
	if utf8.ValidString(text) {
		return text
	}
	runes := make([]rune, len(text))
	for i := range runes {
		if runes[i] = page.DecodeByte(text[i]); runes[i] == utf8.RuneError {
			runes[i] = rune(text[i])
		}
	}
	return string(runes)
}

// wideEncoding recognises UTF-16 and UTF-32, and returns nil for anything else.
func wideEncoding(head []byte) encoding.Encoding {
	var zeros [2]int
	head = head[:min(len(head), 1024)]
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case bytes.HasPrefix(head, []byte("\xff\xfe")), zeros[1] > len(head)/4 && zeros[0] <= len(head)/50:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte("\xfe\xff")), zeros[0] > len(head)/4 && zeros[1] <= len(head)/50:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// IsText reports whether a file that starts with head could be text.
func IsText(head []byte) bool {
	head = head[:min(len(head), 4096)]
	if e := wideEncoding(head); e != nil {
		head, _ = e.NewDecoder().Bytes(head) // Bad sequences are replaced, not refused.
	}
	controls := 0
	for _, b := range head {
		if b < ' ' && (b < '\b' || b > '\r') && b != '\x1b' && b != '\x01' && b != '\x1f' { // the last two are delimiters
			controls++
		}
	}
	return controls <= 2+len(head)/20
}

// encodingOf returns the encoding of a text, or nil for UTF-8 and for unknown.
func (r *Request) encodingOf(head []byte) (encoding.Encoding, error) {
	if r.Encoding == "" || r.Encoding == "utf-16" {
		if e := wideEncoding(head); e != nil || r.Encoding == "" {
			return e, nil
		}
	}
	e, err := NamedEncoding(r.Encoding)
	if e == unicode.UTF8 {
		e = nil
	}
	return e, err
}

// toUTF8 takes bytes that are not UTF-8 for Windows-1252.
func (r *Request) toUTF8(text []byte) (string, error) {
	if utf8.Valid(text) {
		return string(text), nil
	}
	if r.Encoding != "" {
		return "", fmt.Errorf("the text is not %s, as data.encoding says", r.Encoding)
	}
	r.Note("read text that is not UTF-8 as Windows-1252; -set data.encoding=NAME names another encoding")
	return charmap.Windows1252.NewDecoder().String(string(text))
}

// Decode returns a whole file's text.
func (r *Request) Decode(content []byte) (string, error) {
	e, err := r.encodingOf(content)
	if e != nil {
		content, err = e.NewDecoder().Bytes(content)
	}
	if err != nil {
		return "", err
	}
	return r.toUTF8(bytes.TrimPrefix(content, []byte(byteOrderMark)))
}
