package procfs

import (
	"fmt"
	"maps"
	"net/netip"
	"os"
	"slices"
)

// Connection is a connected socket of a process.
type Connection struct {
	FD int
	// Local is invalid for a unix socket.
	Local netip.AddrPort
	// Peer is for reports. It never holds a path, which may hold a secret.
	Peer string
	// Accepted says that its address is one that only a listener would have.
	Accepted bool
}

// Connections lists a process's, given its descriptors and its TCP sockets.
func Connections(pid int, fds map[int]Descriptor, tcp []Socket) (list []Connection) {
	low, high := EphemeralPorts()
	for _, fd := range slices.Sorted(maps.Keys(fds)) {
		i := slices.IndexFunc(tcp, func(s Socket) bool { return s.Descriptor() == fds[fd] })
		switch {
		case i >= 0 && !tcp[i].Listening:
			port := int(tcp[i].Local.Port())
			list = append(list, Connection{fd, tcp[i].Local, tcp[i].Remote.String(), port < low || port > high})
		case i < 0 && fds[fd].IsSocket():
			if accepted, named := unixEnds(pid, fd); named {
				list = append(list, Connection{FD: fd, Peer: "a unix socket", Accepted: accepted})
			}
		}
	}
	return list
}

// EphemeralPorts gives the range from which connections take their ports.
func EphemeralPorts() (low, high int) {
	if !Supported {
		return 49152, 65535
	}
	low, high = 32768, 60999
	text, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	_, _ = fmt.Sscan(string(text), &low, &high)
	return low, high
}
