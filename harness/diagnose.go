package harness

import (
	"regexp"
	"slices"
	"syscall"
	"time"

	"sigtest/harness/diagnose"
	"sigtest/harness/procfs"
	"sigtest/harness/result"
)

const (
	// dumpLimit is how long a runtime may take to print its stacks.
	dumpLimit = 3 * time.Second
	maxDump   = 4 << 20
)

// diagnose adds what the kernel and the runtime show to a finding. It comes
// after the verdict and before anything is killed.
func (t *trial) diagnose(f result.Finding) result.Finding {
	if t.aborted || !procfs.Supported {
		return f
	}
	g := t.target
	t.drain()
	scene := diagnose.Scene{
		Root: t.targets.PID, Target: g.PID, PID1: t.c.PID1, Delivery: g.delivery,
		Repeated: t.timesSent() > 1, Died: g.Ended && g.Status.Signal() == g.delivery.Signal,
		Silent: t.saidNothingNew(), Ports: []int{t.runtime.Port},
		Wait: func(d time.Duration) { t.await(after(d), nil) },
		Dump: t.dump,
	}
	for _, s := range t.c.Steps {
		if port, local := s.Port(); local {
			scene.Ports = append(scene.Ports, port.Number)
		}
	}
	for _, group := range t.groups {
		scene.Loaded = scene.Loaded || group.load()
	}
	// From here on, output and the target's end are our doing.
	t.judged = t.judged || !g.Ended
	g.toldEnded = true
	t.divert(func([]byte) {})
	d := diagnose.Diagnose(scene)
	f.Detail = d.Detail
	// A wait that timed out need have nothing to do with the signal.
	if f.Kind != result.Step {
		f.Cause, f.Why, f.Hint = d.Cause, d.Why, d.Fix
	} else if explainsWait(d.Cause, g.delivery.Signal) {
		f.Why, f.Hint = d.Why, d.Fix
	}
	return f
}

// timesSent counts how often this run of the target has had its last stimulus.
func (t *trial) timesSent() (times int) {
	for _, e := range t.log.events {
		if e.Kind == result.EventStart {
			times = 0
		} else if e.Text == t.target.last {
			times++
		}
	}
	return times
}

var digits = regexp.MustCompile(`\d+`)

// saidNothingNew reports whether all output since the last stimulus is, numbers
// aside, like some from before it. A heartbeat is no answer to a signal.
func (t *trial) saidNothingNew() bool {
	lines := t.log.output(keptLines)
	since := max(len(lines)-(t.log.lines-t.target.linesThen), 0)
	usual := map[string]bool{}
	for _, line := range lines[:since] {
		usual[digits.ReplaceAllString(line.Text, "")] = true
	}
	return !slices.ContainsFunc(lines[since:], func(line result.Event) bool { return !usual[digits.ReplaceAllString(line.Text, "")] })
}

func explainsWait(cause string, sent syscall.Signal) bool {
	switch cause {
	case diagnose.Stopped:
		return sent != syscall.SIGTSTP && sent != syscall.SIGSTOP
	case diagnose.BusyLoop, diagnose.OpenConnection:
		return false
	}
	return true
}

func (t *trial) divert(to func([]byte)) {
	for _, s := range []*stream{t.target.console, t.target.stdout} {
		if s != nil {
			s.divert = to
		}
	}
}

// dump sends QUIT to a runtime that answers with its stacks, and returns them.
func (t *trial) dump(pid int, ends bool) string {
	var text []byte
	t.divert(func(more []byte) { text = append(text, more[:min(len(more), maxDump-len(text))]...) })
	defer t.divert(func([]byte) {})
	// The requests of a program that QUIT ends must not count as dropped. Idle
	// connections stay, since closing them would change what the dump shows.
	if ends && slices.ContainsFunc(t.groups, func(g *group) bool { return g.load() || g.Active() > 0 }) {
		t.traffic.Close()
	}
	if t.targets.SignalDescendant(pid, syscall.SIGQUIT) != nil {
		return ""
	}
	rest := procfs.Rest{Root: t.targets.PID}
	t.poll(after(t.scaled(dumpLimit)), nil, func() bool {
		_, resting := rest.Observe()
		p, alive := procfs.Stat(pid)
		return resting || !alive || p.Dead() || diagnose.DumpComplete(text)
	})
	t.drain()
	return string(text)
}
