package steps

import (
	"fmt"
	"slices"
	"strings"
	"syscall"

	"sigtest/harness/proc"
	"sigtest/harness/procfs"
	"sigtest/harness/signals"
	"sigtest/harness/spec"
	"sigtest/harness/timing"
	"sigtest/harness/trial"
)

// SignalChild sends a signal to one descendant of the target.
type SignalChild struct {
	Signal syscall.Signal
	Name   spec.Text
}

func (a SignalChild) Traits() spec.Traits {
	return spec.Traits{Role: spec.Stimulus, NeedsLinux: true, Signals: signals.Set(0).With(a.Signal)}
}

func (a SignalChild) Describe(rt spec.Runtime) string {
	return "signal " + signals.Name(a.Signal) + " to the child " + a.Name.Shown(rt)
}

func (a SignalChild) Run(t *trial.Trial, s *spec.Step) error {
	target, name := t.Target, a.Name.Value(t.Runtime)
	var others []procfs.Process
	found := -1
	look := func() bool {
		others = slices.DeleteFunc(target.Tree(), func(p procfs.Process) bool { return p.PID == target.PID })
		found = slices.IndexFunc(others, func(p procfs.Process) bool { return p.Is(name) })
		return found >= 0
	}
	t.Poll(min(t.Limit(s), t.Scale.Of(timing.StartUp)), target.HasEnded, look) // A new child has its parent's name until its exec.
	return t.Stimulate(s, trial.Stimulus{Signal: a.Signal, To: proc.ToTree, ToChild: true, Send: func() error {
		if look() {
			return target.SignalDescendant(others[found].PID, a.Signal)
		}
		var names []string
		for _, p := range others {
			names = append(names, p.Name)
		}
		return trial.NoVerdict(s.Line, fmt.Sprintf("%s: no descendant has that name; there are [%s]", t.Describe(s), strings.Join(slices.Compact(names), ", ")),
			"write the name that `ps -o comm` shows, and wait until that process has started")
	}})
}
