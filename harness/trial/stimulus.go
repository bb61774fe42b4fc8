package trial

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"app/sigtest/harness/diagnose"
	"app/sigtest/harness/proc"
	"app/sigtest/harness/procfs"
	"app/sigtest/harness/record"
	"app/sigtest/harness/result"
	"app/sigtest/harness/screen"
	"app/sigtest/harness/signals"
	"app/sigtest/harness/spec"
	"app/sigtest/harness/timing"
)

// Stimulus is what a step tests the target with.
type Stimulus struct {
	// Name is for reports, where the step's own words would not do.
	Name string
	// Signal is the one that it stands for, or zero, and To says who gets that.
	Signal syscall.Signal
	To     proc.Receiver
	// MaySend are the signals that a helper may send in its place.
	MaySend signals.Set
	// Certain says that the signal is sent, and not only one that may follow.
	Certain bool
	// Direct says that Send is a call of Target.Signal and nothing else.
	Direct bool
	// Typed says that the terminal sends the signal, to its foreground group.
	Typed   bool
	HangsUp bool
	// Drains says that it begins a platform's stop, and Continues that it is the signal of one that a hook began.
	Drains, Continues bool
	// Child is set if only that descendant gets the signal.
	Child *procfs.Process
	Send  func() error
}

// Stimulate sends a stimulus at a fair moment, to a target that is still there to take it.
func (t *Trial) Stimulate(s *spec.Step, stimulus Stimulus) error {
	g := t.Target
	if stimulus.Certain && g.run.Caused().Has(stimulus.Signal) && !g.AtPoint {
		g.awaitDelivery(stimulus)
	}
	defer t.Clients.resume()
	judgesTraffic := !t.record.Part.Moved || t.at != g.plan.lastStimulus
	if judgesTraffic {
		t.Clients.settle()
	}
	if err := t.awaitReadiness(s); err != nil {
		return err
	}
	delivery := t.awaitItsWait(stimulus)
	discard := t.watchReceivers(stimulus, &delivery)
	t.recordStateBefore(stimulus)
	if judgesTraffic {
		t.Clients.awaitBegun()
	}
	if !stimulus.Direct || t.Clients.programs != nil { // For a signal, the supervisor looks as it sends.
		t.CatchUp()
	}
	if delivery.Target.Exiting() {
		t.Await(t.Limit(s), g.HasEnded)
	}
	if g.Ended || t.Err() != nil {
		return t.tooLate(s)
	}
	g.heldForStimulus = g.AtPoint
	release := t.aroundStimulus(s)
	defer release()
	if err := t.send(s, stimulus, delivery); err != nil {
		return err
	}
	t.Clients.resume()
	t.confirmDiscard(discard)
	return nil
}

// send puts the stimulus on record first, since the target may end before Send returns.
func (t *Trial) send(s *spec.Step, stimulus Stimulus, delivery diagnose.Delivery) error {
	g, step := t.Target, t.Describe(s)
	sent := record.Stimulus{Name: cmp.Or(stimulus.Name, step), Step: t.at, Signal: stimulus.Signal, MaySend: stimulus.MaySend, HangsUp: stimulus.HangsUp,
		ToChild: stimulus.Child != nil, AtPoint: g.heldForStimulus}
	event := result.Event{Kind: result.EventStep, Text: step}
	if stimulus.Direct {
		event = result.Event{Kind: result.EventSignal, Text: sent.Name}
	}
	earlier := g.delivery
	g.delivery = diagnose.Delivery{}
	if stimulus.Certain {
		g.delivery = delivery
		sent.Unhandled = procfs.Supported && delivery.Target.PID != 0 && delivery.Target.Default(stimulus.Signal)
	}
	t.Clients.mark(record.Mark{Name: sent.Name, Step: step, Continues: stimulus.Continues})
	t.output.log.endFold()
	if !stimulus.Continues {
		t.Act(sent.Name)
	}
	sent.At, g.linesThen = t.timeline.now(), t.LineCount()
	g.run.Stimuli = append(g.run.Stimuli, sent)
	if err := stimulus.Send(); err != nil {
		g.run.Stimuli, g.delivery = g.run.Stimuli[:len(g.run.Stimuli)-1], earlier
		t.Clients.unmark()
		return t.notSent(s, err)
	}
	t.Clients.confirmBegun()
	if stimulus.Drains {
		t.Clients.beginLag()
	}
	g.Doomed = nil
	if signals.Fatal(stimulus.Signal) {
		g.Doomed = stimulus.Child
	}
	event.At = sent.At
	t.timeline.add(event)
	return nil
}

// recordStateBefore notes what later steps and the verdict compare with.
func (t *Trial) recordStateBefore(stimulus Stimulus) {
	g := t.Target
	t.Drain()
	if !stimulus.Continues && (t.at == 0 || !t.Case.Steps[t.at-1].IsStimulus()) {
		t.armWaits()
	}
	t.Files.rememberStimulus()
	if g.Terminal != nil && (stimulus.Signal == syscall.SIGTSTP || stimulus.Signal == syscall.SIGSTOP) {
		g.BeforeStop = append(g.Terminal.Changes(), g.ScreenChanges(func(c screen.Change) bool { return !c.Passing })...)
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

// awaitReadiness waits for rest, where every wait so far was true before the target had run at all.
func (t *Trial) awaitReadiness(s *spec.Step) error {
	g := t.Target
	if g.ready {
		return nil
	}
	g.ready = true
	rest, limit := procfs.Rest{Root: g.Root()}, t.Scale.Of(timing.StartUp)
	rested := t.pollUntil(t.newDeadline(time.Now(), limit), g.HasEnded, func() bool {
		_, resting := rest.Observe()
		return resting
	})
	if !rested {
		why := cmp.Or(procfs.Visible(g.Tree()), fmt.Errorf("it did not come to rest in %s", limit))
		return NoVerdict(s.Line, fmt.Sprintf("no step before `%s` shows that the target is ready, and %s", t.Describe(s), why),
			"put a wait before it that the target has to do something for, such as `wait: TEXT`")
	}
	t.Note("no step before the stimulus shows that the target is ready, so sigtest waited for it to come to rest")
	return nil
}

// awaitItsWait lets a target that has just said it is ready get to the call
// that it blocks in, because runtimes such as Python's sleep through a signal
// that comes just before. A busy one is not waited for, since the case may be
// about that very work. It returns the target's state at the end.
func (t *Trial) awaitItsWait(stimulus Stimulus) (d diagnose.Delivery) {
	g := t.Target
	timed := t.at > 0 && t.Case.Steps[t.at-1].Action.Traits().Timed
	scale := max(t.Scale, 1) // Shorter limits must not make a stimulus unfair.
	firstSeen := map[int]time.Duration{}
	onItsWay := func(thread procfs.Thread) bool {
		if _, seen := firstSeen[thread.PID]; !seen {
			firstSeen[thread.PID] = thread.CPU
		}
		return thread.CPU-firstSeen[thread.PID] < scale.Of(timing.ReachWait)
	}
	t.Poll(scale.Of(timing.ReachWaitAtMost), g.HasEnded, func() bool {
		d = g.beforeSignal(stimulus.Signal, stimulus.To != proc.ToProcess)
		return timed || g.AtPoint || t.Clients.started() || !slices.ContainsFunc(d.Awake(), onItsWay)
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
