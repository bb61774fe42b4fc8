package trial

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/spec"
)

// keptLineEnds is how many bytes are kept at each end of a long line.
const keptLineEnds = 250

// transcript is the first and last lines of an output.
type transcript struct {
	head  []result.Event
	tail  []line // a ring
	next  int    // in tail
	total int
	// secrets must not be left in pieces where a long line is cut.
	secrets spec.Secrets
}

type line struct {
	at   time.Duration
	text []byte
}

func (l *transcript) addLine(text []byte, at time.Duration) {
	l.total++
	if len(l.head) < record.KeptLines {
		l.head = append(l.head, result.Event{At: at, Kind: result.EventOutput, Text: string(text)})
		return
	}
	if len(l.tail) < record.KeptLines {
		l.tail = append(l.tail, line{})
	}
	slot := &l.tail[l.next]
	slot.at, slot.text = at, append(slot.text[:0], text...)
	l.next = (l.next + 1) % record.KeptLines
}

func (l *transcript) lines() record.Lines {
	kept := slices.Clip(l.head)
	for _, line := range slices.Concat(l.tail[l.next:], l.tail[:l.next]) {
		kept = append(kept, result.Event{At: line.at, Kind: result.EventOutput, Text: string(line.text)})
	}
	return record.Lines{Kept: kept, Total: l.total}
}

// lineWriter cuts one stream into a transcript's lines.
type lineWriter struct {
	log     *transcript
	partial []byte
	cut     int // bytes dropped from the middle of partial
	at      time.Duration
}

func (w *lineWriter) write(text []byte, at time.Duration) {
	for skipped := false; len(text) > 0; {
		if !skipped && len(w.partial) == 0 && len(w.log.head) == record.KeptLines {
			text, skipped = w.skipAhead(text), true
		}
		piece, rest, whole := bytes.Cut(text, []byte{'\n'})
		if len(piece) > 0 || len(w.partial) == 0 {
			w.at = at
		}
		w.partial = append(w.partial, piece...)
		if excess := len(w.partial) - 2*keptLineEnds; excess > 0 {
			w.partial, w.cut = append(w.partial[:keptLineEnds], w.partial[keptLineEnds+excess:]...), w.cut+excess
		}
		text = rest
		if whole {
			w.endLine()
		}
	}
}

// skipAhead only counts the lines that the rest of the text would push out of the tail.
func (w *lineWriter) skipAhead(text []byte) []byte {
	start := len(text)
	for range record.KeptLines + 1 {
		start = bytes.LastIndexByte(text[:start], '\n')
		if start < 0 {
			return text
		}
	}
	w.log.total += bytes.Count(text[:start+1], []byte{'\n'})
	return text[start+1:]
}

func (w *lineWriter) endLine() {
	text := w.partial
	if w.cut > 0 {
		head, tail := w.log.secrets.TrimCut(string(text[:keptLineEnds]), string(text[keptLineEnds:]))
		text = fmt.Appendf(nil, "%s[%d bytes omitted]%s", head, w.cut+len(text)-len(head)-len(tail), tail)
	}
	w.log.addLine(text, w.at)
	w.partial, w.cut = w.partial[:0], 0
}

func (w *lineWriter) flush() {
	if len(w.partial) > 0 {
		w.endLine()
	}
}
