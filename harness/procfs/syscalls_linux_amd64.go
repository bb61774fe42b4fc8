package procfs

import "golang.org/x/sys/unix"

// olderSyscall names the calls that newer architectures lack.
func olderSyscall(number int) (name, kind string) {
	switch number {
	case unix.SYS_POLL:
		return "poll", "poll"
	case unix.SYS_SELECT:
		return "select", "poll"
	case unix.SYS_EPOLL_WAIT:
		return "epoll_wait", "poll"
	case unix.SYS_PAUSE:
		return "pause", "sleep"
	case unix.SYS_OPEN:
		return "open", ""
	}
	return "", ""
}
