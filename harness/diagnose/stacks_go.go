package diagnose

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// goroutine is one of the program's own, without the runtime's frames.
type goroutine struct {
	stack
	id, state string
	mutex     string // the address of the lock that it waits for
	caller    string // the innermost function outside package sync
	own       bool   // it has a frame that is not the standard library's
}

func parseGo(dump string) (list []goroutine) {
	for block := range strings.SplitSeq(dump, "\n\n") {
		_, block, found := strings.Cut("\n"+block, "\ngoroutine ")
		if !found {
			continue
		}
		lines := strings.Split(block, "\n")
		var g goroutine
		g.id, _, _ = strings.Cut(lines[0], " ")
		g.state, _, _ = strings.Cut(between(lines[0], "[", "]"), ",")
		g.title = fmt.Sprintf("goroutine %s [%s]", g.id, g.state)
		for i := 1; i+1 < len(lines) && strings.HasPrefix(lines[i+1], "\t"); i += 2 {
			g.addFrame(lines[i], lines[i+1])
		}
		if g.caller != "" && !strings.HasPrefix(g.caller, "os/signal.") {
			list = append(list, g)
		}
	}
	return list
}

func (g *goroutine) addFrame(call, place string) {
	open := strings.LastIndexByte(call, '(')
	if open < 0 || strings.HasPrefix(call, "created by ") {
		return
	}
	function := call[:open]
	if strings.HasSuffix(function, "Mutex).lockSlow") {
		g.mutex = strings.TrimRight(call[open+1:], "?)")
	}
	if hasPrefix(function, "runtime.", "runtime/", "internal/", "unique.", "sync.runtime_") {
		return
	}
	file, _, _ := strings.Cut(strings.TrimSpace(place), " +0x")
	file, _, _ = strings.Cut(file, " fp=")
	g.lines = append(g.lines, function+"  "+path.Base(file))
	if g.caller == "" && !strings.HasPrefix(function, "sync.") {
		g.caller = function
	}
	g.own = g.own || !hasPrefix(function, "sync.", "net.", "net/", "os.", "os/", "io.", "bufio.", "context.", "crypto/", "database/", "syscall.", "time.")
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func (g goroutine) in(functions ...string) bool {
	return slices.ContainsFunc(g.lines, func(line string) bool { return hasPrefix(line, functions...) })
}

func (g goroutine) locking() bool { return g.in("sync.(*Mutex).Lock", "sync.(*RWMutex).") }

// stuck reports whether only another goroutine can wake it.
func (g goroutine) stuck() bool {
	return strings.HasPrefix(g.state, "sync.") || g.state == "semacquire" || g.state == "chan send" ||
		g.state == "select (no cases)" || strings.HasSuffix(g.state, "(nil chan)")
}

// receiving reports whether it waits for another goroutine, a timer or a
// signal. A dump does not say which.
func (g goroutine) receiving() bool { return g.state == "chan receive" || g.state == "select" }

// bystander reports whether it idles where it holds none of the program's locks.
func (g goroutine) bystander() bool {
	return g.state == "IO wait" && g.in("net.(*netFD).accept") || !g.own && (g.state == "IO wait" || g.receiving())
}

func judgeGo(list []goroutine, timers bool) stacks {
	var s stacks
	var stuck, others []stack
	var waits []string
	for _, g := range list {
		s.sleeping = s.sleeping || g.id == "1" && g.state == "sleep"
		s.waitsForChild = s.waitsForChild || g.in("os.(*Process).Wait")
		if !g.stuck() {
			others = append(others, g.stack)
			continue
		}
		stuck = append(stuck, g.stack)
		if g.state != "select (no cases)" && len(waits) < 3 {
			waits = append(waits, fmt.Sprintf("goroutine %s (%s) waits in %s", g.id, g.caller, g.state))
		}
	}
	if slices.ContainsFunc(list, func(g goroutine) bool { return g.in("net/http.(*Server).Shutdown") }) {
		s.sleeping = false
	}
	s.text = showStacks(slices.Concat(stuck, others))
	if len(waits) > 0 && deadlocked(list, timers) {
		s.deadlock = strings.Join(waits, " and ") + ", and no goroutine is at work to end that"
		s.fix = "Take locks in one order and only once, and hold none while waiting for another goroutine to stop."
	}
	return s
}

// deadlocked rules out every goroutine that could end the waits, since a dump
// does not say who holds a lock.
func deadlocked(list []goroutine, timers bool) bool {
	var locking, receiving, bystanders, mainStuck bool
	mutexes := map[string]bool{}
	for _, g := range list {
		switch {
		case g.stuck():
			locking, mainStuck = locking || g.locking(), mainStuck || g.id == "1"
			if g.mutex != "" {
				mutexes[g.mutex] = true
			}
		case g.bystander():
			bystanders = true
		case g.receiving():
			receiving = true
		default:
			return false
		}
	}
	if !locking { // They may be waiting for a request, a signal or a timer.
		return !bystanders && !receiving && !timers
	}
	// A holder could be receiving from a timer, but hardly with a queue at two locks.
	return !receiving || !timers || mainStuck && len(mutexes) > 1
}
