package spec

import (
	"strconv"
	"strings"
	"syscall"

	"gopkg.in/yaml.v3"
)

// exitStatus is what a shell's $? would be.
var exitStatus = refine(word, func(d *decoder, n *yaml.Node, t Text) Exit {
	compact := strings.ReplaceAll(t.value, " ", "")
	if name, ok := strings.CutPrefix(compact, "128+"); ok {
		sig := d.signal(n, Text{value: name, shown: strings.TrimPrefix(t.shown, "128+")})
		return Exit{Code: 128 + int(sig), Signal: sig}
	}
	if _, err := strconv.Atoi(compact); err != nil {
		d.fail(n, "write a number, 128+TERM, {code: 143}, {signal: TERM} or failure", "%q is not an exit status", t.shown)
		return Exit{}
	}
	return Status(d.integer(n, t, 0, 255))
}).describedAs(func() *Schema { return orVariable(between(0, 255), matching(`^(\d+|128 ?\+.+)$`)) })

var exitWord = Value[Exit]{func(d *decoder, n *yaml.Node) Exit {
	if word.read(d, n).value == "failure" {
		return Exit{Class: Failure}
	}
	return exitStatus.read(d, n)
}, func() *Schema { return &Schema{AnyOf: []*Schema{exitStatus.schema(), {Enum: []string{"failure"}}}} }}

var exit = refine(either(exitWord, (&Table[Exit]{What: "an exit", Start: Exit{Code: -1}, OneOf: 2, Keys: []Key[Exit]{
	Field("code", "Only a call of exit with this code.", exitStatus, func(e *Exit, v Exit) { e.Code = v.Code }),
	Field("signal", "Only death by this signal.", SignalValue, func(e *Exit, v syscall.Signal) { e.Signal = v }),
}}).value()), func(_ *decoder, n *yaml.Node, e Exit) Exit {
	e.Line = n.Line
	return e
})

var fileState = either(
	refine(Choice("file state", Exists, Absent, Removed, Unchanged, OldOrNew), func(_ *decoder, _ *yaml.Node, s Presence) FileState {
		return FileState{State: s}
	}),
	(&Table[FileState]{What: "a file's state", Start: FileState{State: Exists}, OneOf: 1, Keys: []Key[FileState]{
		Field("contains", "Text that the file holds.", TextValue, func(f *FileState, v Text) { f.Contains = v }),
	}}).value())

// exactLine is the line of `exact: true`, or zero.
var exactLine = refine(BoolValue, func(_ *decoder, n *yaml.Node, on bool) int {
	if on {
		return n.Line
	}
	return 0
})

// recovery gives the value and its line, or nothing for false.
var recovery = refine(word, func(d *decoder, n *yaml.Node, t Text) Entry[Recovery, int] {
	switch truth, ok := parseBool(t.value); {
	case truth:
		return Entry[Recovery, int]{RecoversAll, n.Line}
	case Recovery(t.value) == RecoversContent:
		return Entry[Recovery, int]{RecoversContent, n.Line}
	case !ok:
		d.fail(n, "write true, false or content", "%q is not a value of recovers", t.shown)
	}
	return Entry[Recovery, int]{}
}).describedAs(func() *Schema {
	return &Schema{AnyOf: []*Schema{BoolValue.schema(), {Enum: []string{string(RecoversContent)}}}}
})

// leftoversLine is the line of `leftovers: none`, or zero.
var leftoversLine = refine(Choice("value of leftovers", "none", "any"), func(_ *decoder, n *yaml.Node, choice string) int {
	if choice == "none" {
		return n.Line
	}
	return 0
})

var expectTable = &Table[Expect]{What: "expect", Start: DefaultCase().Expect, Keys: []Key[Expect]{
	Field("exit", "The allowed ends: 143, 128+TERM, {code: 143}, {signal: TERM} or failure. Default: 0, or 128 plus a signal that the case caused.",
		ListOf(exit), func(e *Expect, v []Exit) { e.Exit = v }),
	Field("within", "The longest time from the last stimulus or type to the end. Default: 10s from the last step.",
		limitValue, func(e *Expect, v Limit) { e.Within, e.WithinWritten = v, true }),
	Field("hang", "The target must still be alive this long after the last step; it is then killed.",
		DurationValue, func(e *Expect, v Duration) { e.Hang = v }),
	Field("output", "Items that match lines of the output in this order, each a line of its own.",
		SequenceValue, func(e *Expect, v [][]Matcher) { e.Output = v }),
	Field("exact", "No non-empty line besides those of output.",
		exactLine, func(e *Expect, v int) { e.Exact, e.ExactLine = v > 0, v }),
	Field("never", "Items that match no line.", ListOf(neverValue), func(e *Expect, v []Matcher) { e.Never = append(e.Never, v...) }),
	Field("once", "Items that match exactly one line.", ListOf(matcherValue), func(e *Expect, v []Matcher) { e.Once = v }),
	Field("files", "Paths or globs, relative to dir, and their state at the end: exists, absent, removed, unchanged, old-or-new or {contains: TEXT}.",
		fileStates, func(e *Expect, v []Entry[Path, FileState]) { e.Files = v }),
	Field("exec", "Helper commands that must exit 0 after the end and before teardown.", ListOf(HelperValue), func(e *Expect, v []Helper) { e.Exec = v }),
	Field("recovers", "true: the folder is as an undisturbed run leaves it, if need be after one more run. content: no file's content is lost for good.",
		recovery, func(e *Expect, v Entry[Recovery, int]) { e.Recovers, e.RecoversLine = v.Key, v.Value }),
	Field("leftovers", "none: after that run, the folder and TMPDIR hold no file that an undisturbed run would not leave. Default: any.",
		leftoversLine, func(e *Expect, v int) { e.LeftoversLine = v }),
	Field("allow", "Checks to turn off: leaks, dirty-terminal, bad-answers (to a load), ignored-signal, outside-files (at risk in a sweep).",
		ListOf(Choice("allowance", AllowLeaks, AllowDirtyTerminal, AllowBadAnswers, AllowIgnoredSignal, AllowOutsideFiles)), func(e *Expect, v []Allowance) { e.Allow = v }),
}}

// fileStates refuses an `absent` that would hold only because its path can match nothing.
var fileStates = refine(mapOf("files", GlobValue, fileState), func(d *decoder, _ *yaml.Node, files []Entry[Path, FileState]) []Entry[Path, FileState] {
	for _, file := range files {
		if file.Key.shellSyntax && file.Value.State == Absent {
			d.failAt(file.Key.Line, "write a path for each choice; if it is a part of the name, put that in an `env` variable",
				"a glob has only *, ? and **, so {a,b} or [a-z] would be plain text and this would always hold")
		}
	}
	return files
})
