package viz

import (
	"strings"
	"unicode"
)

// fontFamily lists faces that share their widths.
const fontFamily = "Helvetica, Arial, 'Liberation Sans', sans-serif"

type font struct {
	size int
	bold bool
}

// The widths of the printable ASCII characters, in thousandths of the size.
var (
	regularWidths = [...]int16{
		278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278,
		556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556,
		1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
		667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556,
		333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556,
		556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
	}
	boldWidths = [...]int16{
		278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278,
		556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611,
		975, 722, 722, 722, 722, 667, 611, 778, 722, 278, 556, 722, 611, 833, 722, 778,
		667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 333, 278, 333, 584, 556,
		333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556, 278, 889, 611, 611,
		611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584,
	}
)

// width is exact for ASCII and an estimate otherwise. The SVG tells the viewer
// to fit each text to it, so no font can make a text outgrow its box.
func (f font) width(text string) int {
	widths, total := &regularWidths, 0
	if f.bold {
		widths = &boldWidths
	}
	for _, r := range text {
		switch {
		case r >= ' ' && r <= '~':
			total += int(widths[r-' '])
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case strings.ContainsRune("·′‘’", r):
			total += 290
		case unicode.In(r, unicode.Lm, unicode.No) || strings.ContainsRune("⁺⁻₊₋⁽⁾₍₎⟨⟩", r):
			total += 400 // raised and lowered characters
		case strings.ContainsRune("⊙⊗…", r):
			total += 840
		case r >= 0x2E80 || strings.ContainsRune("←→", r):
			total += 1000
		case unicode.IsUpper(r):
			total += 700
		default:
			total += 585
		}
	}
	return (total*f.size + 999) / 1000
}
