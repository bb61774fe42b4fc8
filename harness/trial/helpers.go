package trial

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"sigtest/harness/match"
	"sigtest/harness/proc"
	"sigtest/harness/procfs"
	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/spec"
)

// noSuchPID is above every pid that Linux gives out.
const noSuchPID = 1<<22 + 1

// helper is one run of a command that must exit 0. What it leaves running
// lives, and has its output read, until the case ends.
type helper struct {
	spec.Helper
	phase string
	limit time.Duration
	// pid is the value of $PID, or zero.
	pid int
	// inside is the target whose PID namespace it runs in, if any.
	inside *Target
}

// runAround runs a command of the setup or teardown, whose failure is no fault of the target.
func (t *Trial) runAround(phase string, c spec.Command) error {
	begun := t.timeline.now()
	err := t.runHelper(helper{Helper: spec.Helper{Command: c}, phase: phase, limit: t.Scale.Of(t.Case.Timeout)})
	t.timeline.span(begun, result.EventHelper, phase+": "+c.Shown(t.Runtime))
	if halt, ok := errors.AsType[*record.Halt](err); ok {
		halt.Outcome = result.Error
	}
	return err
}

// Exec runs a step's helper, in which $PID is the target.
func (t *Trial) Exec(s *spec.Step, phase string, command spec.Helper) error {
	h := helper{Helper: command, phase: phase, limit: t.Limit(s), pid: t.Runtime.PID}
	if !t.Case.PID1 {
		return t.runHelper(h)
	}
	h.inside = t.Target
	err := t.runHelper(h)
	if errors.Is(err, syscall.ESRCH) {
		// The namespace has ended, and where the teardown runs, 1 is another process.
		h.inside, h.pid = nil, noSuchPID
		return t.runHelper(h)
	}
	return err
}

func (t *Trial) runHelper(h helper) error {
	rt := t.Runtime
	rt.PID = h.pid
	output := &sink{expect: match.NewExpect(match.Rules{Groups: h.Output.Patterns(rt)}), log: transcript{secrets: t.Case.HelperSecrets}}
	stream, writeEnd, err := t.listenOnPipe(output)
	if err != nil {
		return NoVerdict(h.Command.Line, h.phase+": cannot make a pipe: "+err.Error(), "")
	}
	under, launch := t.supervisors.helpers, &proc.Launch{Env: t.env, Stdio: [3]proc.FD{t.worker.machine.null, writeEnd, writeEnd}}
	if h.pid != 0 {
		launch.Env = setenv(slices.Clone(t.env), "PID", strconv.Itoa(h.pid))
	}
	if h.inside != nil {
		under, launch.Inside, launch.MountsOf = t.supervisors.targets, h.inside.PID, t.supervisors.helperMounts()
	}
	job, err := t.launch(under, h.Command, rt, launch)
	writeEnd.Close()
	if err != nil {
		return err
	}
	ended := t.Await(h.limit, func() bool { return job.Ended })
	stream.drain(t.worker.buf)
	stream.detach()

	var problem string
	switch seen := output.expect.Tally(); {
	case !ended:
		_ = under.Signal(job, syscall.SIGKILL, proc.ToGroup) // If this fails, the case's end kills it.
		problem = "was still running after " + h.limit.String()
	case h.endedWithNamespace(job):
		return nil
	case job.Status != 0:
		problem = fmt.Sprintf("ended with %s, expected exit code 0", record.StatusOf(job.Status))
	case seen.Missing != nil:
		problem = "did not print " + h.Output[seen.Done][seen.Missing[0]].Shown(rt)
	default:
		return nil
	}
	halt := Failure(h.Command.Line, "%s `%s` %s", h.phase, h.Command.Shown(rt), problem)
	halt.Detail = t.Case.HelperSecrets.Hide(textOf(output.log.lines()))
	return halt
}

// endedWithNamespace reports whether the target's end has killed the helper or a command of its shell.
func (h *helper) endedWithNamespace(job *proc.Job) bool {
	if h.inside == nil || record.StatusOf(job.Status).Shell() != 128+int(syscall.SIGKILL) {
		return false
	}
	first, alive := procfs.Stat(h.inside.PID)
	return h.inside.Ended || !alive || first.Exiting()
}

// helperMounts gives the process whose mounts a PID 1 target must copy to see
// those of the setup, or zero.
func (s supervisors) helperMounts() int {
	if s.helpers.Supervisor == nil || !s.helpers.OwnMounts {
		return 0
	}
	return s.helpers.PID
}

func textOf(lines record.Lines) string {
	var texts []string
	for _, e := range lines.Ends(record.KeptLinesFew) {
		texts = append(texts, e.Text)
	}
	return strings.Join(texts, "\n")
}
