package harness

import (
	"fmt"
	"slices"
	"strconv"
	"syscall"
	"time"

	"sigtest/harness/match"
	"sigtest/harness/proc"
	"sigtest/harness/result"
	"sigtest/harness/spec"
)

// runHelpers runs a setup until one command fails, or the whole of a teardown.
func (t *trial) runHelpers(phase string, commands []spec.Command) bool {
	for _, c := range commands {
		if t.tearingDown {
			if t.helpers != nil && t.helpers.Err != nil {
				_ = t.clear(&t.helpers) // already reported
			}
			t.aborted = false
		}
		begun := time.Since(t.began)
		ok := t.runHelper(phase, result.Setup, spec.Exec{Command: c}, t.env, t.scaled(t.c.Timeout))
		t.log.add(result.Event{At: begun, Took: time.Since(t.began) - begun, Kind: result.EventHelper, Text: phase + ": " + c.Shown})
		if !ok && !t.tearingDown {
			return false
		}
	}
	return true
}

func (t *trial) exec(s *spec.Step, rest []spec.Step) bool {
	if !t.bind() { // $PID has a value only now
		return false
	}
	action := t.c.Steps[len(t.c.Steps)-1-len(rest)].Action.(spec.Exec)
	// With no stimulus in the case, this may be the stop, as `nginx -s quit` is.
	if t.traffic != nil && t.stimulus == 0 && !slices.ContainsFunc(rest, func(s spec.Step) bool { return s.IsStimulus() }) {
		t.settleTraffic()
		t.traffic.Mark("exec")
		t.traffic.Resume()
	}
	env := setenv(slices.Clone(t.env), spec.Variable{Name: "PID", Value: strconv.Itoa(t.runtime.PID)})
	return t.runHelper("exec", result.Step, action, env, t.limit(s))
}

// runHelper runs a command that must exit 0. What it leaves running lives, and
// has its output read, until the case ends.
func (t *trial) runHelper(phase string, kind result.Kind, e spec.Exec, env []string, limit time.Duration) bool {
	log := transcript{wholeLinesOnly: len(t.c.Secrets) > 0}
	expect := match.NewExpect((&spec.Expect{Output: e.Output}).Rules())
	output, writeEnd, err := t.listenOnPipe(&log, expect, new(match.Waits))
	if err != nil {
		return t.abort(e.Command.Line, phase+": cannot make a pipe: "+err.Error(), "")
	}
	job := t.launch(&t.helpers, e.Command, &proc.Launch{Env: env, Stdio: [3]proc.FD{t.null, writeEnd, writeEnd}})
	if writeEnd.Close(); job == nil {
		return false
	}
	ended := t.await(after(limit), func() bool { return job.Ended })
	t.drain()
	output.source.Close()
	output.writer.flush()
	output.divert = func([]byte) {}

	var problem string
	switch {
	case !ended:
		_ = t.helpers.Signal(job, syscall.SIGKILL, proc.ToGroup) // if this fails, the case's end kills it
		problem = "was still running after " + limit.String()
	case job.Status != 0:
		problem = fmt.Sprintf("ended with %s, expected exit code 0", exitOf(job.Status))
	case expect.Awaiting():
		problem = "did not print " + e.Output[expect.Done][expect.Missing()[0]].Shown
	default:
		return true
	}
	if t.aborted {
		return false
	}
	return t.fail(result.Finding{Kind: kind, Line: e.Command.Line,
		Message: fmt.Sprintf("%s `%s` %s", phase, e.Command.Shown, problem), Detail: log.text()})
}
