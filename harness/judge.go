package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"sigtest/harness/procfs"
	"sigtest/harness/result"
	"sigtest/harness/signals"
	"sigtest/harness/spec"
)

// leakGrace is how long a process may outlive the target. Without it, a child
// that has been signalled but has not run yet would be a leak.
const leakGrace = time.Second

// judge waits for the case's end and checks every expectation.
func (t *trial) judge(e *spec.Expect) {
	switch {
	case e.Hang.Duration > 0:
		if t.await(after(e.Hang.Duration), func() bool { return t.target.Ended }) {
			t.fail(result.Finding{Kind: result.BadExit, Line: e.Hang.Line,
				Message: fmt.Sprintf("expected it to hang for %s, but it ended with %s", e.Hang, exitOf(t.target.Status))})
			t.endOfTraffic()
		}
		t.awaitTraffic()
		t.judgeTraffic(true)
		t.judgeFiles(e)
	case t.awaitEnd(e):
		clean := t.judgeEnd(e, func() bool {
			forbids := e.Exact || e.Never != nil || e.Once != nil // a line may yet come that breaks these
			return !forbids && !t.expect.Awaiting() && len(t.fileFindings(e)) == 0
		})
		if clean {
			t.awaitTraffic()
		}
		t.judgeTraffic(clean)
		t.judgeFiles(e)
	}
	t.endTarget()
	t.judgeOutput(e, true)
}

// judgeAfterFailedStep reports what else is already known to be wrong.
func (t *trial) judgeAfterFailedStep(e *spec.Expect) {
	if t.aborted {
		return
	}
	if g := t.target; g.Ended && g.last != "" && !t.judged {
		t.judgeEnd(e, func() bool { return true })
	}
	t.judgeTraffic(!t.target.Ended)
	t.endTarget()
	t.judgeOutput(e, false)
}

// awaitEnd reports whether the target ended in time.
func (t *trial) awaitEnd(e *spec.Expect) bool {
	g, within := t.target, t.scaled(e.Within.Duration)
	if t.await(after(within), func() bool { return g.Ended }) {
		t.observe()
		return true
	}
	if t.aborted {
		return false
	}
	t.event(result.EventDeadline, "within "+within.String())
	since := "the last step"
	if len(t.c.Steps) == 0 {
		since = "its start"
	} else if g.last != "" && t.lastStimulus == t.lastLine {
		since = g.last
	}
	t.fail(t.diagnose(result.Finding{Kind: result.Hang, Line: cmp.Or(e.Within.Line, t.lastLine),
		Message: fmt.Sprintf("still running %s after %s", within, since)}))
	t.judgeTraffic(true)
	return false
}

// judgeEnd checks the leaks, status and terminal of a target that has ended,
// and reports whether it left nothing that it should not. Allowed leaks are
// waited for only until satisfied.
func (t *trial) judgeEnd(e *spec.Expect, satisfied func() bool) (clean bool) {
	g := t.target
	t.observe()
	t.endOfTraffic()
	clean = true
	if t.targets.Busy {
		var look func() bool
		if e.AllowLeaks {
			look = satisfied
		}
		t.poll(g.EndedAt.Add(t.scaled(leakGrace)), func() bool { return !t.targets.Busy }, look)
		t.drain()
		if !e.AllowLeaks && t.targets.Busy && !t.aborted {
			clean = t.judgeLeaks()
		}
	}
	if t.c.PID1 && !e.AllowLeaks {
		t.note("leaks cannot be seen under pid1: the kernel kills them with the namespace")
	} else if !procfs.Supported && !e.AllowLeaks {
		t.note("leaks cannot be seen on this system")
	}
	t.judgeExit(e)
	killed := g.caused.Has(syscall.SIGKILL) || g.Status.Signaled() && g.Status.Signal() == syscall.SIGKILL
	if g.terminal != nil && !e.AllowDirty && !killed {
		if changes := t.terminalChanges(); changes != nil {
			t.fail(result.Finding{Kind: result.Terminal, Line: t.lastLine,
				Message: "expected the terminal restored, but " + strings.Join(changes, ", "),
				Hint:    "Restore the terminal on every way out, the signal handlers included."})
		}
	}
	return clean
}

func (t *trial) endOfTraffic() {
	if g := t.target; t.traffic != nil {
		sig := g.delivery.Signal
		t.traffic.TargetEnded(g.Status.Signaled() && g.Status.Signal() == sig && g.delivery.Target.Default(sig))
	}
}

func (t *trial) judgeLeaks() (clean bool) {
	left := t.tree()
	if len(left) == 0 { // they have just gone, or they fork faster than we can list them
		if t.await(after(settleLimit), func() bool { return !t.targets.Busy }) {
			return true
		}
		left = t.tree()
	}
	t.event(result.EventDeadline, "leak grace of "+t.scaled(leakGrace).String())
	return t.fail(t.diagnose(result.Finding{Kind: result.Leak, Line: t.lastLine, Message: fmt.Sprintf("still running %s after the target ended: %s",
		t.scaled(leakGrace), nameAll(left))}))
}

func nameAll(list []procfs.Process) string {
	const named = 5
	var names []string
	for _, p := range list[:min(len(list), named)] {
		names = append(names, p.String())
	}
	if len(list) > named {
		names = append(names, fmt.Sprint("and ", len(list)-named, " more"))
	}
	return cmp.Or(strings.Join(names, ", "), "processes that keep forking")
}

func (t *trial) judgeExit(e *spec.Expect) {
	g := t.target
	allowed, line := e.Exit, t.lastLine
	if allowed != nil {
		line = allowed[0].Line
	} else {
		allowed = []spec.Exit{{Code: 0}}
		for _, sig := range g.caused.List() {
			if !signals.Crash(sig) {
				allowed = append(allowed, spec.Exit{Code: 128 + int(sig), Signal: sig})
			}
		}
	}
	// ExitStatus and Signal are -1 where they do not apply.
	code, sig := g.Status.ExitStatus(), g.Status.Signal()
	if slices.ContainsFunc(allowed, func(x spec.Exit) bool { return x.Signal == sig || code >= 0 && x.Code == code }) {
		return
	}
	expected := describeExits(allowed)
	if e.Exit == nil && (g.hungUp || t.sweeping) {
		if !crashed(g.Status) {
			return
		}
		expected = "any end but a crash"
	}
	f := result.Finding{Kind: result.BadExit, Line: line, Message: fmt.Sprintf("expected %s, saw %s", expected, exitOf(g.Status))}
	if slices.ContainsFunc(allowed, func(x spec.Exit) bool { return x.Signal > 0 && code == 128+int(x.Signal) }) {
		f.Hint = "After cleaning up, restore the signal's default action and raise it again; a calling shell can tell the two apart."
	} else if g.delivery.Signal == sig && g.delivery.Target.Default(sig) && procfs.Supported && !t.targets.Busy && sig != syscall.SIGKILL {
		f.Hint = fmt.Sprintf("It had no handler for %s when that was sent; if it installs one later, wait for a later sign of readiness.", signals.Name(sig))
	}
	t.fail(f)
}

func describeExits(allowed []spec.Exit) string {
	var list []string
	for _, x := range allowed {
		switch {
		case x.Signal == 0:
			list = append(list, result.Exit{Code: x.Code}.String())
		case x.Code < 0:
			list = append(list, result.Exit{Signal: signals.Name(x.Signal)}.String())
		default:
			list = append(list, fmt.Sprintf("status %d (128+%s)", x.Code, signals.Name(x.Signal)))
		}
	}
	return strings.Join(list, " or ")
}
