package match

import "bytes"

// Source cuts one stream of clean text into lines. Several sources may feed
// the same Expect without mixing their unfinished lines.
type Source struct {
	expect  *Expect
	from    Stream
	partial []byte             // the unfinished line; only its start, if long
	long    map[*Pattern]*scan // set while the unfinished line is long
}

// NewSource makes one.
func NewSource(expect *Expect, from Stream) *Source { return &Source{expect: expect, from: from} }

// Write takes text that a Cleaner has cleaned.
func (s *Source) Write(text []byte) {
	if len(s.partial) > 0 {
		piece, rest, whole := bytes.Cut(text, []byte{'\n'})
		s.add(piece)
		if !whole {
			return
		}
		s.endLine()
		text = rest
	}
	whole := bytes.LastIndexByte(text, '\n') + 1
	s.expect.block(text[:whole], s.from)
	s.add(text[whole:])
}

// Close ends the stream, and with it a last line that has no newline.
func (s *Source) Close() {
	if len(s.partial) > 0 {
		s.endLine()
	}
}

func (s *Source) add(piece []byte) {
	if s.long == nil {
		s.partial = append(s.partial, piece...)
		if len(s.partial) <= longLine {
			return
		}
		s.long = s.expect.scans()
		piece, s.partial = s.partial, s.partial[:maxSample]
	}
	for _, scan := range s.long {
		scan.feed(piece)
	}
}

func (s *Source) endLine() {
	if s.long == nil {
		s.expect.block(append(s.partial, '\n'), s.from)
	} else {
		for _, scan := range s.long {
			scan.finish()
		}
		s.expect.long(s.partial, s.long, s.from)
	}
	s.partial, s.long = s.partial[:0], nil
}
