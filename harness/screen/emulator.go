package screen

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// emulator makes the library's answers come back from the call that asks for them.
type emulator struct {
	*vt.Emulator
	mu      sync.Mutex
	answers []byte
}

func newEmulator(columns, rows int) *emulator {
	e := &emulator{Emulator: vt.NewEmulator(columns, rows)}
	e.SetScrollbackSize(1)
	go func() {
		for buf := make([]byte, 256); ; {
			n, err := e.Read(buf)
			if err != nil {
				return
			}
			e.mu.Lock()
			e.answers = append(e.answers, buf[:n]...)
			e.mu.Unlock()
		}
	}()
	return e
}

func (e *emulator) close() { _ = e.Close() } // It cannot fail.

// guarded keeps what a target prints from crashing sigtest. The screen may then be wrong until it is redrawn.
func guarded(draw func()) {
	defer func() { _ = recover() }()
	draw()
}

func (e *emulator) write(text []byte) { guarded(func() { _, _ = e.Write(text) }) }

// show adds what the library lacks: insert mode, and the wrapping of a wide character that does not fit.
func (e *emulator) show(text []byte, inserts, wraps bool) {
	const firstWide = 0x1100
	done := 0
	for at, char := range string(text) {
		if !inserts && (char < firstWide || char == utf8.RuneError) {
			continue
		}
		e.write(text[done:at])
		done = at
		width := ansi.StringWidth(string(char))
		if wraps && width > 1 && e.CursorPosition().X == e.Width()-1 {
			e.write([]byte("\r\n"))
		}
		if inserts && width > 0 {
			e.write([]byte(ansi.InsertCharacter(width)))
		}
	}
	e.write(text[done:])
}

// resize keeps the cursor's row in view.
func (e *emulator) resize(columns, rows int) {
	if below := e.CursorPosition().Y + 1 - rows; below > 0 {
		e.write([]byte(ansi.ScrollUp(below) + ansi.CursorUp(below)))
	}
	guarded(func() { e.Resize(columns, rows) })
}

// synonyms spell the sequences that the library lacks in a way that it has.
var synonyms = map[string]string{"\x1b[s": "\x1b7", "\x1b[u": "\x1b8", "\x1b[?47h": "\x1b[?1047h", "\x1b[?47l": "\x1b[?1047l",
	"\x1b[3J": "\x1b[m", // It erases only the scrollback.
	"\x1b[?J": "\x1b[J", "\x1b[?0J": "\x1b[J", "\x1b[?1J": "\x1b[1J", "\x1b[?2J": "\x1b[2J",
	"\x1b[?K": "\x1b[K", "\x1b[?0K": "\x1b[K", "\x1b[?1K": "\x1b[1K", "\x1b[?2K": "\x1b[2K"}

// do returns the answer, if the sequence is a query.
func (e *emulator) do(sequence []byte) []byte {
	answer := e.xtermAnswer(string(sequence))
	if answer == nil {
		e.write([]byte(cmp.Or(synonyms[string(sequence)], string(sequence))))
		answer = e.libraryAnswer(sequence)
	}
	if sequence[1] == ']' && !endsWithBell(sequence) { // An answer ends as its query does.
		return bytes.ReplaceAll(answer, []byte("\a"), []byte("\x1b\\"))
	}
	return answer
}

func (e *emulator) libraryAnswer(sequence []byte) (answer []byte) {
	if sequence[1] != ']' && !bytes.ContainsAny(sequence[len(sequence)-1:], "cnp") {
		return nil
	}
	_, _ = e.InputPipe().Write(nil) // This returns once the reader is back for more, and so has all that came before.
	e.mu.Lock()
	defer e.mu.Unlock()
	answer, e.answers = e.answers, nil
	return answer
}

// xtermAnswer is for the queries that the library does not answer as xterm does.
func (e *emulator) xtermAnswer(query string) []byte {
	const cellWidth, cellHeight = 6, 13
	switch query {
	case "\x1b[5n":
		return []byte("\x1b[0n")
	case "\x1b[>q", "\x1b[>0q":
		return []byte("\x1bP>|XTerm(379)\x1b\\")
	case "\x1b[14t":
		return fmt.Appendf(nil, "\x1b[4;%d;%dt", e.Height()*cellHeight, e.Width()*cellWidth)
	case "\x1b[16t":
		return fmt.Appendf(nil, "\x1b[6;%d;%dt", cellHeight, cellWidth)
	case "\x1b[18t":
		return fmt.Appendf(nil, "\x1b[8;%d;%dt", e.Height(), e.Width())
	}
	if strings.HasPrefix(query, "\x1bP$q") || strings.HasPrefix(query, "\x1bP+q") { // These ask for a setting or a capability, and may be refused.
		return []byte("\x1bP0" + query[2:3] + "r\x1b\\")
	}
	rest, isPalette := strings.CutPrefix(query, "\x1b]4;")
	number, _, asks := strings.Cut(rest, ";?")
	if index, err := strconv.ParseUint(number, 10, 8); isPalette && asks && err == nil {
		return fmt.Appendf(nil, "\x1b]4;%d;%s\a", index, ansi.XRGBColor{Color: e.IndexedColor(int(index))})
	}
	return nil
}
