package steps

import (
	"sigtest/harness/record"
	"sigtest/harness/spec"
	"sigtest/harness/traffic"
	"sigtest/harness/trial"
)

var waitHTTP = verb("http", "A GET of this URL gives the status.", urlValue, func(u spec.URL) WaitHTTP { return WaitHTTP{URL: u} }).
	With(spec.NewOption("status", "the status to wait for. Default: any 2xx.", httpStatus, func(a *WaitHTTP, status int) { a.Status = status }))

// WaitHTTP repeats a request until it gets the status.
type WaitHTTP struct {
	URL    spec.URL
	Status int // zero for any 2xx
}

func (a WaitHTTP) Traits() spec.Traits {
	return spec.Traits{Role: spec.Readiness, Port: localPort(a.URL)}
}

func (a WaitHTTP) Describe(rt spec.Runtime) string { return "wait for GET " + a.URL.Text.Shown(rt) }

func (a WaitHTTP) Form() spec.Form { return waitForm("http", a.URL.Text.Form()) }

func (a WaitHTTP) Run(t *trial.Trial, s *spec.Step) error {
	call, err := NewCall(a.URL, t.Runtime)
	if err != nil {
		return err
	}
	call.Status = a.Status
	prober := traffic.NewProber(call)
	defer prober.Close()
	err = t.Wait(s, trial.Condition{MetBy: trial.ByAnyServer, Look: prober.Good, Instead: func() string {
		if prober.Last == record.Refused {
			return "the last request was refused, and " + t.Target.ListeningOn()
		}
		return "the last request was " + string(prober.Last)
	}})
	if err == nil && a.Status/100 <= 2 {
		t.Clients.Served(call, prober.Opened)
	}
	return err
}
