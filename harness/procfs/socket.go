package procfs

import (
	"maps"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Socket is a TCP socket of this machine.
type Socket struct {
	Local, Remote netip.AddrPort
	Listening     bool
	inode         uint64
	unread        uint32
	received      uint64
}

// Serves reports whether the socket listens where a connection to the address
// would land. An invalid address stands for any.
func (s Socket) Serves(address netip.Addr, port int) bool {
	own := s.Local.Addr()
	return s.Listening && int(s.Local.Port()) == port &&
		(!address.IsValid() || address.IsUnspecified() || own.IsUnspecified() || own == address)
}

// Descriptor gives what a process's descriptor for the socket links to.
func (s Socket) Descriptor() Descriptor {
	return Descriptor("socket:[" + strconv.FormatUint(s.inode, 10) + "]")
}

// Held picks the sockets that the processes have open.
func Held(sockets []Socket, by ...Process) []Socket {
	open := map[Descriptor]bool{}
	for _, p := range by {
		for _, d := range Descriptors(p.PID) {
			open[d] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(sockets), func(s Socket) bool { return !open[s.Descriptor()] })
}

// Listens reports whether the process has a TCP or unix socket that accepts connections.
func Listens(p Process) bool {
	listeners, _ := Listeners() // The unix sockets are still worth a look.
	return len(Held(append(listeners, unixListeners(p.PID, "")...), p)) > 0
}

// unixListeners lists those that a process can see, and whose path ends so.
func unixListeners(pid int, suffix string) (list []Socket) {
	table, _ := os.ReadFile(procPath(pid, "net/unix"))
	for line := range strings.Lines(string(table)) {
		const flags, inode, accepting = 3, 6, "00010000"
		if fields := strings.Fields(line); len(fields) > inode && fields[flags] == accepting && strings.HasSuffix(line, suffix+"\n") {
			number, _ := strconv.ParseUint(fields[inode], 10, 64)
			list = append(list, Socket{Listening: true, inode: number})
		}
	}
	return list
}

// HasSocket reports whether one of the processes has any socket open.
func HasSocket(tree []Process) bool {
	return slices.ContainsFunc(tree, func(p Process) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(Descriptors(p.PID))), Descriptor.IsSocket)
	})
}

// Holder names a process that has the socket open.
func Holder(socket Socket) string {
	for _, pid := range numbers("/proc") {
		if p, ok := Stat(pid); ok && len(Held([]Socket{socket}, p)) > 0 {
			return p.String()
		}
	}
	return "a process that this user cannot see"
}
