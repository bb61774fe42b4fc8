package check

import (
	"cmp"
	"slices"
	"syscall"

	"sigtest/harness/match"
	"sigtest/harness/signals"
	"sigtest/harness/spec"
	"sigtest/harness/steps"
	"sigtest/harness/timing"
)

// sweepMoments is for where calls cannot be traced.
const sweepMoments = 20

// sweepRecordings is how often a sweep of calls starts the program to find its points.
const sweepRecordings = 2

// question is one case of a check.
type question struct {
	name, asks string
	roles      []Role // nil for all
	starts     int
	terminal   bool
	// sweeps says that it sweeps the calls, given --disposable.
	sweeps bool
	// after names the cases whose failure already gives this one's answer.
	after []string
	// lacks gives the flag that it needs, and excuse a reason that only a run shows.
	lacks, excuse func(*Check) string
	// ask completes a case whose steps so far get the program ready.
	ask func(*Check, *spec.Case)
}

var (
	forCLI    = []Role{CLI}
	afterStop = []string{"stop"}
)

var questions = []question{
	{name: "stop", asks: "The stop signal ends it, with nothing left behind.", starts: 1,
		ask: func(k *Check, c *spec.Case) { add(c, k.stop()) }},
	{name: "stop-twice", asks: "So does a second one during the shutdown.", starts: 1, sweeps: true, after: afterStop,
		ask: func(k *Check, c *spec.Case) {
			c.SweepCalls = k.Disposable && k.traces()
			add(c, k.stop())
			c.Steps = append(c.Steps, spec.Step{Action: k.stop(), Optional: !c.SweepCalls})
		}},
	{name: "ctrl-c", asks: "Ctrl-C ends it, with the terminal restored.", roles: forCLI, starts: 1, terminal: true,
		excuse: func(k *Check) string {
			return when(k.seen.interactive, "interactive: it holds the terminal and carries on after Ctrl-C")
		},
		ask: func(_ *Check, c *spec.Case) { add(c, steps.Key(spec.Ctrl('C'))) }},
	{name: "hangup", asks: "It ends when its terminal goes away, with nothing left behind.", roles: forCLI, starts: 1, terminal: true,
		ask: func(_ *Check, c *spec.Case) { add(c, steps.Hangup{}) }},
	{name: "suspend", asks: "Ctrl-Z gives back the cursor and main screen, and CONT its own modes.", roles: forCLI, starts: 1, terminal: true,
		excuse: func(k *Check) string { return when(!k.seen.suspends, "Ctrl-Z does not stop it") },
		ask:    suspend},
	{name: "closed-stdout", asks: "It ends quietly when its reader goes away, as under `| head`.", roles: forCLI, starts: 1,
		excuse: func(k *Check) string {
			return cmp.Or(when(k.seen.needsTerminal, "it runs only on a terminal"), when(!k.seen.writesMore, "it writes nothing more once it is ready"))
		},
		ask: closedStdout},
	{name: "idle-connection", asks: "An idle keep-alive client does not hold up the stop.", starts: 1, after: afterStop, lacks: lacksHTTP,
		ask: func(k *Check, c *spec.Case) {
			c.Steps = append(c.Steps, spec.Step{Action: steps.Hold{URL: k.url(cmp.Or(k.HTTP, k.Slow))}, Optional: true})
			add(c, k.stop())
		}},
	{name: "busy-connection", asks: "A keep-alive client that keeps asking does not hold up the stop.", starts: 1,
		after: []string{"stop", "idle-connection"}, lacks: lacksHTTP,
		ask: func(k *Check, c *spec.Case) {
			// Only a slow endpoint keeps the connection busy at the very moment of the signal.
			add(c, steps.Load{URL: k.url(cmp.Or(k.Slow, k.HTTP)), Clients: 1, KeepAlive: true}, k.stop())
			c.Expect.Allow = append(c.Expect.Allow, spec.AllowBadAnswers)
		}},
	{name: "in-flight", asks: "A request that is under way at the stop signal finishes.", starts: 3, after: afterStop,
		lacks: func(k *Check) string { return when(k.Slow == "", "needs --slow URL") },
		excuse: func(k *Check) string {
			return when(k.seen.unframed && k.seen.ending == "", "its answer has no length and no fixed ending, so a cut cannot be seen")
		},
		ask: func(k *Check, c *spec.Case) {
			add(c, steps.Request{URL: k.url(k.Slow), Count: 1, Contains: spec.Literal(k.seen.ending)}, k.stop())
		}},
	{name: "pid1", asks: "The stop signal ends it as PID 1 of a container.", roles: []Role{Container}, starts: 1, after: afterStop,
		ask: func(k *Check, c *spec.Case) {
			c.PID1 = true
			add(c, k.stop())
		}},
	{name: "startup", asks: "The stop signal ends it at any moment of its start-up.", starts: 1, sweeps: true, after: afterStop, lacks: lacksDisposable,
		ask: func(k *Check, c *spec.Case) {
			c.SweepCalls = k.traces()
			if !c.SweepCalls {
				c.Sweep = sweepMoments
			}
			add(c, k.stop())
		}},
	{name: "crash-restart", asks: "It gets ready again after KILL.", roles: []Role{Service, Container}, starts: 2, after: afterStop, lacks: lacksDisposable,
		ask: func(k *Check, c *spec.Case) {
			add(c, steps.Signal{Signal: syscall.SIGKILL, To: steps.ToTree}, steps.Restart{})
			c.Steps = append(c.Steps, k.readySteps()...)
			if k.Ready != "" && k.seen.rests { // "ready" is also in the "already running" of one that gives up.
				add(c, steps.WaitForRest)
			}
			add(c, k.stop())
		}},
}

