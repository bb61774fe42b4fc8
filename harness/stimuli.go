package harness

import (
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"sigtest/harness/diagnose"
	"sigtest/harness/proc"
	"sigtest/harness/procfs"
	"sigtest/harness/result"
	"sigtest/harness/signals"
	"sigtest/harness/spec"
)

// deliveryLimit is how long a repeated signal waits for the first to be taken.
const deliveryLimit = time.Second

var receivers = map[string]proc.Receiver{"process": proc.ToProcess, "group": proc.ToGroup, "tree": proc.ToTree}

// stimulate sends a signal, key, hangup or close to a target that is still there to take it.
func (t *trial) stimulate(s *spec.Step, rest []spec.Step, expect *spec.Expect) bool {
	g := t.target
	sig, delivered, to := t.signalOf(s)
	name, kind := s.Shown, result.EventStep
	if _, ok := s.Action.(spec.Signal); ok {
		name, kind = signals.Name(sig), result.EventSignal
	}
	if delivered && g.caused.Has(sig) {
		t.awaitDelivery(sig, to)
	}
	if t.traffic != nil {
		defer t.traffic.Resume()
		t.settleTraffic()
	}
	if !g.shownReady {
		t.awaitRest()
	}
	delivery := t.aim(sig, to)
	if g.last == "" {
		t.drain()
		t.arm(rest, false)
	}
	if t.stimulus == 0 {
		for _, f := range expect.Files {
			t.preceding = append(t.preceding, f.Value.State == "removed" && exists(t.path(f.Key.Value)))
		}
	}
	if kind != result.EventSignal { // for a signal, the supervisor looks as it sends
		t.catchUp()
	}
	if g.terminal != nil && (sig == syscall.SIGTSTP || sig == syscall.SIGSTOP) {
		t.drain()
		g.beforeStop = t.terminalChanges()
	}
	if delivery.Target.Exiting() {
		t.await(after(t.limit(s)), func() bool { return g.Ended })
	}
	if g.Ended || t.aborted {
		return t.tooLate(s)
	}
	if !t.trafficIsTested(s) {
		return false
	}
	if t.traffic != nil {
		t.traffic.Mark(name)
	}
	at, lines := time.Now(), t.log.lines
	if !t.send(s, to) {
		return false
	}
	t.log.add(result.Event{At: at.Sub(t.began), Kind: kind, Text: name})
	if t.stimulus == 0 {
		t.stimulus = at.Sub(g.started)
	}
	if g.last, t.lastStimulus = name, s.Line; sig != 0 {
		g.caused = g.caused.With(sig)
	}
	if g.delivery, g.linesThen = delivery, lines; !delivered {
		g.delivery = diagnose.Delivery{}
	}
	return true
}

// restPatience is how long a target that has given no sign of readiness may stay busy.
const restPatience = 3 * time.Second

// awaitRest stands in for waits that were true before the target had run at all.
func (t *trial) awaitRest() {
	g, rest := t.target, procfs.Rest{Root: t.targets.PID}
	g.shownReady = true
	t.note("no step before the stimulus shows that the target is ready, so sigtest waited for it to come to rest")
	t.poll(after(t.scaled(restPatience)), func() bool { return g.Ended }, func() bool {
		_, resting := rest.Observe()
		return resting
	})
}

// lastStretch is the CPU time in which a program gets from announcing a wait to
// being in it.
const lastStretch = time.Millisecond

// aim records the target's state for a stimulus. A target that has just said
// it is ready first gets to the call that it blocks in, because runtimes such
// as Python's sleep through a signal that comes just before. A busy one is not
// waited for, since the case may be about that very work.
func (t *trial) aim(sig syscall.Signal, to proc.Receiver) diagnose.Delivery {
	g := t.target
	d := diagnose.BeforeSignal(g.PID, sig, to != proc.ToProcess)
	if t.timed || t.traffic != nil || !d.AnyAwake() {
		return d
	}
	first := map[int]time.Duration{}
	t.poll(after(settleLimit), func() bool { return g.Ended }, func() bool {
		d = diagnose.BeforeSignal(g.PID, sig, to != proc.ToProcess)
		return !slices.ContainsFunc(d.Awake(), func(thread procfs.Thread) bool {
			if _, seen := first[thread.PID]; !seen {
				first[thread.PID] = thread.CPU
			}
			return thread.CPU-first[thread.PID] < lastStretch
		})
	})
	return d
}

// signalOf gives the signal that a stimulus may cause, whether it surely does, and who gets it.
func (t *trial) signalOf(s *spec.Step) (sig syscall.Signal, delivered bool, to proc.Receiver) {
	switch a := s.Action.(type) {
	case spec.Signal:
		return a.Signal, true, receivers[a.To]
	case spec.Key:
		sig, delivered = t.target.terminal.Modes().Signal(a.Byte)
	case spec.Hangup:
		sig, delivered = syscall.SIGHUP, true
	case spec.Close:
		if a.Stdout {
			sig = syscall.SIGPIPE
		}
	}
	return sig, delivered, proc.ToGroup
}

// awaitDelivery keeps a repeated signal from merging with the one before, in
// the kernel or in a runtime that has yet to run its handler.
func (t *trial) awaitDelivery(sig syscall.Signal, to proc.Receiver) {
	g := t.target
	t.poll(after(deliveryLimit), func() bool { return g.Ended }, func() bool {
		return !slices.ContainsFunc(t.tree(), func(p procfs.Process) bool {
			return (p.PID == g.PID || to != proc.ToProcess) && procfs.MasksOf(p.PID).Pending.Has(sig)
		})
	})
	t.letSettle()
}

func (t *trial) tooLate(s *spec.Step) bool {
	switch {
	case t.aborted:
		return false
	case s.Optional:
		t.observe()
		if crashed(t.target.Status) {
			return t.ended(s, "had already crashed")
		}
		t.endTarget()
		t.judgeOutput(&t.c.Expect, false)
		return t.skip(fmt.Sprintf("the target had already ended (%s) before `%s`", t.result.Exit, s.Shown))
	}
	return t.ended(s, "had already ended")
}

func (t *trial) send(s *spec.Step, to proc.Receiver) bool {
	g := t.target
	var err error
	switch a := s.Action.(type) {
	case spec.Signal:
		err = t.targets.Signal(g.Job, a.Signal, to)
	case spec.Key:
		return t.press(s, a.Byte)
	case spec.Hangup:
		t.finish(g.console)
		g.terminal.Close()
		g.terminal, g.hungUp, t.unread = nil, true, "hangup"
		err = t.targets.Hangup(g.Job)
	case spec.Close:
		if !a.Stdout {
			return t.closeStdin(s)
		}
		t.finish(g.stdout)
		t.unread = "close: stdout"
	}
	switch {
	case errors.Is(err, syscall.ESRCH) && g.Ended:
		return t.tooLate(s)
	case err != nil:
		return t.abort(s.Line, s.Shown+": "+err.Error(), "")
	}
	return true
}
