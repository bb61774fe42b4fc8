package harness

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"sigtest/harness/match"
	"sigtest/harness/proc"
	"sigtest/harness/result"
	"sigtest/harness/spec"
	"sigtest/harness/traffic"
)

// trial is one go at a case, from its setup to its teardown.
type trial struct {
	*worker
	c       *spec.Case
	runtime spec.Runtime
	env     []string
	began   time.Time
	result  result.Case
	// aborted is set once nothing that is seen can be held against the target.
	aborted     bool
	tearingDown bool
	sweeping    bool
	judged      bool // the target's end has been judged, or is our doing

	target  *target
	streams []*stream
	polled  []unix.PollFd
	log     transcript
	expect  *match.Expect
	waits   match.Waits
	waited  int // output waits of the current chain that have been passed

	timed        bool          // the step before was alive, so a stimulus is due at once
	lastLine     int           // of the last step taken
	lastStimulus int           // the line of the last stimulus
	stimulus     time.Duration // from exec to the case's first stimulus; zero before it
	preceding    []bool        // which of expect.files were there at that stimulus

	unread string // the step after which some output could not be read

	traffic *traffic.Session
	groups  []*group
}

// try runs body between the case's setup and teardown, and leaves nothing behind.
func (w *worker) try(c *spec.Case, body func(*trial)) *trial {
	t := &trial{worker: w, c: c, began: time.Now(), lastLine: c.Line}
	if w.pid1Case != c.PID1 && w.targets != nil {
		w.pool.Dismiss(w.targets)
		w.targets = nil
	}
	w.pid1Case = c.PID1
	if t.prepare() {
		if t.runHelpers("setup", t.c.Setup) {
			body(t)
		}
		t.endTarget()
		t.tearingDown = true
		t.runHelpers("teardown", t.c.Teardown)
		if err := w.clear(&w.helpers); err != nil {
			t.abort(c.Line, err.Error(), "")
		}
		t.closeStreams(func(*stream) bool { return true })
	}
	if t.runtime.Tmp != "" {
		if err := proc.RemoveAll(t.runtime.Tmp); err != nil {
			t.note("$TMP could not be removed: " + reason(err).Error())
		}
	}
	t.conclude()
	return t
}

// prepare gives the case its port, folder and files, if this machine can run it.
func (t *trial) prepare() bool {
	port, err := t.ports.take(&t.block)
	if err != nil {
		return t.abort(t.c.Line, err.Error(), "")
	}
	tmp, err := t.takeFolder()
	if err != nil {
		return t.abort(t.c.Line, "cannot make $TMP: "+reason(err).Error(), "")
	}
	t.runtime = spec.Runtime{Port: port, Tmp: tmp}
	if !t.bind() {
		return false
	}
	t.env = t.environment()
	if !t.needsMet() || !t.machineFits() || !t.portsFree() {
		return false
	}
	for _, f := range t.c.Files {
		if err := writeFile(tmp, f); err != nil {
			return t.abort(f.Key.Line, fmt.Sprintf("cannot write %s under $TMP: %v", f.Key.Shown, reason(err)), "")
		}
	}
	return true
}

func (t *trial) bind() bool {
	bound, err := t.c.Bind(t.runtime)
	if errs, ok := errors.AsType[spec.Errors](err); ok {
		return t.abort(errs[0].Line, errs[0].Message, errs[0].Fix)
	}
	t.c = bound
	return true
}

// play runs the case as it is written.
func (t *trial) play() { t.perform(t.c.Steps, &t.c.Expect) }

func (t *trial) perform(steps []spec.Step, expect *spec.Expect) {
	if !t.begin(steps, expect, slices.ContainsFunc(steps, closesStdout)) {
		return
	}
	for i := range steps {
		if !t.step(&steps[i], steps[i+1:], expect) {
			t.judgeAfterFailedStep(expect)
			return
		}
	}
	t.judge(expect)
}

// begin sets up the checks on output, and starts the target's first run.
func (t *trial) begin(steps []spec.Step, expect *spec.Expect, ownStdout bool) bool {
	t.expect = match.NewExpect(expect.Rules())
	t.arm(steps, true)
	return t.start(ownStdout)
}

func closesStdout(s spec.Step) bool { return s.Action == spec.Action(spec.Close{Stdout: true}) }

// fail records a finding. It returns false, for a step to return.
func (t *trial) fail(f result.Finding) bool {
	if !t.aborted || t.tearingDown {
		f.Message, f.Why, f.Hint, f.Detail = t.redact(f.Message), t.redact(f.Why), t.redact(f.Hint), t.redact(f.Detail)
		f.Source = t.c.File.Source(f.Line)
		t.result.Findings = append(t.result.Findings, f)
	}
	return false
}

// abort records that the case can give no verdict from here on.
func (t *trial) abort(line int, message, hint string) bool {
	t.fail(result.Finding{Kind: result.Setup, Line: line, Message: message, Hint: hint})
	t.aborted = true
	return false
}

func (t *trial) skip(why string) bool {
	t.result.Reason, t.aborted = why, true
	return false
}

func (t *trial) note(text string) {
	if !slices.Contains(t.result.Notes, text) {
		t.result.Notes = append(t.result.Notes, text)
	}
}

func (t *trial) event(kind result.EventKind, text string) {
	t.log.add(result.Event{At: time.Since(t.began), Kind: kind, Text: text})
}

func (t *trial) conclude() {
	r := &t.result
	switch {
	case slices.ContainsFunc(r.Findings, func(f result.Finding) bool { return f.Kind != result.Setup }):
		r.Status, r.Reason = result.Fail, ""
	case len(r.Findings) > 0:
		r.Status, r.Reason = result.Error, ""
	case r.Reason != "":
		r.Status = result.Skip
	default:
		r.Status = result.Pass
	}
	r.Duration = time.Since(t.began)
	r.Events = t.log.timeline(r.Status == result.Pass)
}
