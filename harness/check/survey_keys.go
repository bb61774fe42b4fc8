package check

import (
	"syscall"

	"sigtest/harness/proc"
	"sigtest/harness/procfs"
	"sigtest/harness/spec"
	"sigtest/harness/steps"
	"sigtest/harness/timing"
	"sigtest/harness/trial"
)

// surveyKeys finds out which of the terminal's cases apply to the program.
func (k *Check) surveyKeys(t *trial.Trial) error {
	if err := t.Start(); err != nil {
		return err
	}
	target, seen := t.Target, &k.seen
	if err := t.TakeSteps(); err != nil {
		seen.needsPipes = target.Ended
		return err
	}
	seen.suspends = reacts(t, spec.Ctrl('Z'), func() bool { return target.Stopped || target.Ended }) && !target.Ended
	if seen.suspends {
		target.Settle()
	}
	_ = target.Signal(syscall.SIGCONT, proc.ToGroup) // It may have ended.
	target.AwaitQuiet(timing.Busy, func() bool { return target.Ended || !seen.rests })
	seen.interactive = holdsTerminal(t) && outlivesCtrlC(t) && holdsTerminal(t)

	switch {
	case seen.interactive: // A shell ignores the stop signal on a terminal, and there only.
		seen.stopStatus = hangs
		_ = t.HangUp() // If this fails, the program does not end.
		seen.endsOnHangup = t.Await(t.Scale.Of(timing.LeakGrace), target.Gone)
	case !target.Ended && seen.stopStatus != hangs:
		seen.stopStatus = k.stopProgram(t)
	}
	return nil
}

func holdsTerminal(t *trial.Trial) bool {
	t.Drain()
	return !t.Target.Ended && (t.Target.TerminalChanges() != nil || procfs.ReadsTerminal(t.Target.Tree()))
}

// outlivesCtrlC waits for the program to want input again, since one that
// sleeps may be showing a message or cleaning up.
func outlivesCtrlC(t *trial.Trial) bool {
	target := t.Target
	awaitsInput := func() bool { return procfs.Blocked(target.Tree(), "read") || procfs.Blocked(target.Tree(), "poll") }
	return !reacts(t, spec.Ctrl('C'), target.HasEnded) && t.Poll(timing.Busy, target.HasEnded, awaitsInput)
}

// reacts presses a key, and reports whether that has the effect.
func reacts(t *trial.Trial, key spec.KeyPress, effect func() bool) bool {
	_ = t.Type(&spec.Step{Action: steps.Key(key)}, []byte{key.Byte}) // If this fails, there is no effect.
	if !t.Await(t.Scale.Of(timing.Key), effect) {
		t.Target.AwaitQuiet(timing.Busy, effect)
		t.CatchUp()
	}
	return effect()
}
