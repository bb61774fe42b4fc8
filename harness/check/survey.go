package check

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"app/sigtest/harness/proc"
	"app/sigtest/harness/procfs"
	"app/sigtest/harness/record"
	"app/sigtest/harness/result"
	"app/sigtest/harness/spec"
	"app/sigtest/harness/steps"
	"app/sigtest/harness/timing"
	"app/sigtest/harness/trial"
)

func (s *surveyor) run() error {
	if err := s.findProgram(); err != nil {
		return err
	}
	s.earlier, _ = procfs.Listeners() // Each look meets a fault again.
	if err := s.StartWith(!s.Case.TTY); err != nil {
		return err
	}
	target := s.Target
	s.rest.Root, s.seen.onTerminal, s.printed = target.Root(), s.Case.TTY, s.NextOutput("")
	if err := s.followPlatform(); err != nil {
		return err
	}
	ready := s.awaitReady()
	for _, prober := range s.probers {
		prober.Close() // It still says how its last attempt ended.
	}
	s.CatchUp()
	switch taken := s.portTaken(); {
	case s.Err() != nil || s.hopeless != nil:
		return s.hopeless
	case taken != "":
		return trial.NoVerdict(0, "it cannot open its port: "+taken, "Stop what holds the port, or have the program listen on $PORT.")
	case target.Ended && target.Status == 0 && !s.Await(s.Scale.Of(timing.LeakGrace), target.Gone):
		return trial.NoVerdict(0, "it went into the background: the command ended and left "+target.Survivors()+" running",
			"A signal can only be tested on a program that stays in the foreground; look for a flag such as --foreground or --no-daemon.")
	case target.Ended && target.Status == 0:
		halt := trial.NoVerdict(0, "it ended by itself, with exit code 0",
			"Check a program that does its work and ends with --as job; give one that should keep running the arguments for that.")
		halt.Code = result.EndsByItself
		return halt
	case target.Ended:
		halt := trial.NoVerdict(0, fmt.Sprintf("it ended before it was ready (%s)", target.EndStatus()),
			"A signal can only be tested on a program that keeps running; give it the arguments for that.")
		halt.Code = result.AlreadyEnded
		return halt
	case s.blind != nil && (s.check.As == "" || s.check.wantsPort()):
		s.check.stopProgram(s.Trial)
		return trial.NoVerdict(0, "it cannot be seen whether it listens: "+s.blind.Error(), "Name its role with --as, or have it listen on $PORT.")
	case !ready:
		why, hint := s.awaited()
		s.check.stopProgram(s.Trial)
		return trial.NoVerdict(0, fmt.Sprintf("it was not ready after %s: %s", s.startLimit(), why), hint+", or give it longer with --start-timeout.")
	}
	s.seen.lines = s.Lines().Kept
	s.check.seen = s.seen
	if err := s.check.refuseEndless(s.Trial); err != nil {
		s.check.stopProgram(s.Trial)
		return err
	}
	if s.Case.TTY && s.check.Role() == CLI {
		s.tryKeys()
	}
	if !target.Ended && s.check.stopProgram(s.Trial) {
		s.seen.endedBy, s.seen.diesOfStop = s.check.stop(), target.EndStatus().Signal != 0
	}
	s.check.seen = s.seen
	return nil
}

// followPlatform takes over its signal, and waits for its sign of readiness unless --ready gives another.
func (s *surveyor) followPlatform() error {
	if s.Platform != nil && !s.check.OwnSignal {
		s.check.Signal = s.StopSignal()
	}
	s.seen.platformSaysReady = s.check.Ready == "" && s.PlatformSaysReady()
	if !s.seen.platformSaysReady {
		return nil
	}
	err := s.AwaitReady(&spec.Step{Action: steps.WaitReady, Timeout: timing.Stretched(s.check.StartTimeout)})
	if halt, ok := errors.AsType[*record.Halt](err); ok && halt.Outcome == result.Fail {
		s.check.stopProgram(s.Trial)
		return trial.NoVerdict(0, halt.Message, "Give it what it needs to get ready, with --env or --start-timeout, or name another sign with --ready TEXT.")
	}
	return err
}

// findProgram has hints for a command line, where those of a start are for a spec.
func (s *surveyor) findProgram() error {
	if s.Case.InImage() || s.Case.Run.Words == nil {
		return nil
	}
	program := s.Case.Run.Program(s.Runtime)
	path, found := s.LookPath(s.Case.Run.Args(s.Runtime)[0])
	_, err := os.Lstat(path)
	hint := "Install or build it first."
	switch {
	case found && err == nil:
		return nil
	case strings.Contains(program, " "):
		hint = "Write the command after -- as separate words, with no quotes around the whole."
	case trial.Executable(s.Path(program)):
		hint = "It is in this folder: write ./" + program
	}
	return trial.NoVerdict(0, "cannot start "+program+": there is no such program", hint)
}

