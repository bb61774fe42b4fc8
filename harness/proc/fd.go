package proc

import (
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// FD is a bare descriptor. A case waits on all of its own in one Poll, which
// costs far less than a goroutine and an os.File for each.
type FD int

// None is a descriptor that is not open.
const None FD = -1

// OpenNull opens /dev/null.
func OpenNull() (FD, error) {
	fd, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	return FD(fd), err
}

// Read gives io.EOF at the end, and EAGAIN as it is.
func (fd FD) Read(buf []byte) (int, error) {
	n, err := retry(func() (int, error) { return unix.Read(int(fd), buf) })
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

func (fd FD) Write(buf []byte) (written int, err error) {
	for written < len(buf) && err == nil {
		var n int
		n, err = retry(func() (int, error) { return unix.Write(int(fd), buf[written:]) })
		written += max(n, 0)
	}
	return written, err
}

// Close closes the descriptor if it is open.
func (fd *FD) Close() {
	if *fd != None {
		_ = unix.Close(int(*fd))
		*fd = None
	}
}

// NonBlocking makes reads and writes give EAGAIN and not wait.
func (fd FD) NonBlocking() { _, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_NONBLOCK) }

// closeListedOnExec keeps the descriptors that we inherited from any child.
func closeListedOnExec(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
}
