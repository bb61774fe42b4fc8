package steps

import (
	"strings"

	"sigtest/harness/record"
	"sigtest/harness/spec"
	"sigtest/harness/traffic"
	"sigtest/harness/trial"
)

var request = verb("request", "Starts an HTTP request that must be in flight at the next stimulus and end whole.",
	(&spec.Table[Request]{What: "request", Start: Request{Count: 1}, OneOf: 1, Keys: []spec.Key[Request]{
		spec.Field("url", "A URL, or a path on 127.0.0.1:$PORT.", urlValue, func(r *Request, v spec.URL) { r.URL = v }),
		spec.Field("method", "Default: GET.", spec.TokenValue, func(r *Request, v spec.Text) { r.Method = v }),
		spec.Field("headers", "Names and values.", spec.HeadersValue, func(r *Request, v []spec.Entry[spec.Text, spec.Text]) { r.Headers = v }),
		spec.Field("body", "The request's body.", spec.AnyTextValue, func(r *Request, v spec.Text) { r.Body = v }),
		spec.Field("status", "The status that the answer must have. Default: any 2xx.", httpStatus, func(r *Request, v int) { r.Status = v }),
		spec.Field("contains", "Text that the answer's body must hold.", spec.TextValue, func(r *Request, v spec.Text) { r.Contains = v }),
		spec.Field("count", "How many such requests at once. Default: 1.", clientCount, func(r *Request, v int) { r.Count = v }),
	}}).OrShort(), itself)

// Request starts requests that go on across the next stimulus.
type Request struct {
	URL                    spec.URL
	Method, Body, Contains spec.Text
	Headers                []spec.Entry[spec.Text, spec.Text]
	Status                 int // zero for any 2xx
	Count                  int
}

func (a Request) Traits() spec.Traits {
	return spec.Traits{Role: spec.Readiness, SendsTraffic: true, NeedsLinux: true, Port: localPort(a.URL)}
}

func (a Request) Describe(rt spec.Runtime) string { return "request " + a.URL.Text.Shown(rt) }

func (a Request) Form() spec.Form {
	if a.Contains.IsEmpty() {
		return spec.Map("request", a.URL.Text.Form())
	}
	return spec.Map("request", spec.Map("url", a.URL.Text.Form()).With("contains", a.Contains.Form()).Inline())
}

func (a Request) Run(t *trial.Trial, s *spec.Step) error {
	rt := t.Runtime
	call, err := NewCall(a.URL, rt)
	if err != nil {
		return err
	}
	call.Method, call.Body = strings.ToUpper(a.Method.Value(rt)), a.Body.Value(rt)
	call.Status, call.Contains = a.Status, a.Contains.Value(rt)
	for _, h := range a.Headers {
		call.Header.Add(h.Key.Value(rt), h.Value.Value(rt))
	}
	group, err := t.Clients.Start(s, a.URL, traffic.Plan{Kind: record.Request, Call: call, Clients: a.Count})
	if err != nil {
		return err
	}
	return t.Clients.AwaitHandling(group)
}
