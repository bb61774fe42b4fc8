package harness

import (
	"syscall"
	"time"

	"sigtest/harness/audit"
	"sigtest/harness/proc"
	"sigtest/harness/procfs"
	"sigtest/harness/spec"
)

// keyLimit is how long a program that is not busy may take to act on Ctrl-Z or Ctrl-C.
const keyLimit = 700 * time.Millisecond

// SurveyKeys runs the program of a first look on a terminal, and fills in
// which of the terminal cases apply to it. What goes wrong here is left for
// those cases to report.
func (h *Harness) SurveyKeys(c *spec.Case, a *audit.Audit) {
	w := h.newWorker()
	defer w.close()
	w.try(c, func(t *trial) { t.surveyKeys(a) })
}

func (t *trial) surveyKeys(a *audit.Audit) {
	if !t.begin(t.c.Steps, &t.c.Expect, false) {
		return
	}
	g, seen, keys := t.target, &a.Seen, &spec.Step{}
	for i := range t.c.Steps {
		if !t.step(&t.c.Steps[i], nil, nil) {
			seen.NeedsPipes = g.Ended
			return
		}
	}
	holds := func() bool {
		t.drain()
		return t.terminalChanges() != nil || procfs.ReadsTerminal(t.tree())
	}
	if seen.Suspends = t.acts(keys, 'Z', func() bool { return g.Stopped || g.Ended }) && !g.Ended; seen.Suspends {
		t.letSettle()
	}
	_ = t.targets.Signal(g.Job, syscall.SIGCONT, proc.ToGroup) // it may have ended
	if t.awaitQuiet(restLimit, func() bool { return g.Ended || !seen.Rests }); !g.Ended && holds() {
		ended := func() bool { return g.Ended }
		awaitsInput := func() bool { return procfs.Blocked(t.tree(), "read") || procfs.Blocked(t.tree(), "poll") }
		// One that sleeps may be showing a message, or cleaning up.
		seen.Interactive = !t.acts(keys, 'C', ended) && t.poll(after(restLimit), ended, awaitsInput) && !g.Ended && holds()
	}
	// A shell ignores the stop signal on a terminal, and there only.
	if seen.Interactive {
		seen.StopStatus = -1
		t.send(&spec.Step{Action: spec.Hangup{}}, proc.ToGroup)
		seen.EndsOnHangup = t.await(after(t.scaled(leakGrace)), func() bool { return !t.targets.Busy })
	} else if !g.Ended && seen.StopStatus >= 0 {
		seen.StopStatus = t.stopProgram(a)
	}
}

// acts presses Ctrl and a letter, and reports whether that has the effect.
func (t *trial) acts(s *spec.Step, letter byte, effect func() bool) bool {
	t.press(s, letter-'@')
	if !t.await(after(t.scaled(keyLimit)), effect) {
		t.awaitQuiet(restLimit, effect)
		t.catchUp()
	}
	return effect()
}
