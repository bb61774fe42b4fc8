package procfs

import "golang.org/x/sys/unix"

// borrow calls use with a copy of another process's descriptor, and reports
// whether it could. Docker's default profile forbids that.
func borrow(pid, fd int, use func(own int)) bool {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(process) }()
	own, err := unix.PidfdGetfd(process, fd, 0)
	if err != nil {
		return false
	}
	use(own)
	return unix.Close(own) == nil
}

// unixEnds reports whether a connected unix stream has a name at its own end, and at either. A socketpair has none.
func unixEnds(pid, fd int) (accepted, named bool) {
	hasName := func(address unix.Sockaddr, _ error) bool {
		name, isUnix := address.(*unix.SockaddrUnix)
		return isUnix && len(name.Name) > len("@")
	}
	borrow(pid, fd, func(own int) {
		kind, _ := unix.GetsockoptInt(own, unix.SOL_SOCKET, unix.SO_TYPE)
		if _, err := unix.Getpeername(own); err == nil && kind != unix.SOCK_DGRAM {
			accepted = hasName(unix.Getsockname(own))
			named = accepted || hasName(unix.Getpeername(own))
		}
	})
	return accepted, named
}

// HangUp makes a process's connection read as closed by its peer, and reports whether it could.
// It is the one call of this package that changes anything, and is for a target that has had its verdict.
func HangUp(pid, fd int) bool {
	return borrow(pid, fd, func(own int) { _ = unix.Shutdown(own, unix.SHUT_RDWR) }) // It may be closed already.
}
