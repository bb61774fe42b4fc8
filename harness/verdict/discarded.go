package verdict

import (
	"fmt"
	"slices"

	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/signals"
	"sigtest/harness/spec"
)

// discarded fails a run whose end cannot have come from its stop.
func (j *judge) discarded(run *record.Run) {
	stop := run.Last()
	if run.Aftermath == nil || stop.Discarded == nil && stop.Unseen == "" || run.End.Signal == stop.Signal || j.meansToIgnore(run) {
		return
	}
	if slices.ContainsFunc(run.Stimuli[:len(run.Stimuli)-1], mayHaveEndedIt) {
		return
	}
	const upgrade = "If it is meant to carry on, add `allow: ignored-signal`."
	line := j.c.Steps[stop.Step].Line
	if stop.Discarded == nil {
		j.doubt(line, "", fmt.Sprintf("it cannot be seen whether %s was ignored: %s", stop.Name, stop.Unseen), "to go without this check, add `allow: ignored-signal`")
		return
	}
	d := stop.Discarded
	j.add(result.Finding{Kind: result.Hang, Line: line, Cause: d.Cause, Why: d.Why, Hint: d.Fix + " " + upgrade,
		Message: fmt.Sprintf("%s had no effect: it ended by itself %s later (%s)", stop.Name, round(run.End.At-stop.At), run.End)})
}

// meansToIgnore reports whether the case expects the target to carry on after the stop.
func (j *judge) meansToIgnore(run *record.Run) bool {
	stop := run.Last()
	if stop.HangsUp || j.c.Ignore.Has(stop.Signal) || j.allows(spec.AllowIgnoredSignal) {
		return true
	}
	for _, s := range j.c.Steps[stop.Step+1:] {
		if traits := s.Action.Traits(); traits.Timed || traits.Restarts {
			return traits.Timed
		}
	}
	return false
}

func mayHaveEndedIt(s record.Stimulus) bool {
	return s.MaySend != 0 || s.Signal != 0 && signals.Fatal(s.Signal) && s.Discarded == nil
}
