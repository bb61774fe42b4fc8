package traffic

import (
	"cmp"
	"slices"
	"time"

	"sigtest/harness/record"
	"sigtest/harness/timing"
)

// Group is the clients of one step. The session's lock guards it.
type Group struct {
	Plan
	session *Session
	warm    int // the load's clients that have sent a second request
	active  map[*exchange]bool
	tallies map[record.Fate]*record.Tally
	held    *conn
}

// once makes one request. A hold keeps its connection.
func (g *Group) once(x *exchange) {
	c, a := x.run(nil)
	if g.Kind == record.Hold {
		g.session.locked(func() { g.held = c })
	} else {
		c.close()
	}
	g.end(x, a)
}

// repeat is a client of a load.
func (g *Group) repeat() {
	var c *conn
	defer func() { c.close() }()
	for round := 0; ; round++ {
		x := g.begin()
		if x == nil {
			return
		}
		x.second = round == 1
		var a Answer
		c, a = x.run(c)
		if !g.KeepAlive || !a.Reusable {
			c.close()
			c = nil
		}
		g.end(x, a)
		if a.Fault != "" {
			select {
			case <-time.After(timing.Retry):
			case <-g.session.ctx.Done():
			}
		}
	}
}

// begin waits out a pause. It returns nil once the session has stopped.
func (g *Group) begin() *exchange {
	s := g.session
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.paused && !s.stopped {
		s.resumed.Wait()
	}
	if s.stopped {
		return nil
	}
	x := &exchange{group: g, epoch: len(s.marks), began: s.now()}
	g.active[x] = true
	return x
}

func (g *Group) end(x *exchange, a Answer) {
	s := g.session
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(g.active, x)
	x.countWarm()
	fate := record.Fate{Fault: a.Fault, Status: a.Status, Sent: x.epoch, Ended: len(s.marks), Unframed: a.Unframed && g.Call.Contains == ""}
	fate.Silent = fate.Unframed && fate.Ended > fate.Sent && x.heard < s.marks[fate.Ended-1].At
	now := s.now()
	if g.tallies[fate] == nil {
		g.tallies[fate] = &record.Tally{Fate: fate, Began: x.began, First: now}
	}
	g.tallies[fate].Count++
	g.tallies[fate].Last = now
}

// Tallies lists how the requests so far ended.
func (g *Group) Tallies() (list []record.Tally) {
	g.session.locked(func() {
		for _, t := range g.tallies {
			list = append(list, *t)
		}
	})
	slices.SortFunc(list, func(a, b record.Tally) int { return cmp.Compare(a.First, b.First) })
	return list
}

// Saw reports whether a request has ended with such a fault.
func (g *Group) Saw(such func(record.Fault) bool) bool {
	return slices.ContainsFunc(g.Tallies(), func(t record.Tally) bool { return such(t.Fault) })
}

// Warm reports whether each client of a load has had an answer and sent its next request.
func (g *Group) Warm() (warm bool) {
	g.session.locked(func() { warm = g.warm == g.Clients })
	return warm
}

// Active counts the requests under way.
func (g *Group) Active() (count int) {
	g.session.locked(func() { count = len(g.active) })
	return count
}

// Holding reports whether the connection of a hold is open, and whether the
// server has accepted it.
func (g *Group) Holding() (open, accepted bool) {
	var c *conn
	g.session.locked(func() { c = g.held })
	if c == nil {
		return false, false
	}
	return c.Open(), !g.Call.Local || c.wire.consumed(0)
}
