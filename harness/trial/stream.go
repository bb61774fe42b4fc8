package trial

import (
	"errors"
	"syscall"
	"time"

	"sigtest/harness/match"
	"sigtest/harness/proc"
	"sigtest/harness/timing"
)

// What a pipe or terminal can hold. A drain stops there, since a chatty
// survivor would keep it going for ever.
const (
	pipeCapacity     = 1<<20 + 64<<10
	terminalCapacity = 128 << 10
)

// pileUp is the size of a read that may have had a writer waiting behind it. A terminal gives 4 KiB at most.
const pileUp = 2 << 10

// sink is where the output of one program goes, from all its streams.
type sink struct {
	expect  *match.Expect
	waits   match.Waits
	log     transcript
	backlog backlog
}

// hurry says that the target's time counts from now on.
func (s *sink) hurry() { s.backlog.urgent = true }

// stream is one descriptor of output, on its way to a sink.
type stream struct {
	fd       proc.FD // None once it has ended
	terminal bool    // fd belongs to the terminal, which closes it
	bytes    int64

	loop    *Loop
	sink    *sink
	echo    match.Echo
	cleaner match.Cleaner
	source  *match.Source
	cursor  *match.Cursor
	writer  lineWriter
	// divert, if set, takes the text in place of the sink.
	divert func([]byte)
}

func (l *Loop) listen(fd proc.FD, to *sink) *stream {
	s := &stream{fd: fd, loop: l, sink: to, source: match.NewSource(to.expect), cursor: to.waits.NewCursor(), writer: lineWriter{log: &to.log}}
	l.streams = append(l.streams, s)
	return s
}

// listenOnPipe also returns the end to write to, which is the caller's to close.
func (l *Loop) listenOnPipe(to *sink) (*stream, proc.FD, error) {
	r, w, err := proc.Pipe()
	if err != nil {
		return nil, proc.None, err
	}
	r.NonBlocking()
	return l.listen(r, to), w, nil
}

func (s *stream) ended() bool { return s == nil || s.fd == proc.None }

// behind reports whether a long unfinished line has yet to be tried against a wait.
func (s *stream) behind() bool { return s.sink.waits.Behind() }

// read takes one buffer of output and returns its size.
func (s *stream) read() int {
	if s.ended() {
		return 0
	}
	buf := s.loop.worker.buf
	n, err := s.fd.Read(buf)
	if n >= pileUp {
		s.loop.lateness.outputPiledUp()
	}
	if n > 0 {
		s.bytes += int64(n)
		s.take(s.echo.Filter(buf[:n]))
	} else if !errors.Is(err, syscall.EAGAIN) {
		s.finish()
	}
	return n
}

func (s *stream) take(raw []byte) {
	text := s.cleaner.Clean(raw)
	if s.divert != nil {
		s.divert(text)
		return
	}
	l, begun := s.loop, time.Now()
	s.writer.write(text, begun.Sub(l.timeline.began))
	s.cursor.Write(text)
	l.fail(s.sink.backlog.write(l.ctx, s.source, text))
	if now := time.Now(); len(raw) >= pileUp && slow(now.Sub(begun), len(raw)) && now.Sub(begun) > timing.Hiccup {
		l.lateness.add(stretch{begun, now, true})
	}
}

func (s *stream) drain() {
	room := pipeCapacity
	if s.terminal {
		room = terminalCapacity
	}
	for n := 1; n > 0 && room > 0; room -= n {
		n = s.read()
	}
}

// detach ends the last line, and from then on reads only to discard.
func (s *stream) detach() {
	s.cursor.Close()
	s.sink.backlog.endLine(s.source)
	s.writer.flush()
	s.divert = discardText
}

func discardText([]byte) {}

// finish ends the stream, and with it a last line that has no newline.
func (s *stream) finish() {
	if s.ended() {
		return
	}
	s.take(s.echo.Cancel())
	s.detach()
	if s.terminal {
		s.fd = proc.None
	}
	s.fd.Close()
}
