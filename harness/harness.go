// Package harness is the scheduler: cases in, results out. Each case goes to
// package trial, which records it, and its record to package verdict.
package harness

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"app/sigtest/harness/record"
	"app/sigtest/harness/result"
	"app/sigtest/harness/spec"
	"app/sigtest/harness/timing"
	"app/sigtest/harness/trial"
	"app/sigtest/harness/verdict"
)

// Harness holds what the cases of one command share.
type Harness struct {
	ctx     context.Context
	machine *trial.Machine
	cores   int
	// traffic is held by every case that sends any, and alone by one that tries again.
	traffic sync.RWMutex
	// closing lets workers end their supervisors while the reports are written.
	closing sync.WaitGroup
}

// New prepares to run cases until ctx is done.
func New(ctx context.Context, scale timing.Scale) (*Harness, error) {
	machine, err := trial.NewMachine(ctx, scale)
	if err != nil {
		return nil, err
	}
	return &Harness{ctx: ctx, machine: machine, cores: runtime.GOMAXPROCS(0)}, nil
}

// While runs load. If that takes a while, there are many cases, so their supervisors start on the idle cores meanwhile.
func (h *Harness) While(load func()) {
	loaded := make(chan struct{})
	var preparing sync.WaitGroup
	preparing.Go(func() {
		for range h.busyWorkers() - 1 {
			select {
			case <-time.After(timing.LongLoad):
				h.machine.Pool.Prepare()
			case <-loaded:
				return
			}
		}
	})
	load()
	close(loaded)
	preparing.Wait()
}

// Close removes what the cases have left on disk.
func (h *Harness) Close() error {
	h.closing.Wait()
	return h.machine.Close()
}

// busyWorkers is how many workers keep the cores busy with cases that never wait.
func (h *Harness) busyWorkers() int { return min(2*h.cores, DefaultJobs()) }

// Try runs a case once, for a caller that needs its record.
func (h *Harness) Try(c *spec.Case, part record.Part) (*record.Record, result.Case) {
	w := h.machine.NewWorker()
	defer w.Close()
	return h.try(w, c, part)
}

// Drive runs body in place of a case's steps and end, for a caller that only
// wants to watch the target. The result passes unless body gives an error.
func (h *Harness) Drive(c *spec.Case, body func(*trial.Trial) error) result.Case {
	w := h.machine.NewWorker()
	defer w.Close()
	return verdict.Judge(c, w.Run(c, record.Part{}, body))
}

// mostTries bounds how often a case is tried whose stimulus came too late for
// its load. That is a fault of ours on a busy machine, and never a failure of the target.
// With every core busy, about half of the tries miss a request of 10 ms.
const mostTries = 20

// try plays a case. A second try has the CPU that the traffic of other cases would take.
func (h *Harness) try(w *trial.Worker, c *spec.Case, part record.Part) (*record.Record, result.Case) {
	if !slices.ContainsFunc(c.Steps, func(s spec.Step) bool { return s.Action.Traits().SendsTraffic }) {
		return play(w, c, part)
	}
	lock := h.traffic.RLocker()
	for tries := 1; ; tries++ {
		lock.Lock()
		seen, r := play(w, c, part)
		lock.Unlock()
		if tries == mostTries || r.Status != result.Error || r.Findings[0].Code != result.MissedMoment {
			return seen, r
		}
		lock = &h.traffic
	}
}

func play(w *trial.Worker, c *spec.Case, part record.Part) (*record.Record, result.Case) {
	seen := w.Play(c, part, verdict.Forecast{Case: c})
	return seen, verdict.Judge(c, seen)
}
