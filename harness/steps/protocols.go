package steps

import (
	"fmt"
	"net/http"
	"net/url"

	"sigtest/harness/spec"
	"sigtest/harness/traffic"
	"sigtest/harness/traffic/http1"
	"sigtest/harness/traffic/tcp"
)

// protocols says what each scheme of a URL speaks. A new protocol is a package
// under traffic and a row here.
var protocols = []struct {
	scheme   string
	protocol traffic.Protocol
	answers  bool // it has requests, so it is of use to more than hold
}{
	{"http", http1.Plain, true},
	{"https", http1.Secure, true},
	{"tcp", tcp.Connect, false},
}

func schemes(answering bool) (list []string) {
	for _, p := range protocols {
		if p.answers || !answering {
			list = append(list, p.scheme)
		}
	}
	return list
}

var (
	urlValue   = spec.URLValue(schemes(true))
	httpStatus = spec.Integer(100, 599)
	// clientCount limits the connections of one step.
	clientCount = spec.Integer(1, 1000)
)

// NewURL checks a URL to which requests can be sent. Its error is a *spec.Fault.
func NewURL(text spec.Text) (spec.URL, error) { return spec.NewURL(text, schemes(true)) }

// NewCall makes the plainest request for a URL.
func NewCall(u spec.URL, rt spec.Runtime) (*traffic.Call, error) {
	address, err := url.Parse(u.Text.Value(rt))
	if err != nil {
		return nil, fmt.Errorf("%s is no URL with this run's $TMP in it", u.Text.Shown(rt))
	}
	call := &traffic.Call{URL: address, Port: u.Port.Number(rt), Local: u.Local, Header: http.Header{}}
	for _, p := range protocols {
		if p.scheme == address.Scheme {
			call.Protocol = p.protocol
		}
	}
	return call, nil
}

func localPort(u spec.URL) *spec.Port {
	if !u.Local {
		return nil
	}
	return &u.Port
}
