// Package point names moments of a run by its system calls. It is plain data:
// package trace sees the calls, and package sweep chooses among them.
package point

import "time"

// Family is a plain name for the system calls that do one kind of thing.
type Family string

// The families.
const (
	Create    Family = "create"
	Write     Family = "write"
	Truncate  Family = "truncate"
	Fsync     Family = "fsync"
	Chmod     Family = "chmod"
	Rename    Family = "rename"
	Link      Family = "link"
	Unlink    Family = "unlink"
	Mkdir     Family = "mkdir"
	Fork      Family = "fork"
	Exec      Family = "exec"
	Exit      Family = "exit"
	Kill      Family = "kill"
	Setpgid   Family = "setpgid"
	Bind      Family = "bind"
	Listen    Family = "listen"
	Connect   Family = "connect"
	Tcset     Family = "tcset"
	Sigaction Family = "sigaction"
	Sigmask   Family = "sigmask"
	Wait      Family = "wait"

	// Open is an open for writing that changes nothing by itself, so no point
	// names it. The file may still be written through a mapping.
	Open Family = "open"
)

// Families lists those that a point can name.
var Families = []Family{Create, Write, Truncate, Fsync, Chmod, Rename, Link, Unlink, Mkdir, Fork, Exec, Exit, Kill, Setpgid,
	Bind, Listen, Connect, Tcset, Sigaction, Sigmask, Wait}

// Call is one system call with a visible effect.
type Call struct {
	// Process is the name of the program that the process last ran exec on.
	Process string
	Thread  int
	Family  Family
	// Paths are what it acts on: absolute paths, or a word such as "stdout" or an address.
	Paths []string
	// Syscall is the kernel's name for a wait.
	Syscall string
	// At counts from the start of the recording.
	At time.Duration
	// Returned is false for a call that was still under way at the end.
	Returned, Failed bool
	// Replaces says that the file which it creates was already there.
	Replaces bool
}

// Succeeded reports whether the call has returned with no error.
func (c *Call) Succeeded() bool { return c.Returned && !c.Failed }

// Recording is the calls of one run, in the order in which they began.
type Recording struct {
	Calls []Call
	// Length is the time that it covers.
	Length time.Duration
	// Reach lists in words what the run did outside its own folders and processes.
	Reach []string
	// AtRisk lists the files outside that were there, and that it rewrote, replaced, moved or removed.
	AtRisk []string
}
