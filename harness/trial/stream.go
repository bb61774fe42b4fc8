package trial

import (
	"errors"
	"syscall"

	"sigtest/harness/match"
	"sigtest/harness/proc"
)

// What a pipe or terminal can hold. A drain stops there, since a chatty
// survivor would keep it going for ever.
const (
	pipeCapacity     = 1<<20 + 64<<10
	terminalCapacity = 128 << 10
)

// sink is where the output of one program goes, from all its streams.
type sink struct {
	expect *match.Expect
	waits  match.Waits
	log    transcript
}

// stream is one descriptor of output, on its way to a sink.
type stream struct {
	fd       proc.FD // None once it has ended
	terminal bool    // fd belongs to the terminal, which closes it
	bytes    int64

	echo     match.Echo
	cleaner  match.Cleaner
	source   *match.Source
	waits    *match.Waits
	writer   lineWriter
	timeline *timeline
	// divert, if set, takes the text in place of the sink.
	divert func([]byte)
}

func (l *Loop) listen(fd proc.FD, to *sink) *stream {
	s := &stream{fd: fd, source: match.NewSource(to.expect, &to.waits), waits: &to.waits, writer: lineWriter{log: &to.log}, timeline: l.timeline}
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
func (s *stream) behind() bool { return s.waits.Behind() }

// read takes one buffer of output and returns its size.
func (s *stream) read(buf []byte) int {
	if s.ended() {
		return 0
	}
	n, err := s.fd.Read(buf)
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
	s.source.Write(text)
	s.writer.write(text, s.timeline.now())
}

func (s *stream) drain(buf []byte) {
	room := pipeCapacity
	if s.terminal {
		room = terminalCapacity
	}
	for n := 1; n > 0 && room > 0; room -= n {
		n = s.read(buf)
	}
}

// detach ends the last line, and from then on reads only to discard.
func (s *stream) detach() {
	s.source.Close()
	s.writer.flush()
	s.divert = discard
}

func discard([]byte) {}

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
