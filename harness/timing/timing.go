// Package timing holds every length of time that sigtest chooses by itself,
// each with one meaning and its reason.
package timing

import "time"

// Stretched is a limit on the target's own work, so --timeout-scale applies to
// it. A plain time.Duration is never stretched.
type Stretched time.Duration

// Scale is the value of --timeout-scale.
type Scale float64

// Of gives the limit as it applies on this machine.
func (s Scale) Of(limit Stretched) time.Duration { return time.Duration(float64(limit) * float64(s)) }

// Limits that decide a verdict.
const (
	// StepTimeout is the default limit of a step or helper. It covers a JVM's start.
	StepTimeout = Stretched(30 * time.Second)
	// Within is the default time to the target's end, and the grace of `docker stop`.
	Within = Stretched(10 * time.Second)
	// LeakGrace is how long a process may outlive the target. Without it, a
	// child that has been signalled but has not run yet would be a leak.
	LeakGrace = Stretched(time.Second)
	// LastAnswer is the least time that a request gets after the target's end,
	// since its answer may still be in a proxy or in our own buffers.
	LastAnswer = Stretched(time.Second)
	// Unanswered is the age from which a load's request counts as never
	// answered, in a case that ends without waiting for it.
	Unanswered = Stretched(time.Second)
)

// sigtest's own lateness.
const (
	// Heartbeat is the longest that a trial waits at a time, so that it can tell when it has been away.
	Heartbeat = 50 * time.Millisecond
	// Absence is the delay from which a trial counts itself as late. Less is a busy machine's usual noise.
	Absence = 50 * time.Millisecond
	// Suspension is the lateness from which a step or a request may have failed for that alone.
	Suspension = 500 * time.Millisecond
	// MostExtension bounds, together with a limit's own length, how much lateness that limit makes up for.
	MostExtension = 10 * time.Second
	// PerByte is the cost of matching from which that is slower than a program writes.
	PerByte = 10 * time.Nanosecond
	// Hiccup is the time for one read's matching below which the target does not notice.
	Hiccup = 200 * time.Microsecond
	// Matching is how much slow matching is done at once before the rest is put off.
	Matching = 10 * time.Millisecond
	// FileTime is the coarsest step of a file's times on Linux, a tick at 100 Hz.
	FileTime = 10 * time.Millisecond
)

// What counts as rest.
const (
	// RestWindow is how long a tree must be idle. Shorter windows are fooled by
	// wrapper scripts and by a starting JVM.
	RestWindow = 100 * time.Millisecond
	// LoopWindow takes its place while processes come and go, as under
	// `while :; do sleep 0.1; done`.
	LoopWindow = time.Second
)

// Waits that make a stimulus or typed text fair to the target. When one runs
// out, the case goes on.
const (
	// StartUp is how long a target that has given no sign of readiness may stay busy.
	StartUp = Stretched(3 * time.Second)
	// Settle is how long a busy target gets to finish handling something.
	Settle = 100 * time.Millisecond
	// ReachWait is the CPU time in which a program gets from announcing a wait to being in it.
	ReachWait = Stretched(time.Millisecond)
	// ReachWaitAtMost bounds that by the clock, for a target that gets no CPU.
	ReachWaitAtMost = Stretched(100 * time.Millisecond)
	// Delivery is how long a repeated signal waits for the first to be taken.
	Delivery = time.Second
	// Echo is how long the terminal's echo is waited for. None comes after Ctrl-S.
	Echo = time.Second
)

