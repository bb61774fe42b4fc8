package diagnose

import (
	"slices"
	"strings"
)

// javaThread is one thread of a HotSpot dump.
type javaThread struct {
	stack
	name, state string
	daemon      bool
	order       int    // grows as threads start
	wants       string // the address of a lock
	holds       []string
	waitsOn     []string // monitors that it has released in wait
	parked      bool     // what it wants is a java.util.concurrent lock
}

func (t *javaThread) has(text string) bool {
	return slices.ContainsFunc(t.lines, func(line string) bool { return strings.Contains(line, text) })
}

// exiting reports whether it holds or wants the lock that System.exit takes.
func (t *javaThread) exiting() bool { return t.has("(a java.lang.Class for java.lang.Shutdown)") }

func (t *javaThread) handlesSignal() bool {
	return strings.HasPrefix(t.name, `"SIG`) && strings.HasSuffix(t.name, ` handler"`)
}

// joins leaves out a wait for a virtual thread, which no dump shows and so may be at work.
func (t *javaThread) joins() bool {
	return t.state == "WAITING" && !t.has("at java.lang.VirtualThread.join") && (t.has("at java.lang.Thread.join(") || t.has("(a java.lang.Thread)"))
}

func (t *javaThread) waitsForProcess() bool { return t.has("Process") && t.has(".waitFor(") }

// servesVirtualThreads reports whether it is there only once a virtual thread has been made.
func (t *javaThread) servesVirtualThreads() bool {
	return strings.HasPrefix(t.name, `"VirtualThread-`) || t.has("jdk.internal.vm.Continuation.run")
}

// own reports whether it runs any of the program's code.
func (t *javaThread) own() bool {
	return slices.ContainsFunc(t.lines, func(line string) bool {
		return strings.HasPrefix(line, "at ") && !hasPrefix(line, "at java.", "at javax.", "at jdk.", "at sun.", "at com.sun.")
	})
}

func parseJava(dump string) (list []*javaThread) {
	dump, summary, _ := strings.Cut(dump, "\nFound one Java-level deadlock")
	var t *javaThread
	for line := range strings.Lines(dump) {
		text := strings.TrimSpace(line)
		address := between(text, "<", ">")
		switch {
		case strings.HasPrefix(line, `"`) && strings.LastIndexByte(line, '"') > 0:
			end := strings.LastIndexByte(line, '"')
			t = &javaThread{name: line[:end+1], daemon: strings.Contains(line[end:], " daemon ")}
			list = append(list, t)
		case t == nil:
		case strings.HasPrefix(text, "java.lang.Thread.State: "):
			t.state = between(text+" ", ": ", " ")
			t.title = t.name + " " + t.state
		case strings.HasPrefix(text, "at "), strings.HasPrefix(text, "- "):
			t.lines = append(t.lines, text)
			switch {
			case strings.HasPrefix(text, "- waiting to "):
				t.wants = address
			case strings.HasPrefix(text, "- parking to ") && t.state == "WAITING" && strings.Contains(text, ".locks.Reentrant"):
				t.wants, t.parked = address, true
			case strings.HasPrefix(text, "- waiting on "):
				t.waitsOn = append(t.waitsOn, address)
			case strings.HasPrefix(text, "- locked ") && address != t.wants && !slices.Contains(t.waitsOn, address):
				t.holds = append(t.holds, address)
			}
		}
	}
	list = slices.DeleteFunc(list, func(t *javaThread) bool { return t.state == "" })
	numberByStart(list)
	for _, t := range list {
		if t.parked {
			if owner := ownerOf(t, list, summary); owner != nil {
				owner.holds = append(owner.holds, t.wants)
			}
		}
	}
	return list
}

// numberByStart goes by the place in the dump, since the kernel's ids wrap around. Old JVMs list
// the newest thread first and later ones last, which shows in two threads that every JVM starts in one order.
func numberByStart(list []*javaThread) {
	place := func(name string) int {
		return slices.IndexFunc(list, func(t *javaThread) bool { return t.name == name })
	}
	direction := -1
	if place(`"Reference Handler"`) < place(`"Signal Dispatcher"`) {
		direction = 1
	}
	for i, t := range list {
		t.order = direction * i
	}
}

// ownerOf finds who holds the java.util.concurrent lock that t wants, which no
// stack shows. The JVM's detector may say; else it is the thread in System.exit
// if no other can be.
func ownerOf(t *javaThread, list []*javaThread, summary string) *javaThread {
	_, entry, _ := strings.Cut(summary, "\n"+t.name+":\n  waiting for ownable synchronizer ")
	name := between(entry, "which is held by ", "\n")
	named := slices.DeleteFunc(slices.Clone(list), func(h *javaThread) bool { return h.name != name || h == t })
	if len(named) == 1 { // Threads may share a name.
		return named[0]
	}
	others := slices.DeleteFunc(slices.Clone(list), func(h *javaThread) bool { return h.wants == t.wants || !h.own() || h.handlesSignal() })
	if len(others) == 1 && others[0].exiting() && !slices.ContainsFunc(list, (*javaThread).servesVirtualThreads) {
		return others[0]
	}
	return nil
}
