package proc

import (
	"io"

	"golang.org/x/sys/unix"
)

// socketWriter writes to a unix socket, and attaches descriptors to its next write.
type socketWriter struct {
	socket FD
	attach []int
}

func (w *socketWriter) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var rights []byte
		if w.attach != nil {
			rights = unix.UnixRights(w.attach...)
			w.attach = nil
		}
		var n int
		n, err = retry(func() (int, error) { return unix.SendmsgN(int(w.socket), data[written:], rights, nil, sendFlags) })
		written += n
	}
	return written, err
}

// socketReader reads from a unix socket, and keeps the descriptors that come with the data.
type socketReader struct {
	socket   FD
	attached []int
}

func (r *socketReader) Read(buf []byte) (int, error) {
	var control [64]byte
	var controlSize int
	n, err := retry(func() (n int, err error) {
		n, controlSize, _, _, err = unix.Recvmsg(int(r.socket), buf, control[:], recvFlags)
		return n, err
	})
	if err != nil {
		return 0, err
	}
	if n == 0 {
		return 0, io.EOF
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:controlSize]); len(messages) > 0 {
		r.attached, _ = unix.ParseUnixRights(&messages[0])
		adopt(r.attached)
	}
	return n, nil
}
