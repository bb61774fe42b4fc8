package steps

import (
	"sigtest/harness/record"
	"sigtest/harness/spec"
	"sigtest/harness/traffic"
	"sigtest/harness/trial"
)

var hold = verb("hold", "Makes one request and keeps the connection open and idle. tcp://HOST:PORT only connects.",
	spec.URLValue(schemes(false)), func(u spec.URL) Hold { return Hold{u} })

// Hold keeps a connection idle.
type Hold struct{ URL spec.URL }

func (a Hold) Traits() spec.Traits {
	return spec.Traits{Role: spec.Readiness, SendsTraffic: true, Skippable: true, Port: localPort(a.URL)}
}

func (a Hold) Describe(rt spec.Runtime) string { return "hold " + a.URL.Text.Shown(rt) }

func (a Hold) Form() spec.Form { return spec.Map("hold", a.URL.Text.Form()) }

func (a Hold) Run(t *trial.Trial, s *spec.Step) error {
	call, err := NewCall(a.URL, t.Runtime)
	if err != nil {
		return err
	}
	call.Status = traffic.AnyStatus
	group, err := t.Clients.Start(s, a.URL, traffic.Plan{Kind: record.Hold, Call: call, Clients: 1})
	if err != nil {
		return err
	}
	if err := t.Clients.Await(group, func() bool { return group.Active() == 0 }, "the answer has not come in full"); err != nil {
		return err
	}
	switch fault := group.Counts().Tallies[0].Fault; fault {
	case "":
		t.Clients.AwaitIdle(group)
		return nil
	case record.Exhausted:
		return trial.NoVerdict(s.Line, t.Describe(s)+": "+string(fault), "")
	default:
		halt := trial.Failure(s.Line, "%s: it was %s", t.Describe(s), fault)
		halt.Hint = group.Record.RefusalHint()
		return halt
	}
}
