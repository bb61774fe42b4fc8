package screen

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// pen is how the next character would be drawn, as far as that differs from the default.
type pen struct {
	// attributes has a bit for each one, by the code that turns it off.
	attributes uint64
	// otherCharset is for G0 and G1, and shifted says that G1 is in use.
	otherCharset [2]bool
	shifted      bool
}

// shift follows the characters that choose between G0 and G1.
func (p *pen) shift(text []byte) {
	if p.shifted || bytes.IndexByte(text, ansi.SO) >= 0 { // This search is much the faster.
		p.shifted = bytes.LastIndexByte(text, ansi.SO) >= bytes.LastIndexByte(text, ansi.SI)
	}
}

func (p *pen) usesOtherCharset() bool {
	return p.otherCharset[0] && !p.shifted || p.otherCharset[1] && p.shifted
}

// The codes of SGR that turn an attribute off.
const (
	plainWeight, noItalic, noUnderline, noBlink = 22, 23, 24, 25
	noInverse, visible, notCrossed              = 27, 28, 29
	defaultText, defaultBackground              = 39, 49
)

var turnedOffBy = map[int]int{1: plainWeight, 2: plainWeight, 3: noItalic, 4: noUnderline, 21: noUnderline, 5: noBlink, 6: noBlink,
	7: noInverse, 8: visible, 9: notCrossed}

func (p *pen) take(params string) {
	items := strings.Split(params, ";")
	for i := 0; i < len(items); i++ {
		number, detail, hasDetail := strings.Cut(items[i], ":")
		code, _ := strconv.Atoi(number) // None stands for 0.
		if extended := code == 38 || code == 48 || code == 58; extended && !hasDetail && i+1 < len(items) {
			i += map[string]int{"5": 2, "2": 4}[items[i+1]]
		}
		switch {
		case code == 0:
			p.attributes = 0
		case code == 4 && detail == "0":
			p.attributes &^= 1 << noUnderline
		case 30 <= code && code <= 38, 90 <= code && code <= 97:
			p.attributes |= 1 << defaultText
		case 40 <= code && code <= 48, 100 <= code && code <= 107:
			p.attributes |= 1 << defaultBackground
		case turnedOffBy[code] != 0:
			p.attributes |= 1 << turnedOffBy[code]
		case 0 < code && code < 64:
			p.attributes &^= 1 << code
		}
	}
}
