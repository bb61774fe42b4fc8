package match

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	esc = 0x1b
	bel = 0x07
	// maxSequence bounds what is kept of one escape sequence. A longer one is dropped.
	maxSequence = 1 << 10
	// maxRun bounds the characters that one sequence stands for.
	maxRun = 1000
)

type cleanState int

const (
	inText cleanState = iota
	inEscape
	inIntermediate // ESC ( B and its like
	inControl      // CSI
	inString       // OSC, DCS and their like
	inStringEnd    // after an ESC in one of those
)

// Position is a place on a screen. Page tells the main screen from the alternate one.
type Position struct{ Page, Row, Column int }

// Terminal is what a stream is shown on.
type Terminal interface {
	// Show takes text, and Do one whole escape sequence.
	Show(text []byte)
	Do(sequence []byte)
	Cursor() Position
}

// Cleaner turns a stream into the text that it shows. It removes escape
// sequences and carriage returns, and puts blanks, a newline or characters in
// the place of cursor moves and repeats. Unlike a terminal's parser it ends
// every sequence at a newline, so that binary output cannot swallow the lines after it.
type Cleaner struct {
	// Terminal is nil for a pipe, where only a move to the right can be followed.
	Terminal Terminal

	state    cleanState
	sequence []byte
	text     []byte
	// last is the character that a repeat would stand for, or zero at the start of a line.
	last rune
	// A move shows only once text follows it. from is where the cursor was before the first.
	moved  bool
	from   Position
	blanks int
}

// Clean returns the text in raw, which is good until the next call.
func (c *Cleaner) Clean(raw []byte) []byte {
	c.text = c.text[:0]
	if c.state == inText && !c.moved && bytes.IndexByte(raw, esc) < 0 && bytes.IndexByte(raw, '\r') < 0 {
		c.show(raw)
		c.noteLast(raw)
		return raw
	}
	for len(raw) > 0 {
		if c.state != inText {
			if c.takes(raw[0]) {
				raw = raw[1:]
			}
			continue
		}
		text, rest, escapes := bytes.Cut(raw, []byte{esc})
		c.addText(text)
		raw = rest
		if escapes {
			c.state, c.sequence = inEscape, append(c.sequence[:0], esc)
		}
	}
	return c.text
}

// Echoed takes the terminal's own echo. Only its newline is text, so that the
// answer to a prompt is a line of its own, as on the screen.
func (c *Cleaner) Echoed(echo []byte) []byte {
	c.show(echo)
	if !bytes.HasSuffix(echo, []byte("\n")) {
		return nil
	}
	c.moved, c.blanks, c.last = false, 0, 0
	return []byte("\n")
}

func (c *Cleaner) show(text []byte) {
	if c.Terminal != nil && len(text) > 0 {
		c.Terminal.Show(text)
	}
}

func (c *Cleaner) noteLast(text []byte) {
	if last, size := utf8.DecodeLastRune(text); last == '\n' {
		c.last = 0
	} else if size > 0 {
		c.last = last
	}
}

func (c *Cleaner) addText(text []byte) {
	if c.moved {
		visible := bytes.TrimLeft(text, "\r")
		c.show(text[:len(text)-len(visible)])
		text = visible
		if len(text) > 0 {
			c.endMove(text[0] != '\n')
		}
	}
	c.show(text)
	for piece := range bytes.SplitSeq(text, []byte{'\r'}) {
		c.text = append(c.text, piece...)
	}
	c.noteLast(c.text)
}

func (c *Cleaner) endMove(shows bool) {
	blanks := c.blanks
	c.moved, c.blanks = false, 0
	if !shows {
		return
	}
	if c.Terminal != nil {
		to := c.Terminal.Cursor()
		blanks = to.Column - c.from.Column
		if to.Row != c.from.Row || to.Page != c.from.Page {
			blanks = to.Column
			if c.last != 0 {
				c.text = append(c.text, '\n')
			}
		}
	}
	c.text = append(c.text, strings.Repeat(" ", min(max(blanks, 0), maxRun))...)
}

// takes reports whether a byte belongs to the sequence that is under way.
func (c *Cleaner) takes(b byte) bool {
	from := c.state
	switch {
	case from == inStringEnd && b != '\\':
		c.state, c.sequence = inEscape, append(c.sequence[:0], esc)
		return false
	case b == '\r':
		return true
	case from == inString && b == esc:
		c.state = inStringEnd
	case b == '\n' || from != inString && (b < ' ' || b > '~'):
		c.state = inText
		return false
	case from == inString && b != bel, from == inControl && b < '@':
	case from == inEscape && b == '[':
		c.state = inControl
	case from == inEscape && strings.IndexByte("]PX^_", b) >= 0:
		c.state = inString
	case (from == inEscape || from == inIntermediate) && b < '0':
		c.state = inIntermediate
	default:
		c.state = inText
	}
	if len(c.sequence) < maxSequence {
		c.sequence = append(c.sequence, b)
	}
	if c.state == inText && len(c.sequence) < maxSequence {
		c.do(from == inControl, b)
	}
	return true
}

func (c *Cleaner) do(isControl bool, final byte) {
	moves := isControl && strings.IndexByte("ABCDEFGHIZ`adefhlu", final) >= 0 || len(c.sequence) == 2 && strings.IndexByte("8DEM", final) >= 0
	if moves && !c.moved {
		c.moved = true
		if c.Terminal != nil {
			c.from = c.Terminal.Cursor()
		}
	}
	switch {
	case isControl && (final == 'C' || final == 'a'):
		c.blanks += c.count()
	case isControl && final == 'b' && c.last != 0:
		c.addText(bytes.Repeat(utf8.AppendRune(nil, c.last), c.count()))
		return
	}
	if c.Terminal != nil {
		c.Terminal.Do(c.sequence)
	}
}

// count is the one parameter of a control sequence.
func (c *Cleaner) count() int {
	n, _ := strconv.Atoi(string(c.sequence[2 : len(c.sequence)-1])) // None stands for 1.
	return min(max(n, 1), maxRun)
}
