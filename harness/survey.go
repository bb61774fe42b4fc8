package harness

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"sigtest/harness/audit"
	"sigtest/harness/proc"
	"sigtest/harness/result"
	"sigtest/harness/spec"
)

const (
	// linger is how long a program at rest is watched for a late port, a late
	// handler or more output. It covers a loop with `sleep 1`.
	linger = 1050 * time.Millisecond
	// restLimit is how long a program that is otherwise ready may stay busy.
	restLimit = 3 * time.Second
	// noticeAfter is how long the user is left without a word.
	noticeAfter = 5 * time.Second
)

// Survey is the first run of an audit.
type Survey struct {
	Audit *audit.Audit
	Limit time.Duration // to get ready
	// Notice is told once what a long wait is for.
	Notice func(text string)
}

// Survey starts the program of a first look, fills in how it gets ready, and
// stops it. ended says that it did not live that long; the result then says how.
func (h *Harness) Survey(c *spec.Case, survey Survey) (r result.Case, ended bool) {
	w := h.newWorker()
	defer w.close()
	t := w.try(c, func(t *trial) {
		s := surveyor{trial: t, Survey: survey, shapes: map[string]bool{}}
		ended = s.run()
	})
	return t.result, ended
}

func (s *surveyor) run() (ended bool) {
	if !s.programFound() || !s.begin(s.c.Steps, &s.c.Expect, !s.c.TTY) {
		return false
	}
	g := s.target
	s.rest.Root, s.seen.NeedsTerminal = s.targets.PID, s.c.TTY
	s.since, s.lastRest.at = g.started, g.started
	ready := s.awaitReady()
	if s.prober != nil {
		s.prober.Close()
	}
	s.catchUp()
	switch taken := s.portTaken(); {
	case s.aborted:
	case taken != "":
		s.abort(0, "it cannot open its port: "+taken, "Stop what holds the port, or have the program listen on $PORT.")
	case g.Ended && g.Status == 0 && !s.await(after(leakGrace), func() bool { return !s.targets.Busy }):
		s.abort(0, "it went into the background: the command ended and left "+nameAll(s.tree())+" running",
			"A signal can only be tested on a program that stays in the foreground; look for a flag such as --foreground or --no-daemon.")
	case g.Ended:
		s.abort(0, fmt.Sprintf("it ended before it was ready (%s)", exitOf(g.Status)),
			"A signal can only be tested on a program that keeps running; give it the arguments for that.")
		return true
	case !ready:
		why, hint := s.awaited(), s.howToBeReady()
		s.stopProgram(s.Audit)
		s.abort(0, fmt.Sprintf("it was not ready after %s: %s", s.Limit, why), hint)
	default:
		s.seen.StopStatus = s.stopProgram(s.Audit)
		s.Audit.Seen = s.seen
	}
	return false
}

// programFound has hints for a command line, where those of a start are for a spec.
func (s *surveyor) programFound() bool {
	program := s.c.Run.Program
	path, found := s.lookPath(s.c.Run.Args[0])
	hint := "Install or build it first."
	switch {
	case found && exists(path):
		return true
	case strings.Contains(program, " "):
		hint = "Write the command after -- as separate words, with no quotes around the whole."
	case executable(s.path(program)):
		hint = "It is in this folder: write ./" + program
	}
	return s.abort(0, "cannot start "+program+": there is no such program", hint)
}

// awaitReady follows the start-up. What seems to be its end may be only a pause,
// so it begins again at each change that comes soon after.
func (s *surveyor) awaitReady() bool {
	deadline := after(s.Limit)
	for s.watchAloud(deadline, s.showsSign) {
		s.seen.Took, s.seen.Floods = time.Since(s.target.started), s.floods()
		written := s.written()
		s.seen.Rests = !s.seen.Floods && s.watch(after(restLimit), s.atRest)
		switch {
		case s.seen.Rests:
			if s.isUp() || time.Now().After(deadline) || !s.startsAgain() {
				return true
			}
		case s.showsSign(): // it is ready, and busy
			s.seen.WritesMore = s.seen.Floods || s.written() > written
			return true
		}
	}
	return false
}

