// Package spec reads YAML specs and gives checked cases, which are plain typed
// data from then on. The tables of keys drive the parser, its hints and the
// JSON Schema alike. The steps are not known here: package steps brings them.
package spec

import (
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"sigtest/harness/match"
	"sigtest/harness/signals"
	"sigtest/harness/timing"
)

// Case is one case of a spec, after defaults and matrix.
type Case struct {
	Name            string
	File            *File
	Line            int
	Run             Command
	Dir             Text
	Env             []Variable
	Files           []Entry[Text, Text]
	Setup, Teardown []Command
	TTY, PID1       bool
	Ignore          signals.Set
	Timeout         timing.Stretched
	Locks           []string
	Sweep           int
	Tags            []string
	Skip            string
	Needs           []Text
	Steps           []Step
	Expect          Expect
	// Secrets are the inherited values that the spec has put into the case.
	// HelperSecrets adds those that it only names, which a helper may print or a file hold.
	Secrets, HelperSecrets Secrets
}

// DefaultCase gives a case in which no key is set.
func DefaultCase() Case {
	return Case{TTY: true, Timeout: timing.StepTimeout, Expect: Expect{Within: Limit{Length: timing.Within}}}
}

// Folder gives the case's working folder as an absolute path.
func (c *Case) Folder(rt Runtime) string { return c.fromSpec(c.Dir.Value(rt)) }

// FolderShown gives that folder for reports.
func (c *Case) FolderShown(rt Runtime) string { return c.fromSpec(c.Dir.Shown(rt)) }

func (c *Case) fromSpec(dir string) string {
	if filepath.IsAbs(c.Dir.value) {
		return dir
	}
	return filepath.Join(c.File.Dir, dir)
}

// Variable is an entry of the environment.
type Variable struct {
	Name  string
	Value Text
	Unset bool
}

// Entry is one pair of a map whose keys the user chooses.
type Entry[K, V any] struct {
	Key   K
	Value V
}

// Expect is how a case must end.
type Expect struct {
	Exit   []Exit
	Within Limit
	// WithinWritten makes Within run from the last stimulus, and not from the last step.
	WithinWritten bool
	Hang          Duration
	Output        Sequence
	Exact         bool
	ExactLine     int
	Never, Once   []Matcher
	Files         []Entry[Path, FileState]
	Exec          []Helper
	Allow         Allowances
}

// Allowance names a check that is on unless a case turns it off.
type Allowance string

// The allowances.
const (
	AllowLeaks         Allowance = "leaks"
	AllowDirtyTerminal Allowance = "dirty-terminal"
	AllowBadAnswers    Allowance = "bad-answers"
	AllowIgnoredSignal Allowance = "ignored-signal"
)

// Allowances are those of one case.
type Allowances []Allowance

// Has reports whether the case has the allowance.
func (list Allowances) Has(a Allowance) bool { return slices.Contains(list, a) }

// Duration is a length of time and the line that set it.
type Duration struct {
	time.Duration
	Line int
}

// Limit is a time that --timeout-scale stretches, and the line that set it.
type Limit struct {
	Length timing.Stretched
	Line   int
}

// Exit is one allowed end: an exit code, death by a signal, or either.
type Exit struct {
	Code   int            // -1 for none
	Signal syscall.Signal // 0 for none
	// Class, if set, stands in for both.
	Class ExitClass
	Line  int
}

// ExitClass is a set of ends that no list of codes would describe well.
type ExitClass int

// The classes.
const (
	// NoCrash is any end but a crash.
	NoCrash ExitClass = iota + 1
	// Failure is any end but 0 or a crash.
	Failure
)

// Status gives the end for which a shell's $? is the code.
func Status(code int) Exit {
	exit := Exit{Code: code}
	if sig, ok := signals.Parse(strconv.Itoa(code - 128)); ok {
		exit.Signal = sig
	}
	return exit
}

// FileState is what must hold for a path at the end.
type FileState struct {
	State    Presence
	Contains Text
}

// Presence says whether a file must be there.
type Presence string

// The values of Presence.
const (
	Exists    Presence = "exists"
	Absent    Presence = "absent"
	Removed   Presence = "removed"
	Unchanged Presence = "unchanged"
)

// Rules gives the expectations on output in the terms of package match.
func (e *Expect) Rules(rt Runtime) match.Rules {
	return match.Rules{Groups: e.Output.Patterns(rt), Exact: e.Exact, Never: patterns(e.Never, rt), Once: patterns(e.Once, rt)}
}

// ForbidsOutput reports whether a line that has yet to come could fail the case.
func (e *Expect) ForbidsOutput() bool { return e.Exact || e.Never != nil || e.Once != nil }
