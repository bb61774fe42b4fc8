// Package result holds what running a case found. Reports are functions of it.
//
// Every string may hold any bytes, since much of it comes from a target or a
// spec. None holds a value that the spec took from the environment, unless the
// target printed it.
package result

import (
	"fmt"
	"time"
)

// Status is a case's verdict.
type Status string

// The verdicts.
const (
	Pass  Status = "pass"
	Fail  Status = "fail"  // the target misbehaved
	Error Status = "error" // no verdict
	Skip  Status = "skip"
)

// Case is the outcome of one case, over all its repeats.
type Case struct {
	Name       string
	File       string // as the user named it; empty for a case of `check`
	Line       int
	Status     Status
	Duration   time.Duration
	Exit       *Exit // nil where the target did not end by itself
	Findings   []Finding
	Events     []Event // in time order, bounded in number and size
	Reason     string  // why it was skipped
	ReasonCode Code
	Notes      []string // what a reader should know that is not a fault
	// Runs counts the repeats that gave a verdict or an error, and Failed those
	// that did not pass. The other fields then describe the first that did not.
	Runs, Failed int
	// Points is nil unless the case's calls were swept.
	Points *Points
}

// Points is how far a sweep of calls got.
type Points struct {
	Tried int
	// All are in the order of the run.
	All []Point
}

// Point is one moment of a sweep. Its status is Skip if it was not tried.
type Point struct {
	Name   string
	Status Status
}

// Exit is how a target ended: by Signal if that is set, else with Code.
type Exit struct {
	Code   int
	Signal string // such as TERM
}

func (e Exit) String() string {
	if e.Signal != "" {
		return "death by " + e.Signal
	}
	return fmt.Sprintf("exit code %d", e.Code)
}

// Kind says which check a finding comes from.
type Kind string

// The kinds of finding. Setup alone means an error and not a failure.
const (
	Hang     Kind = "hang"
	BadExit  Kind = "exit"
	Output   Kind = "output"
	Leak     Kind = "leak"
	Terminal Kind = "terminal"
	File     Kind = "file"
	Request  Kind = "request"
	Step     Kind = "step"
	Exec     Kind = "exec"
	Setup    Kind = "setup"
)

// Finding is one thing that went wrong.
type Finding struct {
	Kind    Kind
	Code    Code
	Line    int    // in the spec
	Source  string // that line as written; may be empty
	Message string // one line: expected against seen
	Point   string // where a sweep had moved the stimulus to
	Cause   Cause  // empty without evidence
	Why     string // the cause in one sentence
	Hint    string // the fix in one sentence
	Detail  string // many lines: process tree, stacks, a helper's output
}

// EventKind is a lane of the timeline.
type EventKind string

// The kinds of event.
const (
	EventStart    EventKind = "start"    // the target's command
	EventStep     EventKind = "step"     // a step other than a signal
	EventSignal   EventKind = "signal"   // the text is the signal's name
	EventOutput   EventKind = "output"   // one line
	EventScreen   EventKind = "screen"   // one row of a full-screen target's last screen
	EventOmitted  EventKind = "omitted"  // stands for what was cut from a long timeline
	EventRequest  EventKind = "request"  // a request's outcome
	EventHelper   EventKind = "helper"   // a setup or teardown command
	EventState    EventKind = "state"    // stopped or running
	EventExit     EventKind = "exit"     // the target's end
	EventDeadline EventKind = "deadline" // a limit ran out
)

// Event is one entry of a case's timeline.
type Event struct {
	At   time.Duration // since the case began
	Took time.Duration // for a step, helper or request; else zero
	Kind EventKind
	Text string
}

// Run is the outcome of one command.
type Run struct {
	Cases       []Case // in spec order
	Started     time.Time
	Duration    time.Duration
	Interrupted string // the signal that cut the run short, if any
}

// Count returns how many cases have the status.
func (r *Run) Count(status Status) int {
	n := 0
	for i := range r.Cases {
		if r.Cases[i].Status == status {
			n++
		}
	}
	return n
}
