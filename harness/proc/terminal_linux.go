package proc

import (
	"golang.org/x/sys/unix"
)

const openFlags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC

// open does without pty.Open, which hands the kernel a stack address as an
// integer. When the stack moves meanwhile, it returns /dev/pts/0 as the slave:
// someone else's terminal.
func (t *Terminal) open() error {
	master, err := unix.Open("/dev/ptmx", openFlags|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	t.Master = FD(master)
	if err := unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0); err != nil {
		return err
	}
	slave, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCGPTPEER, openFlags)
	if errno != 0 {
		return errno
	}
	t.Slave = FD(slave)
	return nil
}
