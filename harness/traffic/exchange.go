package traffic

import (
	"time"

	"sigtest/harness/record"
)

// exchange is a request under way. The session's lock guards it.
type exchange struct {
	group  *Group
	epoch  int
	second bool // its client has had one answer before
	began  time.Duration
	wire   *Wire
	offset uint64 // what the connection had carried before it
	sent   bool
	heard  time.Duration // when a part of the answer last came
}

// run makes the request on the connection, or on a new one if that is nil.
func (x *exchange) run(c *conn) (*conn, Answer) {
	g, s := x.group, x.group.session
	if c != nil && !c.Open() {
		c.close()
		c = nil
	}
	reused := c != nil
	if !reused {
		var err error
		c, err = dial(s.ctx, g.Call)
		if g.Kind == record.Load { // A full backlog can hold a request back until after a stimulus.
			s.locked(func() { x.epoch = len(s.marks) })
		}
		if err != nil {
			return nil, Answer{Fault: Classify(err)}
		}
	}
	s.locked(func() { x.wire, x.offset = c.wire, c.wire.written.Load() })
	a := c.RoundTrip(x)
	if reused && x.crossedClose(a.Fault) {
		c.close()
		return x.run(nil)
	}
	return c, a
}

// crossedClose reports whether the request crossed the server's close of an
// idle connection. HTTP allows that at any time, and every real client then
// sends the request again.
func (x *exchange) crossedClose(fault record.Fault) bool {
	if fault != record.Reset && fault != record.Closed {
		return false
	}
	s, sameEpoch := x.group.session, false
	s.locked(func() {
		sameEpoch = x.epoch == len(s.marks)
		x.sent = false
	})
	return sameEpoch && (fault == record.Reset || x.wire.leftUnread())
}

// Sent is part of Progress.
func (x *exchange) Sent() {
	x.group.session.locked(func() {
		x.sent = true
		x.countWarm()
	})
}

// Heard is part of Progress.
func (x *exchange) Heard() {
	s := x.group.session
	s.locked(func() { x.heard = s.now() })
}

func (x *exchange) countWarm() {
	if x.second {
		x.second = false
		x.group.warm++
	}
}
