package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// Each target suspends sigtest itself, so the deadline passes at a known point.
func TestTimeForWhichSigtestIsSuspendedIsNotTheTargets(t *testing.T) {
	t.Parallel()
	const spec = `
cases:
  - name: suspended
    tty: false
    run: sh -c 'trap "kill -STOP $(cat sigtest.pid); (sleep 1; kill -CONT $(cat sigtest.pid)) & $HOOK; exit 0" TERM; echo ready; read line'
    env: {HOOK: "%s"}
    steps: [wait: ready, signal: TERM]
    expect: {within: 500ms, allow: leaks}`
	for hook, want := range map[string]string{"true": "pass", "flood 4 x": "error setup", "sleep 0.8": "error setup", "sleep 1000": "fail hang"} {
		t.Run(hook, func(t *testing.T) {
			t.Parallel()
			path := writeSpec(t, fmt.Sprintf(spec, hook))
			cmd := sigtest("run", path)
			cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `echo $$ > sigtest.pid; exec "$@"`, "sh"}, cmd.Args...)
			cmd.Dir = filepath.Dir(path)
			if v := collect(t, cmd).Cases[0]; v.summary() != want {
				t.Errorf("got %s, want %s:\n%s", v.summary(), want, v.words())
			}
		})
	}
}

func TestTheScaleLetsASlowTargetReachItsWait(t *testing.T) {
	t.Parallel()
	checkVerdicts(t, collect(t, sigtest("run", "--timeout-scale", "1000", writeSpec(t, `
cases:
  - name: slow after its line
    run: sh -c 'echo ready; i=0; until test $((i += 1)) = 20000; do :; done; trap "exit 7" TERM; read line'
    steps: [wait: ready, signal: TERM]
    expect: {exit: 7}`))))
}

func TestManyEqualItemsAndManySteps(t *testing.T) {
	t.Parallel()
	spec := "cases:\n- name: items\n  run: seq -f 'worker %g done' 10000\n  expect:\n    output:\n    - any_order:\n" + strings.Repeat("      - done\n", 10000) +
		"- name: steps\n  run: cat\n  steps:\n" + strings.Repeat("  - exec: test $PID\n", 300) + "  - type: \"\\x04\"\n"
	checkVerdicts(t, collect(t, sigtest("run", writeSpec(t, spec))))
}

func TestAnInterruptDoesNotWaitForSlowMatching(t *testing.T) {
	t.Parallel()
	// Matching all of this would take longer than the test may.
	spec := writeSpec(t, `
cases:
  - name: flood
    tty: false
    run: sh -c 'flood 200 "$LINE"; echo up > "$BEACON"'
    env: {LINE: "a line of about the usual length, and a little more than that\n"}
    expect:
      within: 1h
      never: [`+strings.Repeat(`regex: '(?i)\w+ \w+ error', `, 50)+`]`)
	cmd := withDefaultSignals(sigtest("run", spec))
	b, _ := newBeacon(t, cmd)
	wait := begin(t, cmd)
	b.expect(t, "up")
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if o := wait(); !diedOf(o.state, syscall.SIGTERM) || o.Cases[0].summary() != "error setup" {
		t.Errorf("%v:\n%.2000s", o.state, o.console)
	}
}

func TestTimelinesFoldRepeatsAndShowThePID(t *testing.T) {
	t.Parallel()
	path := writeSpec(t, `
cases:
  - name: folded
    tty: false
    run: sh -c 'echo $$ > pid; yes tick | head -n 100000; echo ready; read line'
    steps: [wait: ready, exec: test $PID, signal: TERM]`)
	got := fmt.Sprint(collect(t, sigtest("run", path)).Cases[0].Events)
	pid, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "pid"))
	for _, want := range []string{"{output tick} {omitted the same line 99999 more times} {output ready}", "exec test " + strings.TrimSpace(string(pid))} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %.2000s", want, got)
		}
	}
}
