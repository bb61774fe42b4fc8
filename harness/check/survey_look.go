package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"sigtest/harness/procfs"
	"sigtest/harness/steps"
	"sigtest/harness/timing"
	"sigtest/harness/traffic"
	"sigtest/harness/trial"
)

// So much output, with no rest for timing.Linger, shows a program at work and not starting.
const (
	floodBytes = 1 << 20
	floodLines = 5000
)

// surveyor watches a program start. Its times count from that start.
type surveyor struct {
	*trial.Trial
	check  *Check
	notice func(string)

	seen    observations
	rest    procfs.Rest
	printed func() bool // reports whether the text of --ready has come
	prober  *traffic.Prober
	// hopeless is set once something has been seen that no waiting will change.
	hopeless error
	// earlier are the listeners from before the start, and blind says why one of the program's may have been missed.
	earlier []procfs.Socket
	blind   error
	// shapes are the programs seen so far, each with its handlers.
	shapes     map[string]bool
	portOpened time.Duration

	// What the last look showed. changed stays set.
	resting, handles, changed bool
	lastRest                  outputAt
}

// outputAt is how much output had come by a moment.
type outputAt struct {
	at    time.Duration
	bytes int64
	lines int
}

// look takes in the state of the tree.
func (s *surveyor) look() {
	var tree []procfs.Process
	tree, s.resting = s.rest.Observe()
	if s.resting { // It may only be waiting for us to read its output.
		before := s.Target.Written()
		s.Drain()
		s.resting = s.Target.Written() == before
	}
	s.handles = false
	for _, p := range tree {
		s.handles = s.handles || !p.Default(s.check.Signal)
		// One that runs may be half way through its own start.
		if shape := fmt.Sprint(p.Name, p.Caught, p.Ignored); !s.shapes[shape] && !p.Dead() && p.State != 'R' {
			s.shapes[shape], s.changed = true, true
		}
	}
	if s.resting {
		s.lastRest = outputAt{s.Target.Age(), s.Target.Written(), s.LineCount()}
		s.seen.sleeps = procfs.Blocked(tree, "sleep") && !s.handles
	}
	before := s.seen.address
	s.findPort(tree)
	if s.seen.address != before {
		s.portOpened, s.seen.settles, s.changed = s.Target.Age(), 0, true
		s.dropProber()
	}
}

// isUp reports whether a later look could find nothing more: it has taken over
// its terminal, or is a service with a port and a handler.
func (s *surveyor) isUp() bool {
	return s.Case.TTY && s.Target.TerminalChanges() != nil || s.seen.address.IsValid() && s.handles && s.check.As != CLI
}

func (s *surveyor) floods() bool {
	then := s.lastRest
	return !s.seen.listens && s.Target.Age()-then.at > timing.Linger &&
		(s.Target.Written()-then.bytes > floodBytes || s.LineCount()-then.lines > floodLines)
}

// findPort picks the port that the cases will wait for: the URL's, else $PORT,
// else the lowest that is the same at every start.
func (s *surveyor) findPort(tree []procfs.Process) {
	wanted, only := s.Runtime.Port, false
	if given := cmp.Or(s.check.HTTP, s.check.Slow); given != "" && !strings.HasPrefix(given, "/") {
		wanted, only = s.check.url(given).Port.Number(s.Runtime), true
	}
	own := s.listeners(tree, wanted)
	s.seen.listens = s.seen.listens || len(own) > 0
	own = slices.DeleteFunc(own, func(l procfs.Socket) bool {
		port := int(l.Local.Port())
		return port != wanted && (only || s.isRandom(port))
	})
	if len(own) == 0 {
		return
	}
	rank := func(l procfs.Socket) int {
		if int(l.Local.Port()) == wanted {
			return 0
		}
		return int(l.Local.Port())
	}
	best := slices.MinFunc(own, func(a, b procfs.Socket) int { return cmp.Compare(rank(a), rank(b)) })
	s.seen.address, s.seen.ownPort = best.Local, int(best.Local.Port()) == s.Runtime.Port
}

// listeners lists the program's. Where its descriptors are hidden, one on the
// wanted port is its own all the same, since that port was free at the start.
func (s *surveyor) listeners(tree []procfs.Process, wanted int) []procfs.Socket {
	all, err := procfs.Listeners()
	own, opaque := procfs.Held(all, tree...), procfs.Inspectable(tree)
	s.blind = nil
	switch {
	case err != nil && (opaque != nil || procfs.HasSocket(tree)):
		s.blind = err
	case len(own) == 0 && opaque != nil:
		fresh := slices.DeleteFunc(all, func(l procfs.Socket) bool { return slices.Contains(s.earlier, l) })
		if len(fresh) > 0 {
			s.blind = opaque
		}
		own = slices.DeleteFunc(fresh, func(l procfs.Socket) bool { return int(l.Local.Port()) != wanted })
	}
	if len(own) > 0 {
		s.blind = nil
	}
	if hidden := procfs.Visible(tree); hidden != nil {
		s.hopeless = trial.NoVerdict(0, hidden.Error(), "")
	} else if err != nil && s.check.wantsPort() {
		s.hopeless = trial.NoVerdict(0, err.Error(), "")
	}
	return own
}

// isRandom reports whether the kernel seems to have chosen the port.
func (s *surveyor) isRandom(port int) bool {
	low, high := procfs.EphemeralPorts()
	return low <= port && port <= high && !strings.Contains(strings.Join(s.check.Command, " "), strconv.Itoa(port))
}

// answers reports whether the port is open and --http, if given, answers well.
func (s *surveyor) answers() bool {
	if !s.seen.address.IsValid() || s.check.HTTP == "" {
		return s.seen.address.IsValid()
	}
	if s.prober == nil {
		soFar := Check{seen: s.seen}
		call, _ := steps.NewCall(soFar.url(s.check.HTTP), s.Runtime) // Only $TMP could spoil it, and a flag has none.
		s.prober = traffic.NewProber(call)
	}
	good := s.prober.Good()
	if status := s.prober.Status; status >= 300 && status < 500 {
		s.hopeless = trial.NoVerdict(0, fmt.Sprintf("%s answers %d", s.check.HTTP, status), "Give --http a URL that answers with 2xx.")
	}
	return good
}

func (s *surveyor) dropProber() {
	if s.prober != nil {
		s.prober.Close()
		s.prober = nil
	}
}
