// Package http1 is the protocol of http:// and https:// URLs.
package http1

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httputil"
	"net/textproto"
	"strings"
	"sync"
	"time"

	"sigtest/harness/match"
	"sigtest/harness/record"
	"sigtest/harness/timing"
	"sigtest/harness/traffic"
)

// maxHead limits an answer's status lines and headers.
const maxHead = 1 << 20

const httpPrefix = "HTTP/"

const (
	notHTTP   record.Fault = "answered with something other than HTTP"
	hugeHead  record.Fault = "answered with more than 1 MiB of headers"
	badChunks record.Fault = "answered with a malformed chunked body"
)

type client struct {
	call    *traffic.Call
	wire    *traffic.Wire
	stream  net.Conn
	limit   io.LimitedReader
	ended   error // why the stream gave no more, which net/http does not always pass on
	reader  *bufio.Reader
	written chan error // gets the outcome of writing the current request
}

// Plain is the traffic.Protocol without TLS.
func Plain(w *traffic.Wire, call *traffic.Call) (traffic.Client, error) {
	return newClient(w, w, call), nil
}

// Secure is the traffic.Protocol with TLS.
func Secure(w *traffic.Wire, call *traffic.Call) (traffic.Client, error) {
	stream, err := traffic.Secure(w, call)
	return newClient(w, stream, call), err
}

func newClient(w *traffic.Wire, stream net.Conn, call *traffic.Call) *client {
	c := &client{call: call, wire: w, stream: stream, limit: io.LimitedReader{R: stream}}
	c.reader = bufio.NewReader(c)
	return c
}

func (c *client) Read(buf []byte) (n int, err error) {
	n, c.ended = c.limit.Read(buf)
	return n, c.ended
}

// Open takes any data for a goodbye, since a server never speaks first.
func (c *client) Open() bool { return !c.wire.Readable() }

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

func (c *client) RoundTrip(progress traffic.Progress) traffic.Answer {
	resp, fault := c.head(progress)
	if fault != "" {
		return traffic.Answer{Fault: fault}
	}
	finder := match.NewFinder(c.call.Contains)
	if err := c.readBody(resp, bodyWriter{progress, finder, c.call.CopyTo}); err != nil {
		return traffic.Answer{Fault: c.broken(badChunks), Status: resp.StatusCode}
	}
	a := traffic.Answer{Status: resp.StatusCode, Fault: c.statusFault(resp.StatusCode), Reusable: !resp.Close && !c.call.Close && c.writeError() == nil}
	if a.Fault == "" && !finder.Found {
		a.Fault = record.Lacking
	}
	a.Unframed = resp.ContentLength < 0 && len(resp.TransferEncoding) == 0 && resp.Body != http.NoBody && c.wire.SawEnd()
	return a
}

// readBody reads chunks by itself, since net/http refuses trailers that are larger than its buffer.
func (c *client) readBody(resp *http.Response, to io.Writer) error {
	buf := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buf)
	if len(resp.TransferEncoding) == 0 || resp.Body == http.NoBody {
		_, err := io.CopyBuffer(to, resp.Body, buf[:])
		return err
	}
	if _, err := io.CopyBuffer(to, httputil.NewChunkedReader(c.reader), buf[:]); err != nil {
		return err
	}
	c.limit.N = maxHead
	_, err := textproto.NewReader(c.reader).ReadMIMEHeader()
	return err
}

// bodyWriter takes an answer's body as it comes.
type bodyWriter struct {
	progress traffic.Progress
	finder   *match.Finder
	copyTo   io.Writer
}

func (w bodyWriter) Write(data []byte) (int, error) {
	w.progress.Heard()
	if w.copyTo != nil {
		_, _ = w.copyTo.Write(data) // The answer is no worse for a copy that fails.
	}
	return w.finder.Write(data)
}

func (c *client) Probe() traffic.Answer {
	resp, fault := c.head(unwatched{})
	if fault != "" {
		return traffic.Answer{Fault: fault}
	}
	// Unread bytes would make the server log a reset.
	_ = c.wire.SetReadDeadline(time.Now().Add(timing.ProbeBody))
	_, _ = io.CopyN(io.Discard, resp.Body, maxHead)
	return traffic.Answer{Fault: c.statusFault(resp.StatusCode), Status: resp.StatusCode}
}

type unwatched struct{}

func (unwatched) Sent()  {}
func (unwatched) Heard() {}

// head sends the request and reads an answer up to its body.
func (c *client) head(progress traffic.Progress) (*http.Response, record.Fault) {
	req := c.request()
	c.write(req, progress)
	c.limit.N = maxHead
	if _, err := c.reader.Peek(1); err != nil {
		return nil, traffic.Classify(errors.Join(c.writeError(), err))
	}
	progress.Heard()
	// A peer that speaks something else may never send the newline that the parser waits for.
	start, _ := c.reader.Peek(min(c.reader.Buffered(), len(httpPrefix)))
	if !strings.HasPrefix(httpPrefix, string(start)) {
		return nil, notHTTP
	}
	for {
		resp, err := http.ReadResponse(c.reader, req)
		switch {
		case err == nil && resp.StatusCode/100 == 1 && resp.StatusCode != http.StatusSwitchingProtocols:
		case err == nil:
			c.limit.N = math.MaxInt64
			return resp, ""
		case c.limit.N == 0:
			return nil, hugeHead
		default:
			return nil, c.broken(notHTTP)
		}
	}
}

// broken names the fault of an answer that could not be read to its end.
func (c *client) broken(malformed record.Fault) record.Fault {
	switch {
	case c.ended == nil:
		return malformed
	case errors.Is(c.ended, net.ErrClosed):
		return record.Endless
	}
	return record.Cut
}

func (c *client) statusFault(status int) record.Fault {
	if want := c.call.Status; want == traffic.AnyStatus || want == status || want == 0 && status/100 == 2 {
		return ""
	}
	return record.Fault(fmt.Sprint("answered ", status))
}
