package steps

import (
	"sigtest/harness/spec"
	"sigtest/harness/trial"
)

var waitState = verb("state", "The target's job-control state.", spec.Choice("state", WaitStopped, WaitRunning), itself)

// WaitState waits for a job-control state.
type WaitState string

// The states.
const (
	WaitStopped WaitState = "stopped"
	WaitRunning WaitState = "running"
)

func (a WaitState) Traits() spec.Traits {
	return spec.Traits{Role: spec.Readiness, Vacuous: a == WaitRunning}
}

func (a WaitState) Describe(spec.Runtime) string { return "wait until " + string(a) }

func (a WaitState) Form() spec.Form { return waitForm("state", spec.Word(string(a))) }

func (a WaitState) Run(t *trial.Trial, s *spec.Step) error {
	t.CatchUp()
	target := t.Target
	err := t.Wait(s, trial.Condition{MetBy: trial.ByTarget, Met: func() bool { return !target.Ended && target.Stopped == (a == WaitStopped) }})
	// A wrapper stops at once, while its child is still handling TSTP. A CONT
	// sent now would come before the child's own stop.
	if err == nil && a == WaitStopped {
		target.Settle()
	}
	return err
}
