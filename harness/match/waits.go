package match

import "bytes"

// eagerPeek is the longest unfinished line that a regex is run on after every
// write. Longer ones wait for Peek, or a flood in one line would be quadratic.
const eagerPeek = 1 << 10

// Waits matches a chain of patterns, each after the match of the one before.
// The chain is known ahead, so no output has to be kept for a later wait.
type Waits struct {
	chain   []*Pattern
	matched int
	cursors []*Cursor
}

// Arm starts a new chain, which sees only what comes from now on.
func (w *Waits) Arm(chain []*Pattern) {
	w.chain, w.matched = chain, 0
	for _, c := range w.cursors {
		c.reset()
	}
}

// Matched returns how many patterns of the chain have matched.
func (w *Waits) Matched() int { return w.matched }

// Behind reports whether a long unfinished line is waiting for Peek.
func (w *Waits) Behind() bool {
	for _, c := range w.cursors {
		if c.behind {
			return true
		}
	}
	return false
}

// Peek tries the long unfinished lines. Call it when the output pauses.
func (w *Waits) Peek() {
	for _, c := range w.cursors {
		for c.behind = false; w.waiting() && c.try(false); {
		}
	}
}

func (w *Waits) waiting() bool { return w.matched < len(w.chain) }

// Cursor is one stream's place in its current line.
type Cursor struct {
	waits    *Waits
	from     Stream
	line     []byte // since the last match; its end only, if long
	searched int    // how much of line the current pattern has failed on
	long     *scan
	behind   bool
	midLine  bool // a match has used up the start of the line
}

// NewCursor makes one for a stream that feeds the waits.
func (w *Waits) NewCursor(from Stream) *Cursor {
	c := &Cursor{waits: w, from: from}
	w.cursors = append(w.cursors, c)
	return c
}

// Close ends the stream, and with it a last line that has no newline.
func (c *Cursor) Close() {
	if len(c.line) > 0 {
		c.endLine()
	}
}

func (c *Cursor) reset() {
	if c.long != nil {
		c.long.finish()
	}
	*c = Cursor{waits: c.waits, from: c.from, line: c.line[:0]}
}

// Write takes text that a Cleaner has cleaned.
func (c *Cursor) Write(text []byte) {
	for w := c.waits; len(text) > 0 && w.waiting(); {
		if len(c.line) == 0 && !c.midLine {
			text = skipToCandidate(w.chain[w.matched], text)
		}
		piece, rest, whole := bytes.Cut(text, []byte{'\n'})
		text = rest
		c.add(piece)
		if whole {
			c.endLine()
			continue
		}
		for w.waiting() {
			slow := w.chain[w.matched].kind == Regex && len(c.line) > eagerPeek && (c.long == nil || c.long.end < 0)
			c.behind = slow
			if slow || !c.try(false) {
				break
			}
		}
	}
}

// skipToCandidate drops the whole lines before the first one that matches.
func skipToCandidate(p *Pattern, text []byte) []byte {
	block := text[:bytes.LastIndexByte(text, '\n')+1]
	if line, rest, found := p.find(block); found {
		return text[len(block)-len(rest)-len(line)-1:]
	}
	return text[len(block):]
}

func (c *Cursor) add(piece []byte) {
	if len(c.line) > longLine {
		if c.long == nil {
			c.long = newScan(c.waits.chain[c.waits.matched])
			c.long.feed(c.line)
		}
		c.line, c.searched = keepLast(c.line, MaxPattern+1), 0
	}
	c.line = append(c.line, piece...)
	if c.long != nil {
		c.long.feed(piece)
	}
}

func (c *Cursor) endLine() {
	for c.waits.waiting() && c.try(true) && len(c.line) > 0 {
	}
	c.reset()
}

// try runs the current pattern on the line so far and moves past a match.
func (c *Cursor) try(whole bool) bool {
	p, end := c.waits.chain[c.waits.matched], -1
	switch {
	case !p.reads(c.from):
	case c.long != nil && c.long.pattern == p:
		if whole {
			c.long.finish()
		}
		if c.long.end >= 0 {
			end = max(len(c.line)-int(c.long.seen-c.long.end), 0)
		} else if p.kind == Regex && !whole && bytes.Contains(c.line, p.literal) {
			end = regexEnd(p.inner(), c.line)
		}
	case p.kind == Line && (!whole || c.midLine), !whole && len(c.line) == 0:
	case p.kind == Text:
		from := max(c.searched-len(p.literal), 0)
		end = p.end(c.line[from:])
		if end >= 0 {
			end += from
		}
		c.searched = len(c.line)
	default:
		end = p.end(c.line)
	}
	if end < 0 {
		return false
	}
	rest := c.line[end:]
	c.reset()
	c.line, c.midLine = append(c.line, rest...), true
	c.waits.matched++
	for _, other := range c.waits.cursors {
		other.searched = 0
	}
	return true
}
