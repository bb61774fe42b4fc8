// Package match turns a target's bytes into lines and checks them as they
// come, in bounded memory. It does no I/O and reads no clock.
package match

import (
	"bytes"
	"regexp"
	"sync"
)

// MaxPattern is the longest text or line that a pattern may hold.
const MaxPattern = 64 << 10

// Kind is how a pattern matches.
type Kind int

// The kinds of pattern.
const (
	Text  Kind = iota // a substring of a line
	Line              // a whole line
	Regex             // a regular expression, within a line
)

// Stream is stdout or stderr. The empty one is either.
type Stream string

// The streams.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// From gives a pattern that matches only in one stream.
func (p *Pattern) From(stream Stream) *Pattern {
	narrowed := *p
	narrowed.from = stream
	return &narrowed
}

func (p *Pattern) reads(stream Stream) bool { return p.from == "" || p.from == stream }

// Pattern matches single lines. It is safe for concurrent use.
type Pattern struct {
	kind Kind
	from Stream
	// literal is in every matching line, so a search can skip to it.
	literal []byte
	re      *regexp.Regexp
	// inner is re behind one character of context, for the middle of a line,
	// where ^ must not match.
	inner func() *regexp.Regexp
}

// Compile makes a pattern. Only a Regex can fail.
func Compile(kind Kind, text string) (*Pattern, error) {
	if kind != Regex {
		return &Pattern{kind: kind, literal: []byte(text)}, nil
	}
	re, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	prefix, _ := re.LiteralPrefix()
	return &Pattern{kind: Regex, literal: []byte(prefix[:min(len(prefix), MaxPattern)]), re: re,
		inner: sync.OnceValue(func() *regexp.Regexp {
			inner, _ := regexp.Compile(`(?s:.)(?:` + text + `)`) // nil after an open \Q
			return inner
		})}, nil
}

// patternKey is equal for patterns that are written alike.
type patternKey struct {
	kind Kind
	from Stream
	text string
}

func (p *Pattern) key() patternKey {
	if p.kind == Regex {
		return patternKey{p.kind, p.from, p.re.String()}
	}
	return patternKey{p.kind, p.from, string(p.literal)}
}

// end returns where the first match in the line ends, or -1.
func (p *Pattern) end(line []byte) int {
	switch p.kind {
	case Line:
		if bytes.Equal(line, p.literal) {
			return len(line)
		}
	case Text:
		if i := bytes.Index(line, p.literal); i >= 0 {
			return i + len(p.literal)
		}
	case Regex:
		return regexEnd(p.re, line)
	}
	return -1
}

func regexEnd(re *regexp.Regexp, text []byte) int {
	if re != nil {
		if at := re.FindIndex(text); at != nil {
			return at[1]
		}
	}
	return -1
}

// Match reports whether the line matches.
func (p *Pattern) Match(line []byte) bool {
	if p.kind == Regex {
		return p.re.Match(line)
	}
	return p.end(line) >= 0
}

// find returns the first matching line of a block of whole lines, and what
// follows that line.
func (p *Pattern) find(block []byte) (line, rest []byte, found bool) {
	for len(block) > 0 {
		at := bytes.Index(block, p.literal)
		if at < 0 {
			break
		}
		line, block = cutLine(block[bytes.LastIndexByte(block[:at], '\n')+1:])
		if p.Match(line) {
			return line, block, true
		}
	}
	return nil, nil, false
}

func cutLine(block []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(block, []byte{'\n'})
	return line, rest
}