// awaitReady follows the start-up. What seems to be its end may be only a pause,
// so it begins again at each change that comes soon after.
func (s *surveyor) awaitReady() bool {
	for s.awaitSign() {
		s.seen.took, s.seen.floods = s.Target.Age(), s.floods()
		written := s.Target.Written()
		s.seen.rests = !s.seen.floods && s.watch(timing.Busy, func() bool { return s.resting })
		switch {
		case s.seen.rests:
			if s.isUp() {
				s.seen.writesMore = s.Case.TTY && s.Target.Terminal.Changes() == nil // It may be a progress bar.
				return true
			}
			if s.Target.Age() > s.startLimit() || !s.startsAgain() {
				return true
			}
		case s.showsSign(): // It is ready, and busy.
			s.seen.writesMore = s.seen.floods || s.Target.Written() > written
			return true
		}
	}
	return false
}

func (s *surveyor) startLimit() time.Duration {
	return s.Scale.Of(timing.Stretched(s.check.StartTimeout))
}

// awaitSign waits for showsSign, and tells the user if that takes long.
func (s *surveyor) awaitSign() bool {
	limit := s.startLimit()
	if untilNotice := timing.Notice - s.Target.Age(); untilNotice > 0 && timing.Notice < limit {
		if met := s.watch(untilNotice, s.showsSign); met || s.over() {
			return met
		}
		why, _ := s.awaited()
		s.notice(fmt.Sprintf("Waiting up to %s for it to get ready: %s.", limit, why))
	}
	return s.watch(limit-s.Target.Age(), s.showsSign)
}

// showsSign reports whether the flags are satisfied and the program may be ready.
func (s *surveyor) showsSign() bool {
	if s.check.Ready != "" && !s.printed() || s.check.wantsPort() && !s.answers() {
		return false
	}
	return s.check.Ready != "" || s.seen.platformSaysReady || s.seen.address.IsValid() || s.resting || s.floods()
}

// startsAgain lingers at a program at rest, and reports whether it had only paused.
func (s *surveyor) startsAgain() bool {
	s.changed = false
	changed := func() bool { return s.changed }
	linger := timing.Linger
	if s.check.Ready == "" && !s.seen.platformSaysReady && !s.seen.listens && !s.seen.listensLocally { // Rest is then all that there is to go by.
		timer := procfs.LongestTimer(procfs.ThreadsOf(s.Target.Tree()), timing.DueSoon)
		linger = max(linger, timer+timing.RestSpread)
	}
	s.watch(timing.RestSpread, changed) // A case must still get to see the output that counts here.
	written := s.Target.Written()
	s.watch(timing.Linger-timing.RestSpread, changed)
	s.seen.writesMore = s.Target.Written() > written
	s.watch(linger-timing.Linger, changed)
	if s.watch(timing.Busy, func() bool { return s.changed || s.resting }) && !s.changed {
		return false
	}
	s.seen.settles = s.Target.Age() - s.portOpened
	return true
}

// watch takes looks until the test holds. It gives up at the limit or when the survey is over.
func (s *surveyor) watch(limit time.Duration, test func() bool) bool {
	return !s.over() && s.Poll(limit, s.over, func() bool {
		s.look()
		return test()
	}) && !s.over()
}

func (s *surveyor) over() bool { return s.Target.Ended || s.Err() != nil || s.hopeless != nil }

// awaited says which sign of readiness is missing, and what the user can do about it.
func (s *surveyor) awaited() (why, hint string) {
	switch {
	case s.check.Ready != "" && !s.printed():
		return fmt.Sprintf("it has not printed %q", s.check.Ready), "Give --ready text that it prints and flushes, even to a pipe"
	case s.probers[s.seen.address] != nil:
		return "the last request was " + string(s.probers[s.seen.address].Last), "Give --http a URL that answers with 2xx"
	case s.check.wantsPort():
		return "the URL needs a port, and " + s.Target.ListeningOn(), "Have it listen on $PORT or at the port of a whole URL (a unix socket needs a spec with `socket`)"
	}
	return "it has opened no port and is not at rest", "Say what it prints when it is ready with --ready TEXT"
}

var addressInUse = regexp.MustCompile(`(?i)address (already )?in use|EADDRINUSE`)

// portTaken gives the line in which a program with no port says why. One that
// sleeps before it tries again would pass for a program at rest.
func (s *surveyor) portTaken() string {
	if !s.Target.Ended && (s.seen.listens || s.check.As == CLI || s.check.Ready != "") {
		return ""
	}
	for _, line := range s.Lines().Kept {
		if addressInUse.MatchString(line.Text) {
			return strings.TrimSpace(line.Text)
		}
	}
	return ""
}

// stopProgram ends a first run with the stop signal. It reports whether that worked.
func (k *Check) stopProgram(t *trial.Trial) bool {
	target := t.Target
	if t.Case.InImage() { // All that it has written goes with its container.
		return false
	}
	if target.Ended || target.Signal(k.Signal, proc.ToProcess) != nil {
		return true
	}
	if !t.Await(t.Scale.Of(t.Case.Expect.Within.Length), target.HasEnded) {
		return false
	}
	// What it leaves gets the signal too, so that only the cases have to kill.
	for _, p := range target.Tree() {
		_ = target.SignalDescendant(p.PID, k.Signal) // It may have ended.
	}
	t.Await(t.Scale.Of(timing.LeakGrace), target.Gone)
	return true
}
