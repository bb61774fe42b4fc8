package proc

import (
	"bytes"
	"fmt"
	"slices"
	"syscall"
	"unicode"

	"golang.org/x/sys/unix"
)

// Modes are a terminal's settings.
type Modes struct{ unix.Termios }

// changesFrom compares the settings that the next program would notice, by
// their names in stty. The rest differ after a correct `stty sane` too.
func (m Modes) changesFrom(start Modes) (changes []string) {
	if m == start {
		return nil
	}
	flag := func(name string, now, before bool) {
		if now != before {
			changes = append(changes, name+map[bool]string{true: " is on", false: " is off"}[now])
		}
	}
	flag("echo", m.Lflag&unix.ECHO != 0, start.Lflag&unix.ECHO != 0)
	flag("line editing (icanon)", m.Lflag&unix.ICANON != 0, start.Lflag&unix.ICANON != 0)
	flag("Ctrl-C (isig)", m.Lflag&unix.ISIG != 0, start.Lflag&unix.ISIG != 0)
	flag("iexten", m.Lflag&unix.IEXTEN != 0, start.Lflag&unix.IEXTEN != 0)
	flag("tostop", m.Lflag&unix.TOSTOP != 0, start.Lflag&unix.TOSTOP != 0)
	flag("icrnl", m.Iflag&unix.ICRNL != 0, start.Iflag&unix.ICRNL != 0)
	flag("inlcr", m.Iflag&unix.INLCR != 0, start.Iflag&unix.INLCR != 0)
	flag("igncr", m.Iflag&unix.IGNCR != 0, start.Iflag&unix.IGNCR != 0)
	flag("istrip", m.Iflag&unix.ISTRIP != 0, start.Iflag&unix.ISTRIP != 0)
	flag("opost", m.Oflag&unix.OPOST != 0, start.Oflag&unix.OPOST != 0)
	flag("onlcr", m.Oflag&unix.ONLCR != 0, start.Oflag&unix.ONLCR != 0)
	flag("ocrnl", m.Oflag&unix.OCRNL != 0, start.Oflag&unix.OCRNL != 0)
	names := []string{"intr", "quit", "susp", "eof", "erase", "kill"}
	for i, key := range []int{unix.VINTR, unix.VQUIT, unix.VSUSP, unix.VEOF, unix.VERASE, unix.VKILL} {
		if m.Cc[key] != start.Cc[key] {
			changes = append(changes, fmt.Sprintf("the %s key is %s and was %s", names[i], keyName(m.Cc[key]), keyName(start.Cc[key])))
		}
	}
	return changes
}

// keyName spells a key as stty does.
func keyName(key byte) string {
	if key == 0 {
		return "<undef>"
	}
	return string(Modes{unix.Termios{Lflag: unix.ECHO | unix.ECHOCTL}}.echo([]byte{key}))
}

// EOF is the key that ends the input.
func (m Modes) EOF() byte { return m.Cc[unix.VEOF] }

// StartKey is the key that undoes Ctrl-S.
func (m Modes) StartKey() byte { return m.Cc[unix.VSTART] }

// Echoes reports whether what is typed is shown.
func (m Modes) Echoes() bool { return m.Lflag&unix.ECHO != 0 }

// Canonical reports whether input is passed on by lines.
func (m Modes) Canonical() bool { return m.Lflag&unix.ICANON != 0 }

// Signal gives the signal that a key stands for, or zero, and whether the
// terminal sends it. In raw mode the program gets the byte, and may raise it.
func (m Modes) Signal(key byte) (sig syscall.Signal, sent bool) {
	switch key {
	case 0: // Zero stands for a key that is turned off.
	case m.Cc[unix.VINTR]:
		sig = unix.SIGINT
	case m.Cc[unix.VQUIT]:
		sig = unix.SIGQUIT
	case m.Cc[unix.VSUSP]:
		sig = unix.SIGTSTP
	}
	return sig, sig != 0 && m.Lflag&unix.ISIG != 0
}

// Editing reports whether the terminal acts on a key and does not just echo it.
func (m Modes) Editing(key byte) bool {
	is := func(index int) bool { return key != 0 && key == m.Cc[index] }
	return m.Iflag&unix.IXON != 0 && (is(unix.VSTART) || is(unix.VSTOP)) ||
		m.Canonical() && (is(unix.VEOF) || is(unix.VERASE) || is(unix.VKILL) || is(unix.VWERASE) || is(unix.VLNEXT) || is(unix.VREPRINT))
}

// Type predicts what the terminal prints when input follows an unfinished
// line, and the unfinished line that results. An editing key must come alone.
func (m Modes) Type(line, input []byte) (echo, after []byte) {
	if len(input) == 1 && m.Editing(input[0]) {
		return m.edit(line, input[0])
	}
	for _, b := range input {
		if _, signals := m.Signal(b); b == '\n' || b == '\r' || !m.Canonical() {
			line = nil
		} else if !signals {
			line = append(line, b)
		}
	}
	return m.echo(input), line
}

func (m Modes) edit(line []byte, key byte) (echo, after []byte) {
	keep := len(line)
	switch key {
	case m.Cc[unix.VEOF]:
		return nil, nil
	case m.Cc[unix.VREPRINT]:
		return m.echo(slices.Concat([]byte{key, '\n'}, line)), line
	case m.Cc[unix.VLNEXT]:
		return bytes.Repeat([]byte("^\b"), len(m.echo([]byte{'^'}))), line
	case m.Cc[unix.VERASE]:
		keep = max(keep-1, 0)
	case m.Cc[unix.VKILL]:
		keep = 0
	case m.Cc[unix.VWERASE]:
		inWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
		keep = len(bytes.TrimRightFunc(bytes.TrimRightFunc(line, func(r rune) bool { return !inWord(r) }), inWord))
	}
	return bytes.Repeat([]byte("\b \b"), len(m.echo(line[keep:]))), line[:keep]
}

func (m Modes) echo(input []byte) (echo []byte) {
	echoes := m.Lflag&unix.ECHO != 0
	for _, b := range input {
		// Outside canonical mode, only a newline made from Enter is echoed as one.
		newline := b == '\r' && m.Iflag&unix.ICRNL != 0 || b == '\n' && m.Canonical()
		switch {
		case newline && (echoes || m.Lflag&unix.ECHONL != 0 && m.Canonical()):
			if m.Oflag&unix.OPOST != 0 && m.Oflag&unix.ONLCR != 0 {
				echo = append(echo, '\r')
			}
			echo = append(echo, '\n')
		case !echoes:
		case m.Lflag&unix.ECHOCTL != 0 && (b < ' ' && b != '\t' || b == 0x7f):
			echo = append(echo, '^', b^0x40)
		default:
			echo = append(echo, b)
		}
	}
	return echo
}