// Traffic.
const (
	// Handling is the time after which a server that has read a request, and
	// that cannot be seen at rest, is taken to be handling it.
	Handling = 100 * time.Millisecond
	// Answering is how long an answer must have been coming to count as under
	// way, and not as a quick one that is written in two parts.
	Answering = 10 * time.Millisecond
	// Queue is how long a stimulus waits for a server to read what it has been
	// sent. A stopped or stuck one reads nothing, and the stimulus may be the cure.
	Queue = Stretched(time.Second)
	// Kept is the CPU time after which a busy server that has read a request
	// is working on it. Deciding to drop one takes microseconds.
	Kept = 2 * time.Millisecond
	// Watch is how often a load's requests are looked at, and the age from which they are.
	Watch = time.Millisecond
	// Catchable is the time that an endpoint must always take for a stimulus to
	// be sure of meeting a begun request.
	Catchable = 8 * time.Millisecond
	// Roomy is the time from which a request that is already begun will most
	// likely last until the stimulus, so that no new one is needed.
	Roomy = 200 * time.Millisecond
	// Starved is how much longer a server may take when it gets no CPU.
	Starved = 2 * time.Second
	// Retry keeps a client of a load from spinning on a closed port.
	Retry = 2 * time.Millisecond
	// ResetInTransit is how long a reset may follow a server's close.
	ResetInTransit = 20 * time.Millisecond
	// ProbeBody is how long a probe reads a body, which need never end.
	ProbeBody = 100 * time.Millisecond
	// ProbeCatchUp bounds the wait for a probe to read what has already come.
	ProbeCatchUp = time.Second
	// ProbeLook is how often that wait looks at the probe's connection.
	ProbeLook = time.Millisecond
)

// Platforms.
const (
	// Newcomer is how often a request comes on a new connection during the lag.
	Newcomer = 100 * time.Millisecond
	// LastNewcomer is how long before the lag's end the last one is sent, so that a busy machine still sends it in time.
	LastNewcomer = 30 * time.Millisecond
	// HookStart is what a hook gets on top of the grace, so that one which sleeps for all of it has ended.
	HookStart = 500 * time.Millisecond
	// Unpack is how long an image may take to be unpacked, behind those of other commands.
	Unpack = 30 * time.Minute
)

// Points.
const (
	// Asleep is how long the other threads must have slept after a stimulus
	// before a held one goes on. Go and the JVM handle a signal on another thread.
	Asleep = 2 * time.Millisecond
	// LongestHold bounds that. It covers a master that naps between two looks at its signals.
	LongestHold = Stretched(150 * time.Millisecond)
	// Arrival is how long the other threads get to reach their waits before the stimulus.
	Arrival = Stretched(100 * time.Millisecond)
	// HoldLook is how often a tracer looks at the other threads meanwhile.
	HoldLook = 250 * time.Microsecond
	// MissedBell is the longest that a request waits for a supervisor that is tracing.
	MissedBell = 5 * time.Millisecond
	// HeldStep is how long a step gets to be done while the target is held.
	HeldStep = Stretched(time.Second)
	// ShortWait is the timeout below which a signal that is slept through costs nothing.
	ShortWait = 10 * time.Millisecond
	// NextRest is how far the points run on after the place of the stimulus, in a target that stays busy.
	NextRest = Stretched(time.Second)
	// Deaf is how long a target may run on after it has discarded a moved signal.
	Deaf = Stretched(time.Second)
	// Timestamp is the time between two runs after which a timestamp in their files differs.
	Timestamp = 1100 * time.Millisecond
	// Failing is how much time a sweep spends on failures before it leaves out the other points.
	Failing = Stretched(15 * time.Second)
	// SweepNotice is how often a long sweep says how far it is, in a log.
	SweepNotice = 10 * time.Second
)

// Diagnosis.
const (
	// Dump is how long a runtime may take to print its stacks, or to act on a signal that is sent as a trial.
	Dump = Stretched(3 * time.Second)
	// Promptly is how long a target may rest between a remedy and its end.
	Promptly = Stretched(50 * time.Millisecond)
	// Polling takes its place for a server that looks at its connections now and then, as Go's does every 500 ms.
	Polling = Stretched(650 * time.Millisecond)
	// Remedy is how long a target may work after a remedy, and RemedyLook how often it is looked at meanwhile.
	Remedy     = Stretched(3 * time.Second)
	RemedyLook = 5 * time.Millisecond
	// SpinLook is the time between two looks at a thread that may be spinning.
	SpinLook = 15 * time.Millisecond
	// SpinWork is the least CPU time that a spinning thread gets over those looks.
	SpinWork = 2 * time.Millisecond
	// SpinStretch is its least CPU time between two waits. Python's threads
	// take turns every 5 ms, and a polling loop waits after microseconds.
	SpinStretch = 500 * time.Microsecond
)

