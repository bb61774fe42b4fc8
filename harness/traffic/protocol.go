// Package traffic runs clients across a signal and counts how their requests
// end. It knows TCP and TLS. What is spoken over them is a Protocol, each of
// which has a package below this one.
package traffic

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"syscall"

	"sigtest/harness/record"
)

// Protocol makes a client for a new connection, after any handshake.
type Protocol func(*Wire, *Call) (Client, error)

// Client makes one call, as often as it is asked, on one connection.
type Client interface {
	// RoundTrip makes the call and reads all of its answer.
	RoundTrip(Progress) Answer
	// Probe makes the call and judges its answer by the status alone, since the rest need never end.
	Probe() Answer
	// Open reports whether the server still keeps the idle connection.
	Open() bool
}

// Progress is told how far a call has got, so that a stimulus can be timed.
type Progress interface {
	// Sent is called once the request is written.
	Sent()
	// Heard is called whenever a part of the answer comes.
	Heard()
}

// Call is a request and the answer that it should get.
type Call struct {
	Protocol Protocol
	URL      *url.URL
	Port     int
	Local    bool // the server is on this machine
	Method   string
	Header   http.Header
	Body     string
	Status   int // zero for any that the protocol calls a success, or AnyStatus
	Contains string
	// Close asks the server to close the connection after its answer.
	Close bool
	// CopyTo, if set, is given the answer's body.
	CopyTo io.Writer
}

// address is the same for all calls to one server, however its host is spelt.
func (c *Call) address() string {
	if c.Local {
		return ":" + strconv.Itoa(c.Port)
	}
	return net.JoinHostPort(c.URL.Hostname(), strconv.Itoa(c.Port))
}

// AnyStatus accepts every status.
const AnyStatus = -1

// Answer is how a call ended.
type Answer struct {
	Fault    record.Fault
	Status   int
	Reusable bool
	// Unframed says that only the connection's end marked the answer's end.
	Unframed bool
}

// Classify names the fault of a request that got no byte of an answer.
func Classify(err error) record.Fault {
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return record.Refused
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return record.Reset
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return record.Closed
	case errors.Is(err, net.ErrClosed), errors.Is(err, context.Canceled):
		return record.Unanswered
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE), errors.Is(err, syscall.EADDRNOTAVAIL):
		return record.Exhausted
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return record.Fault("lost (" + errno.Error() + ")")
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "not sent (the host's name is unknown)"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "not sent (the certificate is not trusted)"
	}
	return "lost to a TLS error"
}
