package diagnose

import (
	"fmt"
	"slices"
	"syscall"

	"sigtest/harness/procfs"
	"sigtest/harness/record"
)

// MayAbandon reports whether a PID 1 target has a descendant that is not sent
// the signal and may have a use for it.
func (d *Delivery) MayAbandon() bool {
	return slices.ContainsFunc(d.descendants, func(w descendant) bool {
		sent := d.broadcast && w.Group == d.Target.Group
		return !sent && !w.Dead() && (w.Hidden || w.Caught.Has(d.Signal) || w.sigwait || w.Blocked.Has(d.Signal) || listens(w.Process))
	})
}

// Identify finds out the descendants' runtimes now, which would take too long at the target's exit.
func (d *Delivery) Identify() {
	d.runtimes = map[int]string{}
	for _, w := range d.descendants {
		d.runtimes[w.PID] = runtimeOf(w.PID)
	}
}

func (d *Delivery) runtimeOf(pid int) string {
	if runtime, known := d.runtimes[pid]; known {
		return runtime
	}
	return runtimeOf(pid)
}

// listens takes a process that hides its descriptors for one that does.
func listens(p procfs.Process) bool {
	return procfs.Listens(p) || procfs.Inspectable([]procfs.Process{p}) != nil
}

// Abandoned is for a PID 1 that is held at its exit, just before the kernel
// kills the rest. It names a process among those that listens or has a handler
// of its own, and that provably never got the signal. It is quick unless
// there is such a one, since the others get time that they would not have in life.
func Abandoned(scene Scene) (*record.Diagnosis, error) {
	tree := slices.DeleteFunc(procfs.Tree(scene.Root), func(p procfs.Process) bool { return p.PID == scene.Target || p.Dead() || p.Exiting() })
	if err := procfs.Visible(tree); err != nil {
		return nil, err
	}
	e := gather(scene, tree, nil)
	var untold []*subject
	for _, s := range e.subjects {
		if e.neverGot(s) {
			untold = append(untold, s)
		}
	}
	at := slices.IndexFunc(untold, func(s *subject) bool { return procfs.Listens(s.Process) })
	if at < 0 {
		at = slices.IndexFunc(untold, e.handlesByTrial)
	}
	if at < 0 {
		return nil, procfs.Inspectable(processesOf(untold))
	}
	s := untold[at]
	d := e.forwardingFault(s)
	d.Why = fmt.Sprintf("%s ended on %s, and the kernel then killed %s, which never got it.", scene.Delivery.Target, e.signal(), s)
	d.Detail = e.describe()
	return d, nil
}

func processesOf(subjects []*subject) (list []procfs.Process) {
	for _, s := range subjects {
		list = append(list, s.Process)
	}
	return list
}

// handlesByTrial sends the signal to a process that is about to be killed. A
// runtime's own handler would only raise it again, so any other outcome shows
// that the program has asked for it.
func (e *evidence) handlesByTrial(s *subject) bool {
	sig := e.Delivery.Signal
	if s.inSigwait() {
		return true
	}
	if !s.caught.Has(sig) {
		return false
	}
	if s.Parent != e.Target { // Its parent would reap it before we had read how it ended.
		_ = e.Signal(s.Parent, syscall.SIGSTOP)
	}
	if e.Signal(s.PID, sig) != nil {
		return false
	}
	ended := func() bool {
		p, there := procfs.Stat(s.PID)
		return !there || p.Dead()
	}
	e.AwaitRest(ended)
	p, there := procfs.Stat(s.PID)
	return there && (!p.Dead() || p.Status.Signal() != sig)
}
