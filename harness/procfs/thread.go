package procfs

import (
	"bytes"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// Thread is one thread and how much it has run.
type Thread struct {
	Process // PID is the thread's id
	CPU     time.Duration
	owner   int
}

// Awake reports whether the thread runs, or would if it had a CPU.
func (t Thread) Awake() bool {
	return t.State == 'R' || t.State == 'D' || t.State == 't' && betweenCalls(t.PID)
}

func (t Thread) read(name string) []byte { return read(taskPath(t.owner, t.PID, name)) }

// MainThread lists that thread alone, or nothing if it has ended.
func (p Process) MainThread() []Thread { return Process{PID: p.PID, ThreadCount: 1}.Threads() }

// Threads lists the living threads.
func (p Process) Threads() []Thread {
	var list []Thread
	for _, tid := range p.threadIDs() {
		if stat, ok := parseStat(read(taskPath(p.PID, tid, "stat"))); ok && stat.State != 'Z' {
			digits, _, _ := bytes.Cut(read(taskPath(p.PID, tid, "schedstat")), []byte(" "))
			cpu, _ := strconv.ParseInt(string(digits), 10, 64)
			list = append(list, Thread{stat, time.Duration(cpu), p.PID})
		}
	}
	return list
}

// ThreadsOf lists the threads of every process.
func ThreadsOf(tree []Process) []Thread {
	var list []Thread
	for _, p := range tree {
		list = append(list, p.Threads()...)
	}
	return list
}

// Call is the system call that a thread is blocked in.
type Call struct {
	Name string // empty if the thread runs or cannot be read
	Kind string // as in `wait: {blocked: KIND}`; may be empty
	Arg  uint64 // the first argument
	Args [6]uint64

	number int
}

// Call needs no privilege, unless the process has changed its user.
func (t Thread) Call() Call {
	number, args, ok := parseSyscall(t.read("syscall"))
	if !ok || foreign(t.owner) {
		return Call{}
	}
	name, kind := syscallName(number)
	if name == "restart_syscall" { // This is a timed wait that was resumed after a stop.
		switch where := t.read("wchan"); {
		case bytes.Contains(where, []byte("nanosleep")):
			name, kind = "nanosleep", "sleep"
		case bytes.Contains(where, []byte("futex")):
			name, kind = "futex", "lock"
		case bytes.Contains(where, []byte("poll")):
			name, kind = "poll", "poll"
		}
	}
	return Call{name, kind, args[0], args, number}
}

func parseSyscall(text []byte) (number int, args [6]uint64, ok bool) {
	fields := bytes.Fields(text)
	if len(fields) <= len(args) {
		return 0, args, false
	}
	number, err := strconv.Atoi(string(fields[0]))
	for i := range args {
		args[i], _ = strconv.ParseUint(string(fields[i+1]), 0, 64)
	}
	return number, args, err == nil && number >= 0
}

// MayAwait reports whether the main thread is in sigwait, or on its way out of
// it with the signal blocked again.
func (p Process) MayAwait(sig syscall.Signal) bool {
	const looks = 3
	for range looks {
		for _, t := range p.MainThread() {
			call := t.Call()
			if call.Name == "sigwait" || t.Masks().Blocked.Has(sig) {
				return true
			}
			if call.Name != "" {
				return false
			}
		}
	}
	return false
}

// PollsForever reports whether the thread's epoll_wait has the timeout -1.
func (t Thread) PollsForever() bool { return int32(t.Call().Args[3]) == -1 }

// blockedIn reports whether the thread waits in that kind of call.
func (t Thread) blockedIn(kind string) bool {
	switch call := t.Call(); {
	case call.Kind == kind:
		return true
	case kind == "sleep": // Some runtimes sleep in a select on nothing.
		return call.Name == "select" && call.Arg == 0
	case kind == "child" && call.Name == "sigsuspend": // This is how a shell's `wait` waits.
		return len(Children(t.owner)) > 0
	}
	return false
}

// Blocked reports whether a tree at rest waits as `wait: {blocked: kind}` asks.
func Blocked(tree []Process, kind string) bool {
	threads := slices.DeleteFunc(ThreadsOf(tree), func(t Thread) bool { return t.State != 'S' })
	switch kind {
	case "any":
		return len(threads) > 0
	case "lock":
		return len(threads) > 0 && !slices.ContainsFunc(threads, func(t Thread) bool { return !t.blockedIn(kind) })
	}
	return slices.ContainsFunc(threads, func(t Thread) bool { return t.blockedIn(kind) })
}

// ReadsTerminal reports whether a thread is blocked reading a terminal.
func ReadsTerminal(tree []Process) bool {
	return slices.ContainsFunc(ThreadsOf(tree), func(t Thread) bool {
		call := t.Call()
		return call.Kind == "read" && descriptor(t.owner, int(call.Arg)).IsTerminal()
	})
}
