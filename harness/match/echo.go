package match

import "bytes"

// Echo removes a terminal's echo of one piece of input from its output.
type Echo struct {
	want []byte
	held []byte // output that may be the start of the echo
}

// Expect announces the bytes that the terminal is about to echo.
func (e *Echo) Expect(echo []byte) { e.want = echo }

// Pending reports whether the announced echo has yet to come.
func (e *Echo) Pending() bool { return len(e.want) > 0 }

// Cut returns the output before and after the echo, and the echo once it has come.
func (e *Echo) Cut(raw []byte) (before, echo, after []byte) {
	if !e.Pending() {
		return raw, nil, nil
	}
	data := append(e.held, raw...)
	if before, after, found := bytes.Cut(data, e.want); found {
		echo = e.want
		*e = Echo{}
		return before, echo, after
	}
	from := max(len(data)-len(e.want)+1, 0)
	for !bytes.HasPrefix(e.want, data[from:]) {
		from++
	}
	e.held = bytes.Clone(data[from:])
	return data[:from], nil, nil
}

// Cancel gives up on the echo and returns the output that was held back.
func (e *Echo) Cancel() []byte {
	held := e.held
	*e = Echo{}
	return held
}
