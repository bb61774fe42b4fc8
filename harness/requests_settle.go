package harness

import (
	"time"

	"sigtest/harness/procfs"
)

const (
	// answeringFor is how long an answer must have been coming to count as under
	// way, and not as a quick one that is written in two parts.
	answeringFor = 10 * time.Millisecond
	// starvedFor is how much longer a server may take when it gets no CPU.
	starvedFor = 2 * time.Second
)

// server takes in the helpers, since one may be the target's proxy or backend.
func (t *trial) server() procfs.Server {
	if t.helpers != nil {
		return procfs.Server{t.targets.PID, t.helpers.PID}
	}
	return procfs.Server{t.targets.PID}
}

// stopwatch measures the time that a server has had. On a loaded machine the
// clock alone would send a signal before a correct server has run at all.
type stopwatch struct {
	began time.Time
	cpu   time.Duration
}

// had starts the watch on its first call. A quiet server wanted no more CPU than it got.
func (w *stopwatch) had(d time.Duration, server procfs.Server, quiet bool) bool {
	if w.began.IsZero() {
		*w = stopwatch{time.Now(), server.CPU()}
	}
	passed := time.Since(w.began)
	return passed >= d && (quiet || passed >= d+starvedFor || server.CPU()-w.cpu >= d/2)
}

// settling is how long a group's requests have been at each stage.
type settling struct {
	active          int
	begun           bool // all are sent and one is read
	read, answering stopwatch
}

// settled reports whether a signal would now be fair to a group's requests. A
// server may rightly drop one that it has not begun to handle.
func (t *trial) settled(g *group) bool {
	p, s := g.Progress(), &g.settling
	if g.load() && p.Active != s.active { // the server is working through its queue
		*s = settling{active: p.Active}
	}
	if s.begun = s.begun || p.Read && p.Unsent == 0; p.Active == 0 || !s.begun {
		return p.Active == 0
	}
	server := t.server()
	quiet, caughtUp := procfs.Quiet(server...), g.CaughtUp()
	if quiet = quiet && caughtUp; quiet && p.Read && g.visible {
		return true
	}
	// An answer that we have yet to read may already be whole.
	return s.read.had(settleLimit, server, quiet) && (caughtUp || p.Answering) ||
		p.Answering && s.answering.had(answeringFor, server, quiet)
}

// settleTraffic holds back new requests, and lets those under way settle.
func (t *trial) settleTraffic() {
	t.traffic.Pause()
	// A stopped or stuck server reads nothing, and the stimulus may be the cure.
	var watch stopwatch
	server, limit := t.server(), t.scaled(time.Second)
	for _, g := range t.groups {
		if g.load() {
			g.settling = settling{}
		}
		t.poll(after(limit+starvedFor), func() bool { return t.target.Ended }, func() bool {
			return t.settled(g) || watch.had(limit, server, procfs.Quiet(server...))
		})
	}
}

// settleHold lets the server take a held connection and find it idle.
func (t *trial) settleHold(g *group) {
	var watch stopwatch
	server := t.server()
	t.poll(after(settleLimit+starvedFor), nil, func() bool {
		quiet := procfs.Quiet(server...)
		open, accepted := g.Holding()
		return !open || accepted && quiet && g.visible || watch.had(settleLimit, server, quiet)
	})
}
