package verdict

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"unique"

	"app/sigtest/harness/record"
)

// shortfall is for a file that varies between undisturbed runs, after a run that claims to be done.
// It says what the file lacks of all that those runs agree on, if anything.
func shortfall(name string, now record.Entry, ends []record.Entry) string {
	const fewBytes = 4 // A timestamp may compress by this much more.
	isBinary := func(e record.Entry) bool { return e.Text == unique.Handle[string]{} }
	least, most := sizes(ends)
	switch {
	case isLog(name), slices.ContainsFunc(ends, func(e record.Entry) bool { return e.Outline == now.Outline }):
	case !slices.ContainsFunc(ends, isBinary):
		var own []string
		if !isBinary(now) {
			own = tokens(now)
		}
		if line := firstLack(own, agreed(ends)); line > 0 {
			return fmt.Sprintf("lacks text that every undisturbed run writes, in or after line %d", line)
		}
	case least == most && now.Size < least-fewBytes:
		return fmt.Sprintf("has %s (every undisturbed run leaves %s)", state(now), state(ends[0]))
	}
	return ""
}

// isLog reports whether a file may rightly tell of the signal in place of its usual words.
func isLog(name string) bool {
	folder := path.Base(path.Dir(name))
	return path.Ext(name) == ".log" || folder == "log" || folder == "logs"
}

// token is a word, a line's end or any other sign. Blanks are left out, since they may pad a number.
var token = regexp.MustCompile(`[\w.+\-[:^ascii:]]+|\n|\S`)

func tokens(e record.Entry) []string { return token.FindAllString(e.Text.Value(), -1) }

// number stands in an outline for a word with a digit.
const number = "0"

// agreed gives the tokens of the first run, with an empty one wherever the runs may differ.
func agreed(ends []record.Entry) []string {
	// Where more words differ, others may have come out equal by chance.
	const fewWords = 3
	var runs [][]string
	for _, e := range ends {
		runs = append(runs, tokens(e))
	}
	first := runs[0]
	inLine := !slices.ContainsFunc(runs, func(run []string) bool { return len(run) != len(first) })
	common, differing := make([]string, len(first)), 0
	for i := 0; inLine && i < len(first); i++ {
		switch {
		case slices.ContainsFunc(runs, func(run []string) bool { return run[i] == number }):
		case slices.ContainsFunc(runs, func(run []string) bool { return run[i] != first[i] }):
			differing++
		default:
			common[i] = first[i]
		}
	}
	if inLine && differing <= fewWords {
		return common
	}
	return agreedAtEnds(runs)
}

// agreedAtEnds is agreed for runs that cannot be laid side by side. It keeps how they all begin and end.
func agreedAtEnds(runs [][]string) []string {
	first := runs[0]
	head, tail := len(first), len(first)
	for _, run := range runs {
		head = min(head, sameAtStart(first, run))
	}
	for _, run := range runs {
		tail = min(tail, sameAtEnd(first[head:], run[head:]))
	}
	common := slices.Clone(first)
	for i := range common {
		if common[i] == number || i >= head && i < len(first)-tail {
			common[i] = ""
		}
	}
	return common
}

func sameAtStart(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func sameAtEnd(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// firstLack gives zero if a file has all the agreed tokens in order, whatever it has between them.
// Otherwise it gives the line on which the file first departs from them.
func firstLack(own, agreed []string) (line int) {
	rest := own
	for _, wanted := range agreed {
		if wanted == "" {
			continue
		}
		at := slices.Index(rest, wanted)
		if at < 0 {
			return departure(own, agreed)
		}
		rest = rest[at+1:]
	}
	return 0
}

func departure(own, agreed []string) (line int) {
	line = 1
	for i := 0; i < min(len(own), len(agreed)) && (agreed[i] == "" || agreed[i] == own[i]); i++ {
		if own[i] == "\n" {
			line++
		}
	}
	return line
}
