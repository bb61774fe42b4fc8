package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// The target stops its supervisor, which keeps sigtest waiting for the answer to its signal.
func TestASuspensionDuringTheSendingOfASignalIsNoPass(t *testing.T) {
	t.Parallel()
	cmd := sigtest("run", writeSpec(t, `
cases:
  - name: too slow
    tty: false
    run: bash -c 'trap "sleep 0.8; exit 0" TERM; read go; exec 3>"$BEACON"; kill -STOP $PPID; echo $PPID $$ >&3; echo ready; read -t 3 line; exit 1'
    steps: [type: "go\n", wait: ready, signal: TERM]
    expect: {within: 500ms}`))
	b, _ := newBeacon(t, cmd)
	wait := begin(t, cmd)
	var supervisor, target int
	if _, err := fmt.Fscan(b, &supervisor, &target); err != nil {
		t.Fatal(err)
	}
	for !waitsForAnAnswer(cmd.Process.Pid) {
		runtime.Gosched()
	}
	_ = cmd.Process.Signal(syscall.SIGSTOP)
	if err := unix.Waitid(unix.P_PID, cmd.Process.Pid, new(unix.Siginfo), unix.WSTOPPED, nil); err != nil {
		t.Fatal(err)
	}
	_ = syscall.Kill(supervisor, syscall.SIGCONT)
	b.rest()
	for unix.Access(fmt.Sprint("/proc/", target), unix.F_OK) == nil { // Its end is reported as it is reaped.
		runtime.Gosched()
	}
	_ = cmd.Process.Signal(syscall.SIGCONT)
	if v := wait().Cases[0]; v.summary() == "pass" {
		t.Errorf("a hook that outlasted `within` passed:\n%s", v.words())
	}
}

// waitsForAnAnswer reports whether a thread of sigtest is in read, which it blocks in only on a supervisor's socket.
func waitsForAnAnswer(pid int) bool {
	calls, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/syscall", pid))
	return slices.ContainsFunc(calls, func(path string) bool {
		call, _ := os.ReadFile(path)
		return strings.HasPrefix(string(call), fmt.Sprint(syscall.SYS_READ, " "))
	})
}
