package steps

import (
	"fmt"
	"strconv"

	"sigtest/harness/record"
	"sigtest/harness/spec"
	"sigtest/harness/traffic"
	"sigtest/harness/trial"
)

var load = verb("load", "Starts clients that send requests until the case ends.",
	(&spec.Table[Load]{What: "load", Start: Load{Clients: 4, KeepAlive: true}, OneOf: 1, Keys: []spec.Key[Load]{
		spec.Field("url", "A URL, or a path on 127.0.0.1:$PORT.", urlValue, func(l *Load, v spec.URL) { l.URL = v }),
		spec.Field("clients", "How many clients. Default: 4.", clientCount, func(l *Load, v int) { l.Clients = v }),
		spec.Field("keepalive", "Whether a client reuses its connection. Default: true.", spec.BoolValue, func(l *Load, v bool) { l.KeepAlive = v }),
		spec.Field("contains", "Text that each answer's body must hold.", spec.TextValue, func(l *Load, v spec.Text) { l.Contains = v }),
	}}).OrShort(), itself)

// Load starts clients that each send one request after another.
type Load struct {
	URL       spec.URL
	Clients   int
	KeepAlive bool
	Contains  spec.Text
}

func (a Load) Traits() spec.Traits {
	return spec.Traits{Role: spec.Readiness, SendsTraffic: true, NeedsLinux: true, Port: localPort(a.URL)}
}

func (a Load) Describe(rt spec.Runtime) string {
	return fmt.Sprintf("load %s with %d clients", a.URL.Text.Shown(rt), a.Clients)
}

func (a Load) Form() spec.Form {
	return spec.Map("load", spec.Map("url", a.URL.Text.Form()).With("clients", spec.Word(strconv.Itoa(a.Clients))).Inline())
}

func (a Load) Run(t *trial.Trial, s *spec.Step) error {
	call, err := NewCall(a.URL, t.Runtime)
	if err != nil {
		return err
	}
	call.Close, call.Contains = !a.KeepAlive, a.Contains.Value(t.Runtime)
	group, err := t.Clients.Start(s, a.URL, traffic.Plan{Kind: record.Load, Call: call, Clients: a.Clients})
	if err != nil {
		return err
	}
	return t.Clients.Await(group, group.Warm, "not every client has had a whole answer")
}
