package harness

import (
	"errors"
	"slices"
	"syscall"
	"time"

	"sigtest/harness/proc"
	"sigtest/harness/result"
	"sigtest/harness/spec"
)

// echoLimit is how long an echo is waited for. None comes after Ctrl-S.
const echoLimit = time.Second

func (t *trial) typeText(s *spec.Step, a spec.Type) bool {
	g := t.target
	if t.catchUp(); g.Ended {
		return t.ended(s, "had already ended")
	}
	text := []byte(a.Text)
	if g.terminal == nil {
		return t.write(s, g.stdin, text)
	}
	// The echo is predicted from the modes, which a target may set just after its prompt.
	if t.letSettle(); g.Ended {
		return t.ended(s, "had already ended")
	}
	// The target's answer to one line could split the echo of the next.
	for len(text) > 0 {
		size, modes := len(text), g.terminal.Modes()
		if i := slices.IndexFunc(text, func(b byte) bool { return b == '\r' || b == '\n' || modes.Editing(b) }); i > 0 && modes.Editing(text[i]) {
			size = i
		} else if i >= 0 {
			size = i + 1
		}
		if !t.enter(s, text[:size]) {
			return false
		}
		text = text[size:]
	}
	return true
}

func (t *trial) press(s *spec.Step, key byte) bool { return t.enter(s, []byte{key}) }

// closeStdin on a terminal types the end of input, as a person would.
func (t *trial) closeStdin(s *spec.Step) bool {
	g := t.target
	if g.terminal == nil {
		g.stdin.Close()
		return true
	}
	modes := g.terminal.Modes()
	if !modes.Canonical() {
		t.note("the terminal was in raw mode, so `close: stdin` gave the target a Ctrl-D byte; `tty: false` gives a real end of input")
	}
	// After part of a line, the first one only passes that part on.
	return (len(g.unfinished) == 0 || !modes.Canonical() || t.press(s, modes.EOF())) && t.press(s, modes.EOF())
}

// enter types on the terminal and keeps its echo out of the output.
func (t *trial) enter(s *spec.Step, input []byte) bool {
	g := t.target
	t.drain()
	before, echo := g.terminal.Modes(), &g.console.echo
	var predicted []byte
	predicted, g.unfinished = before.Type(g.unfinished, input)
	echo.Expect(predicted)
	if !t.write(s, g.terminal.Master, input) {
		return false
	}
	g.terminal.Settle()
	t.poll(after(echoLimit), func() bool { return !echo.Pending() }, func() bool {
		changed := g.terminal.Modes() != before
		t.drain()
		return changed
	})
	t.take(g.console, echo.Cancel())
	return !t.aborted
}

// write sends all of the input, as fast as the target takes it.
func (t *trial) write(s *spec.Step, fd proc.FD, input []byte) bool {
	var err error
	for deadline := after(t.limit(s)); len(input) > 0; {
		progress := t.poll(deadline, func() bool { return t.target.Ended }, func() bool {
			var n int
			n, err = fd.Write(input)
			input = input[n:]
			return n > 0 || !errors.Is(err, syscall.EAGAIN)
		})
		switch {
		case len(input) == 0:
		case t.target.Ended:
			return t.ended(s, "ended first")
		case !progress:
			return t.fail(t.diagnose(result.Finding{Kind: result.Step, Line: s.Line,
				Message: s.Shown + ": the target had not read its input after " + t.limit(s).String()}))
		case !errors.Is(err, syscall.EAGAIN):
			return t.fail(result.Finding{Kind: result.Step, Line: s.Line, Message: s.Shown + ": the target has closed its input"})
		}
	}
	return true
}
