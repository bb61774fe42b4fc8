package trial

import (
	"time"

	"sigtest/harness/result"
	"sigtest/harness/spec"
)

// Condition is what a step waits for.
type Condition struct {
	// Met is asked after every event, and Look at intervals. One is enough.
	Met, Look func() bool
	// OwnLife is set where only the living target can meet it, and not what it leaves behind.
	OwnLife bool
	// Instead, if set, says what was seen in its place.
	Instead func() string
	Code    result.Code
}

// Wait fails at the step's timeout, or as soon as nothing is left that could meet the condition.
func (t *Trial) Wait(s *spec.Step, c Condition) error {
	met := false
	holds := func(test func() bool) bool {
		met = met || test != nil && test()
		return met
	}
	var look func() bool
	if c.Look != nil {
		look = func() bool { return holds(c.Look) }
	}
	target, limit, begun := t.Target, t.Limit(s), time.Now()
	t.Poll(limit, func() bool { return holds(c.Met) || target.Ended }, look)
	if !met && target.Ended && !c.OwnLife {
		left := limit - time.Since(begun)
		if !t.Case.Expect.Allow.Has(spec.AllowLeaks) {
			left = min(left, t.graceLeft())
		}
		t.Poll(left, func() bool { return holds(c.Met) || target.Gone() }, look)
		t.CatchUp()
		if target.Gone() {
			target.finishStreams()
		}
		met = holds(c.Met) || holds(c.Look)
	}
	if met {
		return nil
	}
	if target.Ended {
		halt := t.EndedEarly(s, "ended first")
		halt.Code = c.Code
		return halt
	}
	t.timeline.instant(result.EventDeadline, "timeout of "+limit.String())
	halt := Failure(s.Line, "%s: timed out after %s", t.Describe(s), limit)
	if c.Instead != nil {
		halt.Message += "; " + c.Instead()
	}
	halt.Code, halt.Diagnosis = c.Code, new(t.diagnose())
	return halt
}
