package trial

import (
	"cmp"
	"errors"
	"time"

	"sigtest/harness/procfs"
	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/spec"
	"sigtest/harness/timing"
)

// watchEnd follows the last step. It records how the target ends and what it leaves.
func (t *Trial) watchEnd() {
	run := t.Target.run
	if hang := t.Case.Expect.Hang; hang.Duration > 0 {
		t.Await(hang.Duration, t.Target.HasEnded)
	} else if t.awaitEnd() {
		t.recordAftermath(t.leaksAreDone)
	}
	if run.Overrun != nil {
		return
	}
	if run.Aftermath == nil || run.Aftermath.Leaks == nil {
		t.Clients.finish()
	}
	t.record.Files = t.files.look(t.Environment)
}

// afterHalt records what a target has left that ended of a stimulus, and so made a step fail.
func (t *Trial) afterHalt(err error) {
	halt, ok := errors.AsType[*record.Halt](err)
	if run := t.Target.run; ok && halt.Outcome == result.Fail && run.End != nil && run.Stimuli != nil {
		t.recordAftermath(always)
	}
}

func always() bool { return true }

// Restart waits for the target's end and starts it again.
func (t *Trial) Restart() error {
	first := t.Target
	first.run.Restarted = true
	if !t.awaitEnd() {
		return errRecorded
	}
	t.recordAftermath(always)
	if first.run.Aftermath == nil || first.run.Aftermath.Leaks != nil {
		return errRecorded
	}
	if !t.Await(t.Scale.Of(t.Case.Expect.Within.Length), first.Gone) && t.Err() == nil {
		t.Note("the restart killed what the first run had left: " + first.Survivors())
	}
	if err := cmp.Or(first.kill(), t.Err()); err != nil {
		return err
	}
	return t.Start()
}

// awaitEnd reports whether the target ended in time, and records an overrun if it did not.
func (t *Trial) awaitEnd() bool {
	g, within := t.Target, t.Scale.Of(t.Case.Expect.Within.Length)
	g.run.Line = t.line()
	if t.Await(within, g.HasEnded) {
		g.observe()
		return true
	}
	since := "the last step"
	if t.at < 0 {
		since = "its start"
	} else if t.Case.Steps[t.at].IsStimulus() {
		since = g.run.Last().Name
	}
	g.run.Overrun = t.overrun("within ", within, since)
	return false
}

// overrun diagnoses what is still there at a deadline. It gives nil if the trial was cut short.
func (t *Trial) overrun(deadline string, limit time.Duration, since string) *record.Overrun {
	if t.Err() != nil {
		return nil
	}
	t.timeline.instant(result.EventDeadline, deadline+limit.String())
	return &record.Overrun{Limit: limit, Since: since, Diagnosis: t.diagnose()}
}

// recordAftermath records what a target that has ended leaves behind. Leaks
// that the case allows are waited for only until they are done.
func (t *Trial) recordAftermath(done func() bool) {
	g, after := t.Target, &record.Aftermath{}
	g.run.Line = t.line()
	switch {
	case g.goneAtEnd:
	case t.Case.Expect.Allow.Has(spec.AllowLeaks):
		t.Poll(t.graceLeft(), g.Gone, done)
		t.Drain()
	case t.Await(t.graceLeft(), g.Gone):
		t.Drain()
	default:
		after.Leaks = t.leaks()
	}
	switch {
	case t.Case.PID1:
		after.LeaksUnseen = "under pid1: the kernel kills them with the namespace"
	case !procfs.Supported:
		after.LeaksUnseen = "on this system"
	}
	if g.Terminal != nil {
		after.Terminal = g.TerminalChanges()
	}
	if t.Err() == nil {
		g.run.Aftermath = after
	}
}

// graceLeft is what remains of the leak grace of a target that has ended.
func (t *Trial) graceLeft() time.Duration {
	return t.Scale.Of(timing.LeakGrace) - time.Since(t.Target.EndedAt)
}

func (t *Trial) leaks() *record.Leaks {
	g := t.Target
	// With none to list, they have just gone or they fork faster than we can look.
	if len(g.Tree()) == 0 && t.Await(timing.Settle, g.Gone) {
		return nil
	}
	names := g.Survivors()
	overrun := t.overrun("leak grace of ", t.Scale.Of(timing.LeakGrace), "the target ended")
	if overrun == nil {
		return nil
	}
	return &record.Leaks{Overrun: *overrun, Names: names}
}

// leaksAreDone reports whether nothing that an allowed leak may yet do bears on the verdict.
func (t *Trial) leaksAreDone() bool {
	return t.Target.Gone() || !t.wanting(&record.Record{Runtime: t.Runtime, Output: &record.Output{Tally: t.output.expect.Tally()},
		Files: t.files.look(t.Environment)})
}
