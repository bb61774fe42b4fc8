package match

import (
	"bufio"
	"bytes"
	"io"
	"iter"
)

// longLine is the length from which a line is matched piece by piece.
const longLine = 2 * MaxPattern

// scan matches one pattern against one line that is too long to keep.
type scan struct {
	pattern *Pattern
	seen    int64  // bytes fed so far
	tail    []byte // the last bytes, for a literal that spans two pieces
	end     int64  // where the match ends in the line, or -1
	decided bool

	// The regexp package streams only by pulling, so it runs as a coroutine.
	piece  []byte
	resume func() (struct{}, bool)
	stop   func()
}

func newScan(p *Pattern) *scan {
	return &scan{pattern: p, end: -1, decided: p.kind == Line}
}

func (s *scan) feed(piece []byte) {
	s.seen += int64(len(piece))
	if s.decided {
		return
	}
	if s.resume == nil {
		literal := s.pattern.literal
		s.tail = append(s.tail, piece...)
		at, base := bytes.Index(s.tail, literal), s.seen-int64(len(s.tail))
		switch {
		case at < 0:
			s.tail = keepLast(s.tail, len(literal))
			return
		case s.pattern.kind == Text:
			s.end, s.decided = base+int64(at+len(literal)), true
			return
		}
		// One byte before the literal keeps ^ from matching in mid-line.
		at = max(at-1, 0)
		s.startRegex(base + int64(at))
		piece = s.tail[at:]
	}
	s.piece = piece
	s.resume()
}

func (s *scan) startRegex(base int64) {
	s.resume, s.stop = iter.Pull(func(yield func(struct{}) bool) {
		at := s.pattern.re.FindReaderIndex(bufio.NewReader(readFunc(func(buf []byte) (int, error) {
			for len(s.piece) == 0 {
				if !yield(struct{}{}) {
					return 0, io.EOF
				}
			}
			n := copy(buf, s.piece)
			s.piece = s.piece[n:]
			return n, nil
		})))
		s.decided = true
		if at != nil {
			s.end = base + int64(at[1])
		}
	})
}

// finish ends the line and reports whether it matched.
func (s *scan) finish() bool {
	if s.stop != nil {
		s.stop()
	}
	return s.end >= 0
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(buf []byte) (int, error) { return f(buf) }

// keepLast cuts buf to its last n bytes, in place.
func keepLast(buf []byte, n int) []byte {
	return buf[:copy(buf, buf[max(len(buf)-n, 0):])]
}
