package procfs

import (
	"net/netip"
	"slices"
	"time"
)

// Server is the roots of the process trees that may have a part in an answer.
type Server []int

func (s Server) tree() (all []Process) {
	for _, root := range s {
		all = append(all, Tree(root)...)
	}
	return all
}

// Holds reports whether it has a socket open that listens on the port.
func (s Server) Holds(port int) (bool, error) {
	list, err := Listeners()
	list = slices.DeleteFunc(list, func(l Socket) bool { return !l.Serves(netip.Addr{}, port) })
	return len(Held(list, s.tree()...)) > 0, err
}

// CPU is how long its living threads have run.
func (s Server) CPU() (sum time.Duration) {
	for _, t := range threadsOf(s.tree()) {
		sum += t.CPU
	}
	return sum
}
