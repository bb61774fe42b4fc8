package steps

import (
	"syscall"

	"sigtest/harness/signals"
	"sigtest/harness/spec"
	"sigtest/harness/trial"
)

var stop = verb("stop", "Stops the target by a helper command, as a stimulus. $PID is the target. Alone, it sends TERM.", spec.HelperValue,
	func(h spec.Helper) Stop { return Stop(h) }).Alone(Signal{Signal: syscall.SIGTERM})

// Stop runs a helper that stops the target.
type Stop spec.Helper

// stopSignals are those that such a helper may send.
var stopSignals = signals.Set(0).With(syscall.SIGTERM).With(syscall.SIGINT).With(syscall.SIGQUIT)

func (Stop) Traits() spec.Traits {
	return spec.Traits{Role: spec.Stimulus, RunsHelper: true, Signals: stopSignals}
}

func (a Stop) Describe(rt spec.Runtime) string { return "stop " + a.Command.Shown(rt) }

func (a Stop) Form() spec.Form {
	return spec.Map("stop", spec.List(a.Command.Words, spec.Text.Form).Inline())
}

func (a Stop) Run(t *trial.Trial, s *spec.Step) error {
	var helper *trial.Helper
	var ended func()
	err := t.Stimulate(s, trial.Stimulus{Name: "the stop command", MaySend: stopSignals, Send: func() (err error) {
		ended = t.WatchCommand()
		helper, err = t.StartHelper("stop", spec.Helper(a))
		return err
	}})
	if err != nil {
		return err
	}
	defer ended()
	return helper.Await(t.Limit(s))
}