// The first runs of `sigtest check`.
const (
	// Linger is how long a program at rest is watched for a late port, a late
	// handler or more output. It covers a loop with `sleep 1`.
	Linger = 1050 * time.Millisecond
	// Endless is the least time after which an answer of --slow is taken for a stream.
	Endless = Stretched(3 * time.Second)
	// DueSoon is the longest timer that is taken for a pause in its start-up, and so waited out.
	DueSoon = 5 * time.Second
	// Reaping is how long a PID 1 at rest may leave a zombie.
	Reaping = Stretched(2 * time.Second)
	// RestSpread is how much sooner or later a case may find the program at
	// rest than the first run did.
	RestSpread = 200 * time.Millisecond
	// Busy is how long a program that is otherwise ready may stay busy.
	Busy = 3 * time.Second
	// Key is how long a program that is not busy may take to act on Ctrl-Z or Ctrl-C.
	Key = Stretched(700 * time.Millisecond)
	// Suspend is how long a program may take to put the terminal right after Ctrl-Z or CONT.
	Suspend = Stretched(2 * time.Second)
	// StillAlive is how long a case watches a program that it has no way to stop.
	StillAlive = 100 * time.Millisecond
	// Notice is how long the user is left without a word.
	Notice = 5 * time.Second
)

// sigtest's own processes and loops.
const (
	// Kill is how long a process may take to die of KILL.
	Kill = 10 * time.Second
	// KillRefused is how long a KILL is repeated that the kernel refuses. A
	// setuid program may drop its privilege or end meanwhile.
	KillRefused = time.Second
	// HangUp is how long a closed terminal may stay open in a process that is being forked.
	HangUp = 10 * time.Second
	// Answer is how long a supervisor may take over one request.
	Answer = 2 * Kill
	// OwnDeath is how long sigtest waits for a signal that it has sent to itself.
	OwnDeath = time.Second
	// SameSignal is the time within which a repeated signal to sigtest is the
	// same request: timeout(1) signals the process and then its group.
	SameSignal = 2 * time.Millisecond
	// Peek is the pause in a long unfinished line after which a regex is tried on it.
	Peek = 2 * time.Millisecond
	// SweepGrain is what the moments of a sweep are rounded to, so that a replay can name them.
	SweepGrain = 100 * time.Microsecond
)

// Speed. None of these bears on a verdict.
const (
	// QuickJob is how long a supervisor looks only for a new job's end. A stop
	// or an orphan's end may have to wait for it to pass.
	QuickJob = 5 * time.Millisecond
	// LongLoad is how long the specs take to load for each supervisor that is started meanwhile.
	LongLoad = 2 * time.Millisecond
	// SlowCase is the time after which a case counts as one that waits, so that
	// more workers are worth their start.
	SlowCase = 15 * time.Millisecond
	// Refresh is the longest that a line of the console waits, and the pace of live progress.
	Refresh = 80 * time.Millisecond
	// Yield is half the time after which Go's monitor preempts a goroutine.
	Yield = 5 * time.Millisecond
)

// Backoff is how long to wait before looking again at a state that gives no
// event. The delay that it adds stays a small part of the time already waited,
// and a costly look does not take the CPU from the target.
func Backoff(waited, cost time.Duration) time.Duration {
	byAge := min(max(waited/8, 100*time.Microsecond), 10*time.Millisecond)
	byCost := min(4*cost, 20*time.Millisecond)
	return max(byAge, byCost)
}
