package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Error is one fault in a spec.
type Error struct {
	File         string
	Line, Column int // zero where unknown
	Source       string
	Message, Fix string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Errors are all the faults found, in order of file and line.
type Errors []*Error

func (list Errors) Error() string {
	lines := make([]string, len(list))
	for i, e := range list {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Fault is what is wrong with a value, before it has a place in a file.
type Fault struct{ Message, Fix string }

// Faultf makes a *Fault.
func Faultf(fix, format string, args ...any) error { return &Fault{fmt.Sprintf(format, args...), fix} }

func (f *Fault) Error() string { return f.Message + "; " + f.Fix }

// Suggest names the choice nearest to a wrong word, or else lists them all.
func Suggest[S ~string](word string, choices []S) string {
	names := namesOf(choices)
	if best := nearest(word, names); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "use one of: " + strings.Join(names, ", ")
}

func namesOf[S ~string](choices []S) (names []string) {
	for _, choice := range choices {
		names = append(names, string(choice))
	}
	return names
}

func nearest(word string, choices []string) string {
	word = strings.ToLower(clip(word))
	best, least := "", min(len(word)/2, 3)+1
	for _, choice := range choices {
		d := levenshtein.ComputeDistance(word, strings.ToLower(choice))
		if d == 2 && slices.Equal(letters(word), letters(choice)) {
			d = 1 // two letters swapped are one slip
		}
		if d < least {
			best, least = choice, d
		}
	}
	return best
}

func letters(word string) []byte { return slices.Sorted(slices.Values([]byte(strings.ToLower(word)))) }

const clipAt = 200

// clip shortens text that goes into a message.
func clip(text string) string {
	if len(text) > clipAt {
		return strings.ToValidUTF8(text[:clipAt], "") + "..."
	}
	return text
}
