package record

import (
	"fmt"
	"slices"

	"sigtest/harness/match"
	"sigtest/harness/result"
)

// Output is what the target printed, over all its runs. Since it may have any
// size, it is matched as it comes and only its first and last lines are kept.
type Output struct {
	match.Tally
	Lines Lines
	// Unread names the step after which a stream could no longer be read.
	Unread string
}

// Lines is the head and tail of an output.
type Lines struct {
	Kept  []result.Event
	Total int
}

// Ends gives the first and last count lines, and a mark for those between.
func (l Lines) Ends(count int) []result.Event {
	if l.Total <= 2*count {
		return l.Kept
	}
	gap := result.Event{At: l.Kept[count-1].At, Kind: result.EventOmitted, Text: fmt.Sprint(l.Total-2*count, " lines of output omitted")}
	return slices.Concat(l.Kept[:count], []result.Event{gap}, l.Kept[len(l.Kept)-count:])
}

// How many lines are kept at each end. A passing case and a helper keep fewer,
// since there may be 100,000 of them.
const (
	KeptLines    = 100
	KeptLinesFew = 20
)
