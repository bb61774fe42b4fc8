package procfs

import (
	"net/netip"
	"os"
	"path/filepath"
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

// Holds reports whether it has a socket open that listens on the port. A process
// whose descriptors are hidden is taken to hold one that nothing else explains.
func (s Server) Holds(port int) (bool, error) {
	list, err := Listeners()
	list = slices.DeleteFunc(list, func(l Socket) bool { return !l.Serves(netip.Addr{}, port) })
	tree := s.tree()
	if err == nil {
		err = Visible(tree)
	}
	return len(Held(list, tree...)) > 0 || len(list) > 0 && Inspectable(tree) != nil, err
}

// HoldsPath is Holds for a unix socket. It goes by the last name, since a server may have bound a relative path.
func (s Server) HoldsPath(path string) bool {
	return len(Held(unixListeners(os.Getpid(), filepath.Base(path)), s.tree()...)) > 0
}

// CPU is how long its living threads have run.
func (s Server) CPU() (sum time.Duration) {
	for _, t := range ThreadsOf(s.tree()) {
		sum += t.CPU
	}
	return sum
}

// Work is a server's threads at one moment.
type Work struct {
	// Quiet says that none of them could run.
	Quiet   bool
	threads []Thread
}

// Work takes a sample.
func (s Server) Work() Work {
	threads := ThreadsOf(s.tree())
	return Work{stillAsleep(threads, s...), threads}
}

// Since reports whether the server has worked for that long since an earlier
// sample, with no thread kept waiting for a CPU. Such a thread could be the one
// that has yet to decide about a request.
func (w Work) Since(earlier Work, length time.Duration) (worked bool) {
	then := map[int]Thread{}
	for _, t := range earlier.threads {
		then[t.PID] = t
	}
	for _, t := range w.threads {
		before := then[t.PID]
		if t.CPU-before.CPU >= length {
			worked = true
		} else if t.Awake() && before.Awake() {
			return false
		}
	}
	return worked
}