// showsSign reports whether the flags are satisfied and the program may be ready.
func (s *surveyor) showsSign() bool {
	if s.Audit.Ready != "" && s.waits.Matched() == 0 || s.Audit.WantsPort() && !s.answers() {
		return false
	}
	return s.Audit.Ready != "" || s.seen.Address.IsValid() || s.resting || s.floods()
}

// startsAgain lingers at a program at rest, and reports whether it had only paused.
func (s *surveyor) startsAgain() bool {
	// A case finds it at rest a little sooner or later, and must still get to see output.
	const margin = 200 * time.Millisecond
	s.changed, s.seen.WritesMore = false, false
	changed := func() bool { return s.changed }
	s.watch(after(margin), changed)
	written := s.written()
	s.watch(after(linger-margin), changed)
	s.seen.WritesMore = s.written() > written
	if s.watch(after(restLimit), func() bool { return s.changed || s.resting }) && !s.changed {
		return false
	}
	s.seen.Settles = time.Since(s.since)
	return true
}

// watch takes looks until the test holds. It gives up at the deadline or the program's end.
func (s *surveyor) watch(deadline time.Time, test func() bool) bool {
	g := s.target
	return !g.Ended && s.poll(deadline, func() bool { return g.Ended }, func() bool {
		s.look()
		return test()
	}) && !g.Ended
}

func (s *surveyor) watchAloud(deadline time.Time, test func() bool) bool {
	if notice := s.target.started.Add(noticeAfter); time.Now().Before(notice) && notice.Before(deadline) {
		if met := s.watch(notice, test); met || s.target.Ended || s.aborted {
			return met
		}
		s.Notice(fmt.Sprintf("Waiting up to %s for it to get ready: %s.", s.Limit, s.awaited()))
	}
	return s.watch(deadline, test)
}

func (s *surveyor) awaited() string {
	switch {
	case s.Audit.Ready != "" && s.waits.Matched() == 0:
		return fmt.Sprintf("it has not printed %q", s.Audit.Ready)
	case s.prober != nil:
		return "the last request was " + string(s.prober.Last)
	case s.Audit.WantsPort():
		return "the URL needs a port, and " + s.listeningOn()
	}
	return "it has opened no port and is not at rest"
}

func (s *surveyor) howToBeReady() string {
	const longer = ", or give it longer with --start-timeout."
	switch {
	case s.Audit.Ready != "" && s.waits.Matched() == 0:
		return "Give --ready text that it prints and flushes, even to a pipe" + longer
	case s.prober != nil:
		return "Give --http a URL that answers with 2xx" + longer
	case s.Audit.WantsPort():
		return "Have it listen on $PORT or at the port of a whole URL" + longer
	}
	return "Say what it prints when it is ready with --ready TEXT" + longer
}

var addressInUse = regexp.MustCompile(`(?i)address (already )?in use|EADDRINUSE`)

// portTaken gives the line in which a program with no port says why. One that
// sleeps before it tries again would pass for a program at rest.
func (s *surveyor) portTaken() string {
	for _, line := range s.log.output(keptLines) {
		if (s.target.Ended || !s.seen.Listens && s.Audit.As != audit.CLI && s.Audit.Ready == "") && addressInUse.MatchString(line.Text) {
			return strings.TrimSpace(line.Text)
		}
	}
	return ""
}

// stopProgram ends a first run with the stop signal. It returns what $? would be, or -1.
func (t *trial) stopProgram(a *audit.Audit) int {
	g := t.target
	if g.Ended || t.targets.Signal(g.Job, a.Signal, proc.ToProcess) != nil {
		return 0
	}
	if !t.await(after(t.scaled(a.Grace)), func() bool { return g.Ended }) {
		return -1
	}
	// What it leaves gets the signal too, so that only the cases have to kill.
	for _, p := range t.tree() {
		_ = t.targets.SignalDescendant(p.PID, a.Signal) // it may have ended
	}
	t.await(after(leakGrace), func() bool { return !t.targets.Busy })
	if g.Status.Signaled() {
		return 128 + int(g.Status.Signal())
	}
	return g.Status.ExitStatus()
}
