package proc

import (
	"errors"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func (t *Terminal) open() error {
	master, slave, err := pty.Open()
	if err != nil {
		return err
	}
	var errs [2]error
	t.Master, errs[0] = detach(master)
	t.Slave, errs[1] = detach(slave)
	t.Master.NonBlocking()
	return errors.Join(errs[:]...)
}

// detach trades a file for a descriptor that no finalizer will close.
func detach(f *os.File) (FD, error) {
	fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	return FD(fd), errors.Join(err, f.Close())
}
