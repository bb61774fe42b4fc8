package traffic

import (
	"context"
	"slices"
	"sync"
	"time"

	"sigtest/harness/record"
)

// Session is the traffic of one trial. Its methods are for the trial's goroutine.
type Session struct {
	began   time.Time
	ctx     context.Context
	cancel  context.CancelFunc
	clients sync.WaitGroup

	mu      sync.Mutex
	resumed *sync.Cond
	paused  bool
	stopped bool
	marks   []record.Mark
}

// NewSession makes one whose times count from began.
func NewSession(began time.Time) *Session {
	s := &Session{began: began}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.resumed = sync.NewCond(&s.mu)
	return s
}

func (s *Session) now() time.Duration { return time.Since(s.began) }

func (s *Session) locked(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
}

// Pause keeps the load's clients from starting new requests.
func (s *Session) Pause() { s.locked(func() { s.paused = true }) }

// Resume undoes Pause.
func (s *Session) Resume() {
	s.locked(func() { s.paused = false })
	s.resumed.Broadcast()
}

// Mark begins a new epoch, just before a stimulus is sent.
func (s *Session) Mark(m record.Mark) {
	s.locked(func() {
		m.At = s.now()
		s.marks = append(s.marks, m)
	})
}

// Marks lists the marks so far.
func (s *Session) Marks() (marks []record.Mark) {
	s.locked(func() { marks = slices.Clone(s.marks) })
	return marks
}

// Stop lets the requests under way end, and starts no more.
func (s *Session) Stop() {
	s.locked(func() { s.stopped = true })
	s.resumed.Broadcast()
}

// Close cuts off all requests and waits for the clients.
func (s *Session) Close() {
	s.Stop()
	s.cancel()
	s.clients.Wait()
}

// Plan is the traffic that one step asks for.
type Plan struct {
	Kind      record.TrafficKind
	Call      *Call
	Clients   int
	KeepAlive bool // for a load
}

// Start starts a plan's clients, each on a connection of its own.
func (s *Session) Start(plan Plan) *Group {
	g := &Group{Plan: plan, session: s, active: map[*exchange]bool{}, tallies: map[record.Fate]*record.Tally{}}
	for range plan.Clients {
		if plan.Kind == record.Load {
			s.clients.Go(g.repeat)
			continue
		}
		x := g.begin()
		s.clients.Go(func() { g.once(x) })
	}
	return g
}
