package check

import (
	"slices"
	"syscall"

	"app/sigtest/harness/match"
	"app/sigtest/harness/record"
	"app/sigtest/harness/spec"
	"app/sigtest/harness/steps"
	"app/sigtest/harness/timing"
)

// anyButCrash is written in a form that a spec can hold.
var anyButCrash = []spec.Exit{spec.Status(0), {Class: spec.Failure}}

// stackFrames match a line of a trace from Go, from the JVM or Node, from Ruby and from Python.
var stackFrames = []string{
	`^goroutine \d+ .*\[`,
	`^\s+at .*(\S\([^()]*\.[a-z]+:\d+\)|[a-z\]]:\d+:\d+\)?)$`,
	`^\s+from .*:\d+:in |:\d+:in .*: .* \([A-Z][\w:]*\)$`,
	// CPython warns with a lone frame, such as __del__, of a signal that comes as it exits.
	`^[\s|]+File ".*", line \d+, in [^_]`,
}

// stackTraces adds Rust's.
func stackTraces() []spec.Matcher {
	list := []spec.Matcher{matcher(match.Text, "panicked at")}
	for _, frame := range stackFrames {
		list = append(list, matcher(match.Regex, frame))
	}
	return list
}

// unusualTraces leaves out those that the program prints with no signal.
func (k *Check) unusualTraces() []spec.Matcher {
	return slices.DeleteFunc(stackTraces(), func(m spec.Matcher) bool {
		return slices.ContainsFunc(k.seen.lines, func(line record.Line) bool { return m.Pattern(spec.Runtime{}).Match([]byte(line.Text)) })
	})
}

// askToStop adds the stop signal. A stack trace is the usual answer to INT and QUIT, and a fault after any other.
func (k *Check) askToStop(c *spec.Case) {
	add(c, k.stop())
	if traces := k.unusualTraces(); k.Signal != syscall.SIGINT && k.Signal != syscall.SIGQUIT && len(traces) > 0 {
		c.Expect.Never = traces
	}
}

// endSomehow ends a case that has had its answer, by what ended the first run. KILL would leave an editor's swap file.
func (k *Check) endSomehow(c *spec.Case) {
	if k.seen.endedBy == nil {
		c.Expect.Hang.Duration, c.Expect.Exit = timing.StillAlive, nil
		return
	}
	add(c, k.seen.endedBy)
	c.Expect.Exit = anyButCrash
	c.Expect.Allow = spec.Allowances{spec.AllowLeaks, spec.AllowDirtyTerminal, spec.AllowIgnoredSignal}
}

func suspend(k *Check, c *spec.Case) {
	add(c, steps.Key(spec.Ctrl('Z')), steps.WaitStopped)
	if k.seen.stopsChildOnly {
		c.Steps[len(c.Steps)-1].Timeout = timing.Suspend
	}
	c.Steps = append(c.Steps, spec.Step{Action: steps.WaitScreenRestored, Timeout: timing.Suspend})
	add(c, steps.Signal{Signal: syscall.SIGCONT, To: steps.ToGroup}, steps.WaitRunning)
	c.Steps = append(c.Steps, spec.Step{Action: steps.WaitResumed, Timeout: timing.Suspend})
	add(c, k.pause())
	k.endSomehow(c)
}

// pause lets the program deal with a signal, and fails if that ends it.
func (k *Check) pause() spec.Action {
	if k.seen.rests {
		return steps.WaitForRest
	}
	return steps.Alive{For: timing.RestSpread}
}

// harmless signals the group, as a terminal does, so that a wrapper does not shield its program.
func harmless(k *Check, c *spec.Case) {
	toGroup := func(sig syscall.Signal) steps.Signal { return steps.Signal{Signal: sig, To: steps.ToGroup} }
	add(c, toGroup(syscall.SIGCHLD), k.pause(), toGroup(syscall.SIGSTOP), steps.WaitStopped, toGroup(syscall.SIGCONT), steps.WaitRunning, k.pause())
	if !k.seen.stopsOnWinch {
		add(c, toGroup(syscall.SIGWINCH), k.pause())
	}
	k.endSomehow(c)
}

func zombies(k *Check, c *spec.Case) {
	c.PID1 = true
	if k.Ready != "" && k.seen.rests {
		add(c, steps.WaitForRest)
	}
	c.Steps = append(c.Steps, spec.Step{Action: steps.WaitReaped, Timeout: timing.Reaping})
	if k.seen.diesOfStop { // As PID 1 it would not.
		c.Expect.Hang.Duration = timing.StillAlive
		return
	}
	k.endSomehow(c)
}

func closedStdout(k *Check, c *spec.Case) {
	piped := Check{Options: k.Options, sources: k.sources, ready: k.ready, seen: *k.piped}
	c.TTY, c.Steps, c.Expect.Allow = false, piped.readySteps(), nil
	add(c, steps.CloseStdout)
	c.Expect.Never = append(piped.unusualTraces(), matcher(match.Text, "BrokenPipeError"))
}
