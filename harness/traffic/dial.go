package traffic

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// conn is a connection and the client that speaks on it. It is dialled by
// hand, since a library's pool would retry, follow redirects and use proxies.
type conn struct {
	Client
	wire    *Wire
	release func() bool
	opened  time.Time // just before the connect
}

func dial(ctx context.Context, call *Call) (*conn, error) {
	opened := time.Now()
	tcp, err := connect(ctx, call.URL.Hostname(), strconv.Itoa(call.Port))
	if err != nil {
		return nil, err
	}
	raw, _ := tcp.(*net.TCPConn).SyscallConn() // This fails only on a nil connection.
	c := &conn{opened: opened, wire: &Wire{Conn: tcp, raw: raw}, release: context.AfterFunc(ctx, func() { _ = tcp.Close() })}
	if c.Client, err = call.Protocol(c.wire, call); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// connect takes localhost for both loopback addresses, whatever /etc/hosts says.
func connect(ctx context.Context, host, port string) (net.Conn, error) {
	if !strings.EqualFold(host, "localhost") {
		return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, port))
	}
	tcp, err := connect(ctx, "127.0.0.1", port)
	if errors.Is(err, syscall.ECONNREFUSED) {
		if tcp, err := connect(ctx, "::1", port); err == nil {
			return tcp, nil
		}
	}
	return tcp, err
}

func (c *conn) close() {
	if c != nil {
		c.release()
		_ = c.wire.Close()
	}
}

// Secure makes the TLS handshake for a Protocol that wants one.
func Secure(w *Wire, call *Call) (net.Conn, error) {
	// A server under test on this machine has a certificate of its own making.
	secure := tls.Client(w, &tls.Config{ServerName: call.URL.Hostname(), InsecureSkipVerify: call.Local})
	return secure, secure.Handshake()
}
