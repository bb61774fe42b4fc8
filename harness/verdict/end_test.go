package verdict

import (
	"syscall"
	"testing"

	"sigtest/harness/record"
	"sigtest/harness/result"
)

func TestExit(t *testing.T) {
	unhandled, hangup := term, record.Stimulus{Signal: syscall.SIGHUP, HangsUp: true}
	unhandled.Unhandled = true
	checkRows(t, []row{
		{name: "0 by default", want: "pass"},
		{name: "death by the signal", change: diesOf(syscall.SIGTERM), want: "pass"},
		{name: "128 plus the signal", change: exits(143), want: "pass"},
		{name: "another signal's", change: exits(130), want: "fail exit", says: "expected exit code 0 or status 143 (128+TERM), saw exit code 130"},
		{name: "a crash that was asked for", change: all(sent(record.Stimulus{Signal: syscall.SIGABRT}), diesOf(syscall.SIGABRT)), want: "fail exit"},
		{name: "any end after a hangup", change: all(sent(hangup), exits(7)), want: "pass"},
		{name: "but not a wrapped crash", change: all(sent(hangup), exits(139)), want: "fail exit", says: "any end but a crash"},
		{name: "a written exit holds after a hangup", keys: "expect: {exit: 0}", change: all(sent(hangup), exits(7)), want: "fail exit"},
		{name: "a code is no death", keys: "expect: {exit: {code: 143}}", change: diesOf(syscall.SIGTERM), want: "fail exit"},
		{name: "a death is no code", keys: "expect: {exit: {signal: TERM}}", change: exits(143), want: "fail exit", says: "raise it again"},
		{name: "a death is not code 0", keys: "expect: {exit: 0}", change: all(sent(unhandled), diesOf(syscall.SIGTERM)), want: "fail exit", says: "no handler for TERM"},
		{name: "a list", keys: "expect: {exit: [0, 3]}", change: exits(3), want: "pass"},
	})
}

func TestHangsAndLeaks(t *testing.T) {
	checkRows(t, []row{
		{name: "a hang", change: hangs, want: "fail hang/deadlock", says: "still running 1s after TERM\nthe reason"},
		{name: "an expected hang", keys: "expect: {hang: 1s}", change: lives, want: "pass"},
		{name: "one that ends", keys: "expect: {hang: 1s}", change: func(_ *record.Record, run *record.Run) { run.Aftermath = nil },
			want: "fail exit", says: "expected it to hang for 1s"},
		{name: "a leak", change: leaks, want: "fail leak", says: "still running 1s after the target ended: sleep (pid 7)"},
		{name: "an allowed leak", keys: "expect: {allow: leaks}", change: leaks, want: "pass"},
		{name: "leaks out of sight", change: func(_ *record.Record, run *record.Run) { run.Aftermath.LeaksUnseen = "here" }, want: "pass", says: "cannot be seen here"},
		{name: "every finding, in order", change: all(dirty, exits(1), leaks), want: "fail leak exit terminal"},
	})
}

func TestTerminal(t *testing.T) {
	checkRows(t, []row{
		{name: "dirty", change: dirty, want: "fail terminal", says: "echo is off"},
		{name: "allowed", keys: "expect: {allow: dirty-terminal}", change: dirty, want: "pass"},
		{name: "after KILL", change: all(dirty, sent(record.Stimulus{Signal: syscall.SIGKILL}), diesOf(syscall.SIGKILL)), want: "pass"},
	})
}

func TestRestart(t *testing.T) {
	second := func(apply change) change { return func(r *record.Record, _ *record.Run) { apply(r, r.Runs[1]) } }
	checkRows(t, []row{
		{name: "exit is for the last run", keys: "expect: {exit: 7}", change: all(restarts, second(exits(7))), want: "pass"},
		{name: "the first has the default", keys: "expect: {exit: 7}", change: all(exits(7), restarts, second(exits(7))), want: "fail exit"},
		{name: "hang is for the last run", keys: "expect: {hang: 1s}", change: all(restarts, second(lives)), want: "pass"},
		{name: "what follows a bad run is not judged", change: all(dirty, restarts, second(hangs)), want: "fail terminal"},
	})
}

func TestHalts(t *testing.T) {
	t.Setenv("TOKEN", "s3cr3t")
	tooLate := record.Halt{Outcome: result.Skip, Code: result.AlreadyEnded, Step: "signal TERM", Message: "had already ended"}
	noVerdict := record.Halt{Outcome: result.Error, Message: "no s3cr3t"}
	diagnosed := func(cause result.Cause) change {
		return all(lives, halts(record.Halt{Outcome: result.Fail, Message: "timed out", Diagnosis: &record.Diagnosis{Cause: cause, Why: "why", Detail: "tree"}}))
	}
	inTeardown := func(r *record.Record, _ *record.Run) { r.Teardown = []*record.Halt{&noVerdict} }
	checkRows(t, []row{
		{name: "a failed step", change: all(lives, halts(failedStep)), want: "fail step"},
		{name: "and the end that failed it", change: all(exits(1), halts(failedStep)), want: "fail step exit"},
		{name: "an error hides what came with it", change: all(exits(1), halts(noVerdict)), want: "error setup"},
		{name: "an error before the start", change: all(halts(noVerdict), func(r *record.Record, _ *record.Run) { r.Runs, r.Output = nil, nil }), want: "error setup"},
		{name: "a teardown", change: inTeardown, want: "error setup"},
		{name: "a failure outranks it", change: all(exits(1), inTeardown), want: "fail exit setup"},
		{name: "an optional stimulus", change: halts(tooLate), want: "skip", says: "had already ended"},
		{name: "excuses no crash", change: all(diesOf(syscall.SIGSEGV), halts(tooLate)), want: "fail step exit", says: "had already crashed"},
		{name: "a wait gets the reason without the name", change: diagnosed(result.SignalIgnored), want: "fail step", says: "timed out\nwhy"},
		{name: "but not one that any wait has", change: diagnosed(result.BusyLoop), want: "fail step", says: "timed out\n\n\ntree"},
		{name: "a secret", keys: "env: {A: $TOKEN}", change: halts(noVerdict), want: "error setup", says: "no $TOKEN"},
	})
}
