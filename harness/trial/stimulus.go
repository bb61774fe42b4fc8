package trial

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"sigtest/harness/diagnose"
	"sigtest/harness/proc"
	"sigtest/harness/procfs"
	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/signals"
	"sigtest/harness/spec"
	"sigtest/harness/timing"
)

// Stimulus is what a step tests the target with.
type Stimulus struct {
	// Signal is the one that it stands for, or zero, and To says who gets that.
	Signal syscall.Signal
	To     proc.Receiver
	// Certain says that the signal is sent, and not only one that may follow.
	Certain bool
	// Direct says that Send is a call of Target.Signal and nothing else.
	Direct  bool
	HangsUp bool
	Send    func() error
}

// Stimulate sends a stimulus at a fair moment, to a target that is still there to take it.
func (t *Trial) Stimulate(s *spec.Step, stimulus Stimulus) error {
	g := t.Target
	if stimulus.Certain && g.run.Caused().Has(stimulus.Signal) {
		g.awaitDelivery(stimulus)
	}
	defer t.Clients.resume()
	t.Clients.settle()
	if !g.ready {
		t.awaitRest()
	}
	delivery := t.awaitItsWait(stimulus)
	t.recordStateBefore(stimulus)
	if !stimulus.Direct { // For a signal, the supervisor looks as it sends.
		t.CatchUp()
	}
	if delivery.Target.Exiting() {
		t.Await(t.Limit(s), g.HasEnded)
	}
	if g.Ended || t.Err() != nil {
		return t.tooLate(s)
	}

	sent := record.Stimulus{Name: t.Describe(s), Step: t.Describe(s), Line: s.Line, Signal: stimulus.Signal, HangsUp: stimulus.HangsUp}
	kind := result.EventStep
	if stimulus.Direct {
		sent.Name, kind = signals.Name(stimulus.Signal), result.EventSignal
	}
	sent.Met = t.Clients.encounters()
	t.Clients.mark(sent.Name)
	sent.At, g.linesThen = t.timeline.now(), t.LineCount()
	if err := stimulus.Send(); err != nil {
		return t.notSent(s, err)
	}
	g.delivery = diagnose.Delivery{}
	if stimulus.Certain {
		g.delivery = delivery
		sent.Unhandled = procfs.Supported && delivery.Target.Default(stimulus.Signal)
	}
	g.run.Stimuli = append(g.run.Stimuli, sent)
	t.timeline.add(result.Event{At: sent.At, Kind: kind, Text: sent.Name})
	return nil
}

// recordStateBefore notes what later steps and the verdict compare with.
func (t *Trial) recordStateBefore(stimulus Stimulus) {
	g := t.Target
	if g.run.Stimuli == nil {
		t.Drain()
		t.armWaits(false)
	}
	t.files.atStimulus(t.Environment)
	if g.Terminal != nil && (stimulus.Signal == syscall.SIGTSTP || stimulus.Signal == syscall.SIGSTOP) {
		t.Drain()
		g.BeforeStop = g.TerminalChanges()
	}
}

// awaitDelivery keeps a repeated signal from merging with the one before, in
// the kernel or in a runtime that has yet to run its handler.
func (g *Target) awaitDelivery(stimulus Stimulus) {
	pending := func(p procfs.Process) bool {
		return (p.PID == g.PID || stimulus.To != proc.ToProcess) && procfs.MasksOf(p.PID).Pending.Has(stimulus.Signal)
	}
	g.loop.Poll(timing.Delivery, g.HasEnded, func() bool { return !slices.ContainsFunc(g.Tree(), pending) })
	g.Settle()
}

// awaitRest stands in for waits that were true before the target had run at all.
func (t *Trial) awaitRest() {
	t.Target.ready = true
	t.Note("no step before the stimulus shows that the target is ready, so sigtest waited for it to come to rest")
	rest := procfs.Rest{Root: t.Target.Root()}
	t.Poll(t.Scale.Of(timing.StartUp), t.Target.HasEnded, func() bool {
		_, resting := rest.Observe()
		return resting
	})
}

// awaitItsWait lets a target that has just said it is ready get to the call
// that it blocks in, because runtimes such as Python's sleep through a signal
// that comes just before. A busy one is not waited for, since the case may be
// about that very work. It returns the target's state at the end.
func (t *Trial) awaitItsWait(stimulus Stimulus) (d diagnose.Delivery) {
	g := t.Target
	timed := t.at > 0 && t.Case.Steps[t.at-1].Action.Traits().Timed
	firstSeen := map[int]time.Duration{}
	onItsWay := func(thread procfs.Thread) bool {
		if _, seen := firstSeen[thread.PID]; !seen {
			firstSeen[thread.PID] = thread.CPU
		}
		return thread.CPU-firstSeen[thread.PID] < timing.ReachWait
	}
	t.Poll(timing.Settle, g.HasEnded, func() bool {
		d = diagnose.BeforeSignal(g.PID, stimulus.Signal, stimulus.To != proc.ToProcess)
		return timed || t.Clients.started() || !slices.ContainsFunc(d.Awake(), onItsWay)
	})
	return d
}

func (t *Trial) notSent(s *spec.Step, err error) error {
	if errors.Is(err, syscall.ESRCH) && t.Target.Ended {
		return t.tooLate(s)
	}
	if halt, ok := errors.AsType[*record.Halt](err); ok {
		return halt
	}
	return fmt.Errorf("%s: %w", t.Describe(s), err)
}

func (t *Trial) tooLate(s *spec.Step) error {
	halt := t.EndedEarly(s, "had already ended")
	if s.Optional {
		halt = skip(fmt.Sprintf("the target had already ended (%s) before `%s`", t.Target.EndStatus(), t.Describe(s)))
	}
	halt.Code, halt.Step = result.AlreadyEnded, t.Describe(s)
	return cmp.Or[error](t.Err(), halt)
}
