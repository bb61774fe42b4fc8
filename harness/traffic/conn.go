package traffic

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"sigtest/harness/procfs"

	"golang.org/x/sys/unix"
)

// wire is a TCP connection that knows how far each side has got.
type wire struct {
	net.Conn
	raw     syscall.RawConn
	written atomic.Uint64
	starved atomic.Bool // the reader has used up all that has come
}

func (w *wire) Write(buf []byte) (int, error) {
	n, err := w.Conn.Write(buf)
	w.written.Add(uint64(n))
	return n, err
}

func (w *wire) Read(buf []byte) (n int, err error) {
	waitErr := w.raw.Read(func(fd uintptr) bool {
		w.starved.Store(false)
		n, err = unix.Read(int(fd), buf)
		w.starved.Store(errors.Is(err, unix.EAGAIN))
		return !errors.Is(err, unix.EAGAIN)
	})
	if waitErr != nil {
		return 0, waitErr
	}
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

// poll gives the socket's events, which always take in a hang-up and an error.
func (w *wire) poll(events int16, milliseconds int) int16 {
	fds := []unix.PollFd{{Events: events}}
	_ = w.raw.Control(func(fd uintptr) {
		fds[0].Fd = int32(fd)
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			_, err = unix.Poll(fds, milliseconds)
		}
	})
	return fds[0].Revents
}

// readable reports whether data or the connection's end waits to be read.
func (w *wire) readable() bool { return w.poll(unix.POLLIN, 0) != 0 }

// caughtUp reports whether the reader has seen all that the server has sent.
func (w *wire) caughtUp() bool { return !w.readable() && w.starved.Load() }

func (w *wire) ends() (client, server netip.AddrPort) {
	return w.LocalAddr().(*net.TCPAddr).AddrPort(), w.RemoteAddr().(*net.TCPAddr).AddrPort()
}

// consumed reports whether the server has accepted the connection and read that many bytes.
func (w *wire) consumed(count uint64) bool {
	client, server := w.ends()
	return procfs.Consumed(client, server, count)
}

// spurned reports whether a server that has hung up never read what was last
// written: that still waits, or its close has become a reset.
func (w *wire) spurned() bool {
	const resetMilliseconds = 20 // it may be on its way
	return procfs.Unread(w.ends()) || w.poll(0, resetMilliseconds)&unix.POLLHUP != 0
}

// closedByServer is for a connection that nothing reads from.
func (w *wire) closedByServer() (closed bool) {
	_ = w.raw.Control(func(fd uintptr) {
		n, _, err := unix.Recvfrom(int(fd), make([]byte, 1), unix.MSG_PEEK)
		closed = n <= 0 && !errors.Is(err, unix.EAGAIN)
	})
	return closed
}

// conn is a wire with TLS, if any, and buffering on top. It is dialled by
// hand, since a Transport would retry, follow redirects and use proxies.
type conn struct {
	wire    *wire
	stream  net.Conn
	limit   io.LimitedReader
	ended   error // why the stream gave no more, which net/http does not always pass on
	reader  *bufio.Reader
	release func() bool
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

func dial(ctx context.Context, call *Call) (*conn, error) {
	tcp, err := connect(ctx, call.URL.Hostname(), strconv.Itoa(call.Port))
	if err != nil {
		return nil, err
	}
	raw, _ := tcp.(*net.TCPConn).SyscallConn() // fails only on a nil connection
	c := &conn{wire: &wire{Conn: tcp, raw: raw}, release: context.AfterFunc(ctx, func() { _ = tcp.Close() })}
	c.stream = c.wire
	if call.URL.Scheme == "https" {
		// A server under test on this machine has a certificate of its own making.
		secure := tls.Client(c.wire, &tls.Config{ServerName: call.URL.Hostname(), InsecureSkipVerify: call.Local})
		if err := secure.Handshake(); err != nil {
			c.close()
			return nil, err
		}
		c.stream = secure
	}
	c.limit.R = c.stream
	c.reader = bufio.NewReader(c)
	return c, nil
}

func (c *conn) Read(buf []byte) (n int, err error) {
	n, c.ended = c.limit.Read(buf)
	return n, c.ended
}

func (c *conn) close() {
	if c != nil {
		c.release()
		_ = c.wire.Close()
	}
}
