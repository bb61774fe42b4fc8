package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// compile builds a C program of testdata/blind, in a folder that anyone can read.
func compile(t *testing.T, name string, flags ...string) string {
	t.Helper()
	need(t, "gcc")
	program := filepath.Join(filepath.Dir(binary), name)
	if out, err := exec.Command("gcc", append(flags, "-o", program, "testdata/blind/"+name+".c")...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

func TestWithoutSockDiag(t *testing.T) {
	t.Parallel()
	blind := compile(t, "no-sock-diag")
	checkVerdicts(t, collect(t, exec.Command(blind, sigtest("run", writeSpec(t, `
defaults: {run: server}
cases:
  # want: error setup
  # says: sock_diag
  - {name: a port, steps: [wait: {port: $PORT}, signal: TERM]}
  # want: error setup
  # says: sock_diag
  - {name: a request, steps: [wait: ready, request: /slow, signal: TERM]}
  - {name: neither, steps: [wait: ready, signal: TERM]}`)).Args...)))
	for program, want := range map[string]string{"server": "start: error setup", "cat": "stop: pass"} {
		o := collect(t, exec.Command(blind, sigtest("check", "--only", "stop", "--", program).Args...))
		if o.checklist() != want || want != "stop: pass" && !strings.Contains(o.console, "sock_diag") {
			t.Errorf("%s:\n%s", program, o.console)
		}
	}
}

func TestAProcessThatHidesItself(t *testing.T) {
	t.Parallel()
	compile(t, "undumpable")
	checkVerdicts(t, runWithoutRoot(t, `
defaults: {run: undumpable, timeout: 1s}
cases:
  # want: error setup
  # says: is not dumpable
  - {name: its call, steps: [{wait: ready, timeout: 1m}, wait: {blocked: accept}, signal: TERM]}
  - {name: any call, timeout: 1m, steps: [wait: {blocked: any}, signal: TERM]}`))
	o := collect(t, asOrdinaryUser(t, sigtest("check", "--only", "stop", "--", "undumpable"), 65534, nil))
	if o.checklist() != "stop: pass" || !strings.Contains(o.console, "Its role is service") {
		t.Error(o.console)
	}

	if os.Geteuid() != 0 {
		missing(t, "needs root, to mount /proc with hidepid and then be another user")
	}
	cmd := asOrdinaryUser(t, sigtest("run"), 65534, map[string]string{"s.yaml": `
defaults: {run: undumpable}
cases:
  - {name: its death shows that it took the signal, steps: [wait: ready, signal: TERM]}
  # want: error setup
  # says: hidepid
  - {name: its tree, steps: [wait: ready, {signal: TERM, to: tree}]}
  # want: fail leak
  # says: a hidden process
  - {name: a leak, run: "sh -c 'setsid undumpable & wait'", steps: [wait: ready, signal: TERM]}`})
	const script = `mount -t proc -o hidepid=2 proc /proc; setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
		set -- /proc/[0-9]*; test $# = 1 || echo a process is left >&2`
	o = collect(t, exec.Command("unshare", append([]string{"--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", script, "sh"},
		append(cmd.Args, filepath.Join(cmd.Dir, "s.yaml"))...)...))
	if checkVerdicts(t, o); strings.Contains(o.console, "a process is left") {
		t.Error(o.console)
	}
}