func (k *Check) stop() steps.Signal { return steps.Signal{Signal: k.Signal} }

// traces reports whether the stop signal can be moved to each call.
func (k *Check) traces() bool { return k.seen.untraceable == "" && signals.Fatal(k.Signal) }

func add(c *spec.Case, actions ...spec.Action) { c.Steps = append(c.Steps, stepsOf(actions...)...) }

func when(condition bool, reason string) string {
	if condition {
		return reason
	}
	return ""
}

func lacksHTTP(k *Check) string { return when(!k.wantsPort(), "needs --http URL") }

func lacksDisposable(k *Check) string {
	return when(!k.Disposable, "needs --disposable, since it may damage the program's data")
}

func suspend(k *Check, c *spec.Case) {
	add(c, steps.Key(spec.Ctrl('Z')), steps.WaitStopped)
	c.Steps = append(c.Steps, spec.Step{Action: steps.WaitScreenRestored, Timeout: timing.Suspend})
	add(c, steps.Signal{Signal: syscall.SIGCONT, To: steps.ToGroup}, steps.WaitRunning)
	c.Steps = append(c.Steps, spec.Step{Action: steps.WaitResumed, Timeout: timing.Suspend})
	// How it takes the stop signal is another case's question.
	switch {
	case k.seen.endsOnHangup: // KILL would leave an editor's swap file.
		add(c, steps.Hangup{})
		c.Expect.Allow = spec.Allowances{spec.AllowLeaks}
	case k.seen.stopStatus == hangs:
		c.Expect.Hang.Duration = timing.StillAlive
	default:
		add(c, k.stop())
		c.Expect.Exit = []spec.Exit{spec.Status(0), spec.Status(128 + int(k.Signal))}
		if usual := spec.Status(k.seen.stopStatus); !slices.Contains(c.Expect.Exit, usual) {
			c.Expect.Exit = append(c.Expect.Exit, usual)
		}
		c.Expect.Allow = spec.Allowances{spec.AllowLeaks, spec.AllowDirtyTerminal, spec.AllowIgnoredSignal}
	}
}

func closedStdout(_ *Check, c *spec.Case) {
	add(c, steps.CloseStdout)
	c.Expect.Exit = []spec.Exit{spec.Status(0), spec.Status(1), spec.Status(128 + int(syscall.SIGPIPE))}
	c.Expect.Never = []spec.Matcher{
		matcher(match.Text, "Traceback (most recent call last)"), matcher(match.Text, "BrokenPipeError"), matcher(match.Text, "panicked at"),
		matcher(match.Regex, `^goroutine \d+ .*\[`), matcher(match.Regex, `^\s+at .*:\d+\)?$`), matcher(match.Regex, `^\s+from .*:\d+:in `),
	}
}
