package harness

import (
	"slices"
	"syscall"
	"time"

	"sigtest/harness/diagnose"
	"sigtest/harness/proc"
	"sigtest/harness/procfs"
	"sigtest/harness/result"
	"sigtest/harness/signals"
	"sigtest/harness/spec"
)

// target is one run of the program under test. A restart makes another.
type target struct {
	*proc.Job
	started  time.Time
	terminal *proc.Terminal // nil on pipes, and after a hangup
	stdin    proc.FD        // on pipes
	console  *stream        // the terminal, or the pipe of stderr and most often stdout
	stdout   *stream        // only where it has a pipe of its own

	shownReady bool
	stale      []string // the awaited files that were there before it started
	unfinished []byte   // the line that has been typed in part
	hungUp     bool
	beforeStop []string // the terminal's changes when it was last told to stop
	caused     signals.Set
	last       string            // the last stimulus
	delivery   diagnose.Delivery // the last signal
	linesThen  int               // how many lines had come by then

	// What the timeline already shows.
	toldStopped, toldEnded bool
}

// start runs the target, with a pipe for its stdout alone if asked.
func (t *trial) start(ownStdout bool) bool {
	g := &target{stdin: proc.None}
	t.target = g
	command := proc.Launch{Env: t.env, Terminal: t.c.TTY, PID1: t.c.PID1, Ignore: t.c.Ignore}
	var theirs [3]proc.FD
	for i := range theirs {
		theirs[i] = proc.None
		defer theirs[i].Close()
	}
	var err error
	if t.c.TTY {
		if g.terminal, err = proc.OpenTerminal(); err == nil {
			command.Stdio = [3]proc.FD{g.terminal.Slave, g.terminal.Slave, g.terminal.Slave}
			g.console = t.listen(g.terminal.Master, &t.log, t.expect, &t.waits)
			g.console.terminal = true
		}
	} else if theirs[0], g.stdin, err = proc.Pipe(); err == nil {
		g.stdin.NonBlocking()
		g.console, theirs[2], err = t.listenOnPipe(&t.log, t.expect, &t.waits)
		command.Stdio = [3]proc.FD{theirs[0], theirs[2], theirs[2]}
	}
	if ownStdout && err == nil {
		g.stdout, theirs[1], err = t.listenOnPipe(&t.log, t.expect, &t.waits)
		command.Stdio[1] = theirs[1]
	}
	if err != nil {
		return t.abort(t.c.Line, "cannot set up the target's input and output: "+err.Error(), "a lower --jobs needs fewer descriptors and terminals")
	}
	for _, s := range t.c.Steps {
		if wait, ok := s.Action.(spec.WaitFile); ok && exists(t.path(wait.Path.Value)) {
			g.stale = append(g.stale, wait.Path.Value)
		}
	}
	t.event(result.EventStart, t.c.Run.Shown)
	if g.Job = t.launch(&t.targets, t.c.Run, &command); g.Job == nil {
		return false
	}
	g.started, t.runtime.PID, t.result.Exit = time.Now(), g.PID, nil
	return true
}

// observe puts what the supervisor has reported on the timeline.
func (t *trial) observe() {
	g := t.target
	if g == nil || g.Job == nil || g.toldEnded {
		return
	}
	switch {
	case g.Ended:
		t.drain() // its last words come before its end
		g.toldEnded, t.result.Exit = true, exitOf(g.Status)
		t.event(result.EventExit, t.result.Exit.String())
	case g.Stopped && !g.toldStopped:
		t.event(result.EventState, "stopped")
	case !g.Stopped && g.toldStopped:
		t.event(result.EventState, "running")
	}
	g.toldStopped = g.Stopped
}

func exitOf(status syscall.WaitStatus) *result.Exit {
	if status.Signaled() {
		return &result.Exit{Signal: signals.Name(status.Signal())}
	}
	return &result.Exit{Code: status.ExitStatus()}
}

// crashed takes in a wrapper's report of a crash, as 128 plus the signal.
func crashed(status syscall.WaitStatus) bool {
	return signals.Crash(status.Signal()) || signals.Crash(syscall.Signal(status.ExitStatus()-128))
}

// tree lists the target's living processes.
func (t *trial) tree() []procfs.Process {
	return slices.DeleteFunc(procfs.Tree(t.targets.PID), procfs.Process.Dead)
}

// endTarget kills what is left of the target and closes its streams.
func (t *trial) endTarget() {
	if t.traffic != nil {
		t.traffic.Close()
	}
	t.endRun()
}

func (t *trial) endRun() {
	g := t.target
	if g == nil {
		return
	}
	t.target = nil // its end is now our doing
	if err := t.clear(&t.targets); err != nil {
		t.abort(t.lastLine, err.Error(), "")
	}
	t.closeStreams(func(s *stream) bool { return s == g.console || s == g.stdout })
	g.stdin.Close()
	if g.terminal != nil {
		g.terminal.Close()
	}
}

// terminalChanges lists how the terminal differs from its state at the start.
func (t *trial) terminalChanges() []string {
	return append(t.target.terminal.Changes(), t.screenChanges()...)
}

func (t *trial) screenChanges() (changes []string) {
	g := t.target
	if g.console.cleaner.Screen.CursorHidden {
		changes = append(changes, "the cursor is hidden")
	}
	if g.console.cleaner.Screen.Alternate {
		changes = append(changes, "the alternate screen is on")
	}
	return changes
}
