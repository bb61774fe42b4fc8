package traffic

import (
	"time"

	"sigtest/harness/procfs"
	"sigtest/harness/record"
	"sigtest/harness/timing"
)

// Stopwatch measures the time that a server has had. On a loaded machine the
// clock alone would send a signal before a correct server has run at all.
type Stopwatch struct {
	began time.Time
	cpu   time.Duration
}

// Had starts the watch on its first call. A quiet server wanted no more CPU than it got.
func (w *Stopwatch) Had(d time.Duration, server procfs.Server, quiet bool) bool {
	if w.began.IsZero() {
		*w = Stopwatch{time.Now(), server.CPU()}
	}
	passed := time.Since(w.began)
	return passed >= d && (quiet || passed >= d+timing.Starved || server.CPU()-w.cpu >= d/2)
}

// Settling follows a group's requests until a signal would be fair to them. A
// server may rightly drop one that it has not begun to handle.
type Settling struct {
	Group  *Group
	Server procfs.Server
	// Visible says that the server's processes are the ones that answer, so a
	// request is being handled if they are at rest.
	Visible bool

	active          int
	begun           bool // all are sent and one is read
	read, answering Stopwatch
}

// Done takes a look, and reports whether the requests have settled.
func (s *Settling) Done() bool {
	p := s.Group.progress()
	if s.Group.Kind == record.Load && p.active != s.active { // The server is working through its queue.
		*s = Settling{Group: s.Group, Server: s.Server, Visible: s.Visible, active: p.active}
	}
	s.begun = s.begun || p.read && p.unsent == 0
	if p.active == 0 || !s.begun {
		return p.active == 0
	}
	quiet := procfs.Quiet(s.Server...)
	caughtUp := s.Group.caughtUp()
	quiet = quiet && caughtUp
	if quiet && p.read && s.Visible {
		return true
	}
	// An answer that we have yet to read may already be whole.
	return s.read.Had(timing.Handling, s.Server, quiet) && (caughtUp || p.answering) ||
		p.answering && s.answering.Had(timing.Answering, s.Server, quiet)
}

// progress is how far the requests under way have got.
type progress struct {
	active, unsent int
	// read says that the server has begun to read one. Many leave a body for later.
	read      bool
	answering bool // it is answering every one
}

func (g *Group) progress() progress {
	list := g.snapshot()
	p := progress{active: len(list), answering: true}
	for _, x := range list {
		if !x.sent {
			p.unsent++
		}
		p.answering = p.answering && x.heard != 0
		p.read = p.read || x.sent && (x.heard != 0 || !g.Call.Local || x.wire.consumed(x.offset+1))
	}
	return p
}

// caughtUp reports whether the clients have seen all that the server has sent,
// so that a request that counts as under way really is.
func (g *Group) caughtUp() bool {
	for _, x := range g.snapshot() {
		if !x.sent || !x.wire.caughtUp() {
			return false
		}
	}
	return true
}

func (g *Group) snapshot() (list []exchange) {
	g.session.locked(func() {
		for x := range g.active {
			list = append(list, exchange{sent: x.sent, wire: x.wire, offset: x.offset, heard: x.heard})
		}
	})
	return list
}
