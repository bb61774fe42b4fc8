package verdict

import (
	"fmt"
	"path"
	"slices"
	"unique"

	"app/sigtest/harness/record"
)

// shortfall is for a file that varies between undisturbed runs, after a run that claims to be done.
// It says what the file lacks of all that those runs agree on, if anything.
func shortfall(name string, now record.Entry, ends []record.Entry) string {
	const fewBytes = 4 // A timestamp may compress by this much more.
	least, most := sizes(ends)
	switch {
	case isLog(name), sharesOutline(now, ends):
	case !slices.ContainsFunc(ends, isBinary):
		var texts []string
		for _, e := range ends {
			texts = append(texts, textOf(e))
		}
		if line := firstLack(textOf(now), slices.Compact(texts)); line > 0 {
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

func isBinary(e record.Entry) bool { return e.Text == unique.Handle[string]{} }

func textOf(e record.Entry) string {
	if isBinary(e) {
		return ""
	}
	return e.Text.Value()
}
