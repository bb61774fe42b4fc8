// Package harness is the scheduler: cases in, results out. Each case goes to
// package trial, which records it, and its record to package verdict.
package harness

import (
	"context"
	"runtime"

	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/spec"
	"sigtest/harness/sweep"
	"sigtest/harness/timing"
	"sigtest/harness/trial"
	"sigtest/harness/verdict"
)

// Harness holds what the cases of one command share.
type Harness struct {
	ctx     context.Context
	machine *trial.Machine
	cores   int
}

// New prepares to run cases until ctx is done.
func New(ctx context.Context, scale timing.Scale) (*Harness, error) {
	machine, err := trial.NewMachine(ctx, scale)
	if err != nil {
		return nil, err
	}
	machine.Pool.Prepare()
	return &Harness{ctx: ctx, machine: machine, cores: runtime.GOMAXPROCS(0)}, nil
}

// Close removes what the cases have left on disk.
func (h *Harness) Close() error { return h.machine.Close() }

// busyWorkers is how many workers keep the cores busy with cases that never wait.
func (h *Harness) busyWorkers() int { return min(2*h.cores+1, DefaultJobs()) }

// Drive runs body in place of a case's steps and end, for a caller that only
// wants to watch the target. The result passes unless body gives an error.
func (h *Harness) Drive(c *spec.Case, body func(*trial.Trial) error) result.Case {
	w := h.machine.NewWorker()
	defer w.Close()
	return verdict.Judge(c, w.Run(c, body))
}

// mostTries bounds how often a case is tried whose stimulus came too late for
// its load. That is a fault of ours on a busy machine, and never a failure of the target.
const mostTries = 5

// runOnce gives the result of one repeat of a case.
func runOnce(w *trial.Worker, c *spec.Case) result.Case {
	try := func(c *spec.Case) (*record.Record, result.Case) {
		for tries := 1; ; tries++ {
			seen := w.Play(c, verdict.Forecast{Case: c})
			r := verdict.Judge(c, seen)
			if tries == mostTries || r.Status != result.Error || r.Findings[0].Code != result.MissedMoment {
				return seen, r
			}
		}
	}
	switch {
	case c.Skip != "":
		return result.Case{Status: result.Skip, Reason: c.Skip}
	case c.Sweep > 0:
		return sweep.Run(c, try)
	}
	_, r := try(c)
	return r
}
