package harness

import (
	"sigtest/harness/proc"
	"sigtest/harness/result"
	"sigtest/harness/spec"
)

// worker runs one case at a time, and keeps what is costly to make for the next.
type worker struct {
	*Harness
	// Helpers have a supervisor of their own, or their daemons would be blamed
	// on the target.
	targets, helpers *proc.Supervisor
	block            portBlock
	// onSlow, if set, is called once, when a case has first taken slowCase.
	onSlow   func()
	buf      []byte
	pid1Case bool
}

func (h *Harness) newWorker() *worker {
	return &worker{Harness: h, block: portBlock{claim: proc.None}, buf: make([]byte, 64<<10)}
}

// hire starts the supervisor if there is none.
func (w *worker) hire(s **proc.Supervisor) (err error) {
	if *s == nil {
		*s, err = w.pool.Supervisor(w.kindOf(s))
	}
	return err
}

// clear kills all that is under the supervisor, and drops one that has failed.
func (w *worker) clear(s **proc.Supervisor) error {
	if *s == nil {
		return nil
	}
	err := (*s).Clear()
	if err != nil {
		w.pool.Dismiss(*s)
		*s = nil
	}
	return err
}

func (w *worker) close() {
	for _, s := range []*proc.Supervisor{w.targets, w.helpers} {
		if s != nil {
			w.pool.Dismiss(s)
		}
	}
	w.block.claim.Close()
}

// run gives the result of one repeat of a case.
func (w *worker) run(c *spec.Case) result.Case {
	if c.Skip != "" {
		return result.Case{Status: result.Skip, Reason: c.Skip}
	}
	t := w.try(c, (*trial).play)
	if c.Sweep > 0 && t.result.Status == result.Pass {
		return w.sweep(c, t)
	}
	return t.result
}

func (w *worker) kindOf(s **proc.Supervisor) proc.Kind {
	switch {
	case !w.pid1Case:
		return proc.Plain
	case s == &w.targets:
		return proc.Namespacing
	}
	return proc.Plain
}
