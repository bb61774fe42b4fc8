// Package signals names and numbers signals.
package signals

import (
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Parse reads TERM, SIGTERM, term, 15 or RTMIN+1. It never gives the null signal.
func Parse(text string) (syscall.Signal, bool) {
	if n, err := strconv.ParseUint(text, 10, 8); err == nil {
		sig := syscall.Signal(n)
		return sig, realTime(sig) || unix.SignalName(sig) != ""
	}
	name := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	for prefix, base := range map[string]syscall.Signal{"RTMIN": rtMin, "RTMAX": Max} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			offset, err := strconv.ParseInt(rest, 10, 8)
			sig := base + syscall.Signal(offset)
			return sig, (rest == "" || err == nil && strings.ContainsAny(rest[:1], "+-")) && realTime(sig)
		}
	}
	sig := unix.SignalNum("SIG" + name)
	return sig, sig != 0
}

// Name gives the name without SIG, in a form that Parse reads.
func Name(sig syscall.Signal) string {
	switch name := unix.SignalName(sig); {
	case name != "":
		return strings.TrimPrefix(name, "SIG")
	case sig == rtMin:
		return "RTMIN"
	case realTime(sig):
		return "RTMIN+" + strconv.Itoa(int(sig-rtMin))
	}
	return strconv.Itoa(int(sig))
}

// Names lists the signals that are not real-time ones.
func Names() []string {
	var names []string
	for sig := syscall.Signal(1); sig < 32; sig++ {
		names = append(names, Name(sig))
	}
	return names
}

func realTime(sig syscall.Signal) bool { return sig >= rtMin && sig <= Max }

// Crash reports whether death by sig means that the program crashed.
func Crash(sig syscall.Signal) bool {
	return slices.Contains([]syscall.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGABRT, unix.SIGTRAP, unix.SIGSYS}, sig)
}

// Fatal reports whether the default action of sig ends a process.
func Fatal(sig syscall.Signal) bool {
	return !slices.Contains([]syscall.Signal{
		unix.SIGCHLD, unix.SIGCONT, unix.SIGURG, unix.SIGWINCH,
		unix.SIGSTOP, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU,
	}, sig)
}

// Set is a set of signals, laid out as the kernel's masks are.
type Set uint64

// Has reports whether sig is in the set.
func (s Set) Has(sig syscall.Signal) bool { return sig > 0 && s>>(sig-1)&1 == 1 }

// With returns the set with sig added.
func (s Set) With(sig syscall.Signal) Set { return s | 1<<(sig-1) }

// List returns the signals in order of number.
func (s Set) List() []syscall.Signal {
	var list []syscall.Signal
	for sig := syscall.Signal(1); sig <= Max; sig++ {
		if s.Has(sig) {
			list = append(list, sig)
		}
	}
	return list
}
