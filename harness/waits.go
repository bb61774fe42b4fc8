package harness

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"sigtest/harness/proc"
	"sigtest/harness/procfs"
	"sigtest/harness/result"
	"sigtest/harness/spec"
	"sigtest/harness/traffic"
)

// condition is what a wait waits for.
type condition struct {
	// met is asked after every event, and look at intervals. One is enough.
	met, look func() bool
	// ownLife is set where only the living target can meet it, and not what it leaves behind.
	ownLife bool
	// seen says what was there instead.
	seen func() string
}

// wait fails at the step's timeout, or as soon as nothing is left that could meet the condition.
func (t *trial) wait(s *spec.Step, c condition) bool {
	met := false
	check := func(test func() bool) bool {
		met = met || test != nil && test()
		return met
	}
	var look func() bool
	if c.look != nil {
		look = func() bool { return check(c.look) }
	}
	g, limit := t.target, t.limit(s)
	deadline := after(limit)
	t.poll(deadline, func() bool { return check(c.met) || g.Ended }, look)
	if !met && g.Ended && !c.ownLife {
		if grace := g.EndedAt.Add(t.scaled(leakGrace)); !t.c.Expect.AllowLeaks && grace.Before(deadline) {
			deadline = grace
		}
		t.poll(deadline, func() bool { return check(c.met) || !t.targets.Busy }, look)
		if t.catchUp(); !t.targets.Busy {
			t.finish(g.console)
			t.finish(g.stdout)
		}
		_ = check(c.met) || check(c.look)
	}
	switch {
	case met || t.aborted:
		return !t.aborted
	case g.Ended:
		return t.ended(s, "ended first")
	}
	t.event(result.EventDeadline, "timeout of "+limit.String())
	f := result.Finding{Kind: result.Step, Line: s.Line, Message: fmt.Sprintf("%s: timed out after %s", s.Shown, limit)}
	if c.seen != nil {
		f.Message += "; " + c.seen()
	}
	return t.fail(t.diagnose(f))
}

func (t *trial) waitOutput(s *spec.Step) bool {
	t.waited++
	g := t.target
	met := func() bool { return t.waits.Matched() >= t.waited }
	if t.waits.Peek(); !met() && g.hungUp && (g.stdout == nil || g.stdout.fd == proc.None) {
		return t.fail(result.Finding{Kind: result.Step, Line: s.Line, Message: s.Shown + ": no output can be read after hangup",
			Hint: "have the target write a file, and wait for that"})
	}
	return t.wait(s, condition{met: met, seen: func() string {
		if g.console.bytes > 0 || t.log.lines > 0 {
			return "no such output came"
		}
		if t.c.TTY {
			return "the target printed nothing"
		}
		return "the target printed nothing (on pipes, many programs buffer their output)"
	}})
}

func (t *trial) waitPort(s *spec.Step, a spec.WaitPort) bool {
	return t.wait(s, condition{look: func() bool {
		open, err := procfs.Listening(a.Port.Number)
		return open || err != nil && t.abort(s.Line, err.Error(), "")
	}, seen: t.listeningOn})
}

func (t *trial) listeningOn() string {
	all, _ := procfs.Listeners()
	var addresses []string
	for _, l := range procfs.Held(all, t.tree()...) {
		addresses = append(addresses, l.Local.String())
	}
	if addresses == nil {
		return "the target listens on no port"
	}
	return "the target listens on " + strings.Join(addresses, ", ")
}

func (t *trial) waitHTTP(s *spec.Step, a spec.WaitHTTP) bool {
	call := newCall(a.URL)
	call.Status = a.Status
	prober := traffic.NewProber(call)
	defer prober.Close()
	return t.wait(s, condition{look: prober.Good, seen: func() string {
		if prober.Last == traffic.Refused {
			return "the last request was refused, and " + t.listeningOn()
		}
		return "the last request was " + string(prober.Last)
	}})
}

func (t *trial) waitFile(s *spec.Step, a spec.WaitFile) bool {
	return t.wait(s, condition{look: func() bool { return exists(t.path(a.Path.Value)) },
		seen: func() string { return "the case's folder is " + t.c.Dir.Shown }})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (t *trial) waitBlocked(s *spec.Step, a spec.WaitBlocked) bool {
	rest, rested := procfs.Rest{Root: t.targets.PID}, false
	return t.wait(s, condition{look: func() bool {
		tree, resting := rest.Observe()
		rested = rested || resting
		return resting && procfs.Blocked(tree, a.Kind)
	}, seen: func() string {
		if rested {
			return "it came to rest in another kind of call (Go, Node and the JVM need `blocked: any`)"
		}
		return "it never came to rest"
	}})
}

func (t *trial) waitState(s *spec.Step, a spec.WaitState) bool {
	t.catchUp()
	g := t.target
	if !t.wait(s, condition{met: func() bool { return !g.Ended && g.Stopped == a.Stopped }, ownLife: true}) {
		return false
	}
	// A wrapper stops at once, while its child is still handling TSTP. A CONT
	// sent now would come before the child's own stop.
	if a.Stopped {
		t.letSettle()
	}
	return !t.aborted
}

// settleLimit bounds the wait for a busy target to finish handling something.
const settleLimit = 100 * time.Millisecond

func (t *trial) letSettle() { t.awaitQuiet(settleLimit, nil) }

// awaitQuiet lets the target finish its work, unless done or the limit comes first.
func (t *trial) awaitQuiet(limit time.Duration, done func() bool) {
	t.poll(after(limit), done, func() bool { return procfs.Quiet(t.targets.PID) })
}

func (t *trial) waitTerminal(s *spec.Step, a spec.WaitTerminal) bool {
	wrong := func() []string {
		t.drain()
		switch changes := t.terminalChanges(); a.State {
		case "screen-restored":
			return t.screenChanges()
		case "changed":
			if changes == nil {
				return []string{"it is as it was at the start"}
			}
		case "resumed":
			if lost := slices.DeleteFunc(slices.Clone(t.target.beforeStop), func(c string) bool { return slices.Contains(changes, c) }); len(lost) > 0 {
				return []string{"no longer true: " + strings.Join(lost, ", ")}
			}
		default:
			return changes
		}
		return nil
	}
	return t.wait(s, condition{look: func() bool { return wrong() == nil }, seen: func() string { return strings.Join(wrong(), ", ") }})
}
