package verdict

import (
	"fmt"
	"slices"
	"strings"

	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/spec"
	"sigtest/harness/timing"
)

// maxFaults is how many kinds of bad answer a finding names.
const maxFaults = 6

// outcome is a tally with what the rules make of it.
type outcome struct {
	record.Tally
	excused bool // it was declined by a target that was stopping
}

func (o outcome) interrupted() bool { return o.Sent < o.Ended }

func (j *judge) requests() {
	for _, t := range j.Traffic {
		if t.Kind != record.Hold { // Its step has judged it.
			j.judgeTraffic(t)
		}
	}
}

func (j *judge) outcomes(t *record.Traffic) (list []outcome) {
	for _, tally := range t.Tallies {
		if !j.hadItsTime(t, tally) {
			continue
		}
		o := outcome{Tally: tally}
		o.excused = t.Kind == record.Load && declined(o.Fault) && j.isStop(o.Sent)
		// A load's quick answers can be caught between their last byte and the close.
		if o.Fault == "" && o.Unframed && o.interrupted() && (o.Silent && t.Kind != record.Load || j.diedOutright(o.Ended)) {
			o.Fault = record.Cut
		}
		list = append(list, o)
	}
	return list
}

// hadItsTime is false for requests that the trial itself cut off too soon.
func (j *judge) hadItsTime(t *record.Traffic, tally record.Tally) bool {
	if tally.Fault != record.Unanswered && tally.Fault != record.Endless {
		return true
	}
	run := j.lastRun()
	leaked := run.Aftermath != nil && run.Aftermath.Leaks != nil
	young := t.Kind == record.Load && tally.Last-tally.Began < j.Scale.Of(timing.Unanswered)
	return !young && !leaked && (j.Halt == nil || j.Halt.Outcome == result.Fail && run.End == nil)
}

// declined reports whether a server that is stopping may treat a new request so.
func declined(f record.Fault) bool {
	return f == record.Refused || f == record.Reset || f == record.Closed || f == record.Unavailable
}

// isStop reports whether an epoch began with the last mark of a run that then ended.
func (j *judge) isStop(epoch int) bool {
	if epoch == 0 {
		return false
	}
	run := j.Marks[epoch-1].Run
	return j.Runs[run].End != nil && (epoch == len(j.Marks) || j.Marks[epoch].Run != run)
}

// diedOutright reports whether an epoch's stop ended the target with no chance to finish anything.
func (j *judge) diedOutright(epoch int) bool {
	run := j.Runs[j.Marks[epoch-1].Run]
	return j.isStop(epoch) && run.Last().Unhandled && run.Last().Signal == run.End.Signal
}

func (j *judge) judgeTraffic(t *record.Traffic) {
	outcomes := j.outcomes(t)
	allowed := t.Kind == record.Load && j.allows(spec.AllowBadAnswers)
	// A load that never reached the server has tested nothing, whatever is allowed.
	reached := slices.ContainsFunc(outcomes, func(o outcome) bool { return o.Status != 0 })
	total, failed := 0, 0
	var bad []outcome
	for _, o := range outcomes {
		total += o.Count
		switch {
		case o.Fault == record.Exhausted:
			j.doubt(t.Line, "", t.Step+": "+j.describe(o), "use fewer clients")
		case o.Fault == "" && o.Unframed && o.interrupted():
			j.note("the answer from " + t.URL + " has no length, so a cut may go unseen; `contains` with its last words would show one")
		case o.Fault != "" && (!reached || !allowed && !o.excused):
			failed += o.Count
			bad = append(bad, o)
		}
	}
	if failed == 0 {
		return
	}
	var faults []string
	for _, o := range bad[:min(len(bad), maxFaults)] {
		faults = append(faults, j.describe(o))
	}
	if len(bad) > maxFaults {
		faults = append(faults, fmt.Sprint("and ", len(bad)-maxFaults, " more kinds"))
	}
	j.add(result.Finding{Kind: result.Request, Line: t.Line, Hint: j.trafficHint(t, bad),
		Message: fmt.Sprintf("%d of %d requests to %s failed: %s", failed, total, t.URL, strings.Join(faults, "; "))})
}
