package harness

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"sigtest/harness/audit"
	"sigtest/harness/proc"
	"sigtest/harness/procfs"
	"sigtest/harness/spec"
	"sigtest/harness/traffic"
)

// So much output, with no rest for linger, shows a program at work and not starting.
const (
	floodBytes = 1 << 20
	floodLines = 5000
)

// surveyor watches a program start.
type surveyor struct {
	*trial
	Survey
	seen   audit.Sighting
	rest   procfs.Rest
	prober *traffic.Prober
	// shapes are the programs seen so far, each with its handlers.
	shapes map[string]bool
	// since is when the program started, or opened its port.
	since time.Time

	// What the last look showed. changed stays set.
	resting, handles, changed bool
	lastRest                  mark // or its start
}

// mark is a moment, and how much output had come by then.
type mark struct {
	at    time.Time
	bytes int64
	lines int
}

// look takes in the state of the tree.
func (s *surveyor) look() {
	var tree []procfs.Process
	tree, s.resting = s.rest.Observe()
	if s.resting { // unless it only waits for us to read its output
		before := s.written()
		s.drain()
		s.resting = s.written() == before
	}
	s.handles = false
	for _, p := range tree {
		s.handles = s.handles || !p.Default(s.Audit.Signal)
		// One that runs may be half way through its own start.
		if shape := fmt.Sprint(p.Name, p.Caught, p.Ignored); !s.shapes[shape] && !p.Dead() && p.State != 'R' {
			s.shapes[shape], s.changed = true, true
		}
	}
	if s.resting {
		s.lastRest = mark{time.Now(), s.written(), s.log.lines}
		s.seen.Dozes = procfs.Blocked(tree, "sleep") && !s.handles
	}
	if before := s.seen.Address; s.findPort(tree) && s.seen.Address != before {
		s.since, s.seen.Settles, s.changed = time.Now(), 0, true
	}
}

func (s *surveyor) atRest() bool { return s.resting }

// isUp reports whether a later look could find nothing more: it has taken over
// its terminal, or is a service with a port and a handler.
func (s *surveyor) isUp() bool {
	return s.c.TTY && s.terminalChanges() != nil || s.seen.Address.IsValid() && s.handles && s.Audit.As != audit.CLI
}

func (s *surveyor) written() int64 { return cmp.Or(s.target.stdout, s.target.console).bytes }

func (s *surveyor) floods() bool {
	m := s.lastRest
	return !s.seen.Listens && time.Since(m.at) > linger && (s.written()-m.bytes > floodBytes || s.log.lines-m.lines > floodLines)
}

// findPort picks the port that the cases will wait for: the URL's, else $PORT,
// else the lowest that is the same at every start.
func (s *surveyor) findPort(tree []procfs.Process) (found bool) {
	all, _ := procfs.Listeners()
	own := procfs.Held(all, tree...)
	s.seen.Listens = s.seen.Listens || len(own) > 0
	wanted, only := s.runtime.Port, false
	if u := s.url(cmp.Or(s.Audit.HTTP, s.Audit.Slow)); u.IsAbs() {
		wanted, only = portOf(u), true
	}
	own = slices.DeleteFunc(own, func(l procfs.Socket) bool {
		port := int(l.Local.Port())
		return port != wanted && (only || s.isRandom(port))
	})
	if len(own) == 0 {
		return false
	}
	rank := func(l procfs.Socket) int {
		if int(l.Local.Port()) == wanted {
			return 0
		}
		return int(l.Local.Port())
	}
	best := slices.MinFunc(own, func(a, b procfs.Socket) int { return cmp.Compare(rank(a), rank(b)) })
	s.seen.Address, s.seen.OwnPort = best.Local, int(best.Local.Port()) == s.runtime.Port
	return true
}

// isRandom reports whether the kernel seems to have chosen the port.
func (s *surveyor) isRandom(port int) bool {
	low, high := proc.EphemeralPorts()
	return low <= port && port <= high && !strings.Contains(strings.Join(s.Audit.Command, " "), strconv.Itoa(port))
}

func (s *surveyor) url(given string) *url.URL {
	port := strconv.Itoa(s.runtime.Port)
	if u, err := url.Parse(strings.NewReplacer("$PORT", port, "${PORT}", port).Replace(given)); err == nil {
		return u
	}
	return &url.URL{}
}

func portOf(u *url.URL) int {
	port, _ := strconv.Atoi(spec.PortOf(u))
	return port
}

// answers reports whether the port is open and --http, if given, answers well.
func (s *surveyor) answers() bool {
	if !s.seen.Address.IsValid() || s.Audit.HTTP == "" {
		return s.seen.Address.IsValid()
	}
	if s.prober == nil || s.Audit.Seen.Address != s.seen.Address {
		if s.prober != nil {
			s.prober.Close()
		}
		s.Audit.Seen = s.seen
		u := s.url(s.Audit.URL(s.Audit.HTTP))
		s.prober = traffic.NewProber(newCall(spec.URL{URL: u, Port: spec.Port{Number: portOf(u)}, Local: true}))
	}
	good := s.prober.Good()
	if status := s.prober.Status; status >= 300 && status < 500 {
		s.abort(0, fmt.Sprintf("%s answers %d", s.Audit.HTTP, status), "Give --http a URL that answers with 2xx.")
	}
	return good
}
