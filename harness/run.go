package harness

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"app/sigtest/harness/proc"
	"app/sigtest/harness/record"
	"app/sigtest/harness/result"
	"app/sigtest/harness/spec"
	"app/sigtest/harness/sweep"
	"app/sigtest/harness/trial"
)

// Options say how to run a list of cases.
type Options struct {
	Jobs, Repeat int
	// Frugal holds most of the jobs back until a case turns out to wait. Quick
	// cases gain nothing from them, and each costs a supervisor's start.
	Frugal               bool
	FailFast, FailOnSkip bool
	// Started and Finished are called for each case, from any goroutine.
	Started  func(index int, c *spec.Case)
	Finished func(index int, r *result.Case)
	// Advanced, if set, is called after each point of a sweep.
	Advanced func(index, tried, total int)
}

// DefaultJobs is several for each core, because cases mostly wait.
var DefaultJobs = sync.OnceValue(func() int { return min(4*runtime.GOMAXPROCS(0), 64) })

const (
	// worthAWorker is how many quick cases repay the start of a supervisor.
	worthAWorker = 8
	// spareThreads covers the runtime's own needs, beyond a thread for each P.
	spareThreads = 3
)

// batch is one call of Run.
type batch struct {
	*Harness
	Options
	cases    []*spec.Case
	schedule *schedule
	workers  sync.WaitGroup
	widen    func() // starts the workers that were held back
	// lent counts the workers that sweeps have borrowed.
	lent atomic.Int64

	mu      sync.Mutex
	results []result.Case
	repeats []int // how many of each case have ended
}

// Run runs the cases and returns their results in the same order.
func (h *Harness) Run(cases []*spec.Case, o Options) []result.Case {
	b := &batch{Harness: h, Options: o, cases: cases, schedule: newSchedule(cases, o.Repeat),
		results: make([]result.Case, len(cases)), repeats: make([]int, len(cases))}
	most := min(o.Jobs, b.schedule.width())
	first := most
	if o.Frugal {
		first = min(most, h.busyWorkers(), len(cases)*o.Repeat/worthAWorker+1)
	}
	b.widen = sync.OnceFunc(func() { b.addWorkers(first, most) })
	b.addWorkers(0, first)
	b.workers.Wait()

	for index, done := range b.repeats {
		if done == 0 {
			b.results[index] = result.Case{Status: result.Skip, Reason: "not run: an earlier case failed under --fail-fast"}
			if h.ctx.Err() != nil {
				b.results[index].Reason = "not run: sigtest was interrupted"
			}
		}
		if done < o.Repeat {
			if done > 0 {
				r := &b.results[index]
				r.Notes = append(r.Notes, fmt.Sprintf("only %d of its %d repeats ran", done, o.Repeat))
			}
			b.finish(index)
		}
	}
	return b.results
}

func (b *batch) addWorkers(have, want int) {
	if have == want {
		return
	}
	b.makeRoom(want)
	for range want - have {
		b.workers.Go(b.work)
	}
	proc.ReserveThreads(max(runtime.GOMAXPROCS(0)-want, 0) + spareThreads)
}

// makeRoom gives each worker a P of its own. It blocks in poll, and then wakes at no cost.
func (b *batch) makeRoom(workers int) {
	if workers >= runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(max(min(workers+1, 64), b.cores))
	}
}

func (b *batch) work() {
	w := b.machine.NewWorker()
	defer b.closing.Go(w.Close)
	w.OnSlow = b.widen
	var yielder proc.Yielder
	for t, ok := b.schedule.take(); ok; t, ok = b.schedule.take() {
		if b.ctx.Err() == nil {
			b.runOne(w, t)
		} else {
			b.schedule.stop()
		}
		b.schedule.giveBack(t)
		yielder.YieldIfDue()
	}
}

func (b *batch) runOne(w *trial.Worker, t ticket) {
	c := b.cases[t.index]
	if t.repeat == 0 {
		b.Started(t.index, c)
	}
	one := b.runOnce(w, t.index)
	if one.Status == result.Skip && b.FailOnSkip {
		one.Status = result.Fail
		one.Findings = []result.Finding{{Kind: result.Setup, Line: c.Line, Source: c.File.Source(c.Line),
			Message: "skipped under --fail-on-skip: " + one.Reason}}
	}
	if b.FailFast && (one.Status == result.Fail || one.Status == result.Error) {
		b.schedule.stop()
	}
	b.mu.Lock()
	// A repeat that an interrupt has cut short says nothing about the rate of failure.
	if one.Status != result.Error || b.ctx.Err() == nil || b.Repeat == 1 {
		addRepeat(&b.results[t.index], one)
		b.repeats[t.index]++
	}
	last := b.repeats[t.index] == b.Repeat
	b.mu.Unlock()
	if last {
		b.finish(t.index)
	}
}

// runOnce gives the result of one repeat of a case.
func (b *batch) runOnce(w *trial.Worker, index int) result.Case {
	try := func(c *spec.Case) (*record.Record, result.Case) { return b.try(w, c, record.Part{}) }
	switch c := b.cases[index]; {
	case c.Skip != "":
		return result.Case{Status: result.Skip, Reason: c.Skip}
	case c.Sweep > 0:
		return sweep.Timed(c, try)
	case c.SweepCalls:
		return sweep.Calls(c, b.crew(w, index))
	case c.Expect.ComparesRuns():
		return sweep.Compare(c, b.crew(w, index))
	}
	_, r := try(b.cases[index])
	return r
}

// crew lets all sweeps together borrow one worker less than there are jobs.
func (b *batch) crew(w *trial.Worker, index int) sweep.Crew {
	return sweep.Crew{Worker: w, Cores: b.cores, Try: b.try,
		Borrow: func() *trial.Worker {
			lent := int(b.lent.Add(1))
			if lent >= b.Jobs {
				b.lent.Add(-1)
				return nil
			}
			b.makeRoom(lent + 1)
			return b.machine.NewWorker()
		},
		GiveBack: func(borrowed *trial.Worker) {
			borrowed.Close()
			b.lent.Add(-1)
		},
		Progress: func(tried, total int) {
			if b.Advanced != nil {
				b.Advanced(index, tried, total)
			}
		},
		Interrupted: func() bool { return b.ctx.Err() != nil },
	}
}

func (b *batch) finish(index int) {
	c, r := b.cases[index], &b.results[index]
	r.Name, r.File, r.Line = c.Name, c.File.Path, c.Line
	b.Finished(index, r)
}

// addRepeat keeps the first of the worst repeats, and counts them all.
func addRepeat(sum *result.Case, one result.Case) {
	rank := func(s result.Status) int {
		return slices.Index([]result.Status{result.Skip, result.Pass, result.Error, result.Fail}, s)
	}
	one.Runs, one.Failed = sum.Runs, sum.Failed
	total := sum.Duration + one.Duration
	if rank(one.Status) > rank(sum.Status) {
		*sum = one
	}
	sum.Duration = total
	if one.Status != result.Skip {
		sum.Runs++
	}
	if one.Status == result.Fail || one.Status == result.Error {
		sum.Failed++
	}
}
