package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// checkCommand prepares `sigtest check` in an empty folder. In the arguments,
// @ stands for testdata/check.
func checkCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	data, _ := filepath.Abs("testdata/check")
	cmd := sigtest("check", args...)
	for i, arg := range cmd.Args {
		if rest, ok := strings.CutPrefix(arg, "@/"); ok {
			cmd.Args[i] = filepath.Join(data, rest)
		}
	}
	cmd.Dir = t.TempDir()
	return cmd
}

// checklist gives the cases that were not skipped.
func (o outcome) checklist() string {
	var items []string
	for _, v := range o.Cases {
		if v.Status != "skip" {
			items = append(items, v.Name+": "+v.summary())
		}
	}
	return strings.Join(items, ", ")
}

// checkRow is one audit and what it must give.
type checkRow struct {
	name, needs string
	flags       string
	command     []string
	want        string
	says        []string
}

// sideBySide runs subtests that mostly wait, more at once than there are cores.
func sideBySide(t *testing.T, tests map[string]func(*testing.T)) {
	var group sync.WaitGroup
	slots := make(chan bool, 4)
	for name, test := range tests {
		slots <- true
		group.Go(func() {
			t.Run(name, test)
			<-slots
		})
	}
	group.Wait()
}

func checkRows(t *testing.T, rows []checkRow) {
	t.Parallel()
	tests := map[string]func(*testing.T){}
	for _, row := range rows {
		tests[row.name] = row.run
	}
	sideBySide(t, tests)
}

func (row checkRow) run(t *testing.T) {
	need(t, strings.Fields(row.needs)...)
	// The shell counts the starts, and is gone before any signal that is not a sweep's.
	counted := append([]string{"--", "sh", "-c", `echo >> starts; exec "$@"`, "sh"}, row.command...)
	cmd := checkCommand(t, append(strings.Fields(row.flags), counted...)...)
	o := collect(t, cmd)
	if strings.Contains(o.console, "does not allow a PID namespace") {
		missing(t, "needs pid1")
	}
	status := 0
	if strings.Contains(row.want, "fail") {
		status = 1
	} else if row.want == "" || strings.Contains(row.want, "error") {
		status = 2
	}
	if got := o.checklist(); got != row.want || o.state.ExitCode() != status {
		t.Fatalf("%v\n got %s\nwant %s\n%s", o.state, got, row.want, o.console)
	}
	for _, text := range row.says {
		if !strings.Contains(strings.Join(strings.Fields(o.console), " "), text) {
			t.Errorf("it does not say %q:\n%s", text, o.console)
		}
	}
	most, _ := strconv.Atoi(regexp.MustCompile(`at most (\d+) times|$`).FindStringSubmatch(o.console)[1])
	sweeps := strings.Contains(o.console, "once for each of its system calls")
	if starts := countLines(filepath.Join(cmd.Dir, "starts")); !sweeps && (starts == 0 || starts > most) {
		t.Errorf("%d starts:\n%s", starts, o.console)
	}
}

func sh(script string) []string { return []string{"sh", "-c", script} }

func TestCheckOfTools(t *testing.T) {
	tool := func(faults ...string) []string { return append([]string{"python3", "@/tool.py"}, faults...) }
	checkRows(t, []checkRow{
		{name: "sound", needs: "python3", command: tool(),
			want: "stop: pass, stop-twice: pass, ctrl-c: pass, hangup: pass, suspend: pass, closed-stdout: pass, harmless: pass",
			says: []string{"Its role is cli", "a guess", "startup needs --disposable"}},
		{name: "faulty", needs: "python3", flags: "--grace 2s --ready ready", command: tool("impatient", "dirty", "nohup", "traceback"),
			want: "stop: fail terminal, ctrl-c: fail terminal, hangup: fail hang/signal-ignored, suspend: fail step, closed-stdout: fail output output, harmless: pass",
			says: []string{"rerun: sigtest check --ready ready --grace 2s --only hangup -- sh", "On TSTP, restore the terminal", "EPIPE"}},
		{name: "silent", command: []string{"cat"}, want: "stop: pass, ctrl-c: pass, hangup: pass, suspend: pass, harmless: pass",
			says: []string{"stop-twice the first TERM ends it", "closed-stdout it writes nothing more"}},
		{name: "flood", flags: "--only stop,closed-stdout --start-timeout 20s", command: []string{"yes"}, want: "stop: pass, closed-stdout: pass",
			says: []string{"2 passed ("}},
		{name: "REPL", needs: "python3", flags: "--skip stop-twice", command: []string{"python3", "-I"},
			want: "stop: pass, hangup: pass, suspend: pass, harmless: pass", says: []string{"ctrl-c interactive"}},
		{name: "only on a terminal", flags: "--skip stop-twice", command: sh(`test -t 0 && trap "" TSTP && exec sleep 1000`),
			want: "stop: pass, ctrl-c: pass, hangup: pass, harmless: pass", says: []string{"Ctrl-Z does not stop it"}},
		{name: "only on pipes", command: sh(`test ! -t 0 && exec sleep 1000`), want: "stop: pass, harmless: pass",
			says: []string{"ctrl-c it does not run on a terminal"}},
		{name: "full pipe of its own", flags: "--only ctrl-c", command: sh("yes | sleep 1000"), want: "ctrl-c: pass"},
		{name: "late handler", flags: "--only stop --exit 0,143", command: sh(`sleep 0.4; trap "exit 3" TERM; read line`), want: "stop: fail exit",
			says: []string{"exit code 3"}},
		{name: "another stop signal", flags: "--only stop --signal INT", command: sh(`trap "" TERM; exec cat`), want: "stop: pass"},
		{name: "a shell that dies of TERM", needs: "fish", flags: "--only stop", command: []string{"fish", "--no-config"}, want: "stop: fail terminal"},
		{name: "a shell", needs: "bash", flags: "--only stop,hangup,harmless", command: []string{"bash", "--norc", "-i"}, want: "hangup: pass, harmless: pass",
			says: []string{"ignores TERM on purpose"}},
		{name: "a script that ignores it", flags: "--only stop --grace 300ms", command: sh(`trap "" TERM; read line`), want: "stop: fail hang/signal-ignored"},
		{name: "leaves the mouse on", flags: "--only stop", command: sh(`printf '\033[?1000h'; exec cat`), want: "stop: fail terminal"},
		{name: "which is allowed", flags: "--only stop --allow dirty-terminal", command: sh(`printf '\033[?1000h'; exec cat`), want: "stop: pass"},
		{name: "a stack trace of its own", flags: "--only stop", command: sh(`echo '  File "a.py", line 1, in main'; exec cat`), want: "stop: pass"},
		{name: "CPython's warning as it exits", flags: "--only stop", want: "stop: pass",
			command: sh(`trap 'echo "Traceback (most recent call last):"; echo "  File \"a.py\", line 1, in __del__"; exit' TERM; read line`)},
		{name: "nothing to run", flags: "--only pid1", command: []string{"cat"}},
	})
}

func TestCheckOfServices(t *testing.T) {
	service := func(faults ...string) []string { return append([]string{"node", "@/service.js"}, faults...) }
	checkRows(t, []checkRow{
		{name: "sound", needs: "node", flags: "--as container --http / --slow /slow --disposable --skip stop-twice,startup", command: service(),
			want: "stop: pass, idle-connection: pass, busy-connection: pass, in-flight: pass, pid1: pass, zombies: pass, crash-restart: pass"},
		{name: "sound at start-up", flags: "--disposable --only startup", command: []string{"server"}, want: "startup: pass",
			says: []string{"Its role is service, and it is ready when it listens on $PORT"}},
		{name: "wrapped", flags: "--http /", command: sh("server; :"), want: "stop: fail leak/not-forwarded, harmless: pass",
			says: []string{"Start server with `exec`", "idle-connection fix stop first"}},
		{name: "idle", needs: "node", flags: "--http / --grace 2s --skip stop,stop-twice,harmless", command: service("idle"),
			want: "idle-connection: fail hang/open-connection", says: []string{"fix idle-connection first"}},
		{name: "busy", needs: "node", flags: "--slow /slow --grace 2s --only idle-connection,busy-connection", command: service("busy"),
			want: "idle-connection: pass, busy-connection: fail hang/open-connection"},
		{name: "abrupt", needs: "node", flags: "--slow /slow --disposable --only in-flight,crash-restart", command: service("abrupt", "pidfile"),
			want: "in-flight: fail request, crash-restart: fail step", says: []string{"is stale"}},
		{name: "no length", flags: "--slow /unframed --only in-flight", command: []string{"server"}, want: "in-flight: pass"},
		{name: "no length and cut", flags: "--slow /unframed --only in-flight", command: []string{"server", "-stop", "abrupt"}, want: "in-flight: fail request"},
		{name: "not slow", needs: "python3", flags: "--slow / --only in-flight", command: []string{"python3", "-m", "http.server", "-b", "127.0.0.1", "$PORT"},
			want: "in-flight: error setup", says: []string{"Give --slow a URL"}},
		{name: "plain Node", needs: "node", flags: "--as container --grace 1s --only stop,pid1",
			command: []string{"node", "-e", "require('http').createServer().listen(process.env.PORT, '127.0.0.1')"},
			want:    "stop: pass, pid1: fail hang/pid1-no-handler", says: []string{"it simply dies of TERM"}},
		{name: "forgetful", flags: "--ready ready --disposable --grace 1s --only startup", command: []string{"window", "0s", "300ms", "400ms", "forget"},
			want: "startup: fail hang", says: []string{"To replay it"}},
		{name: "no traffic", flags: "--skip stop-twice", command: []string{"server"}, want: "stop: pass, harmless: pass", says: []string{"It got no traffic"}},
		{name: "a unix socket", needs: "node", flags: "--only stop", command: []string{"node", "@/local.js"}, want: "stop: pass", says: []string{"Its role is service"}},
		{name: "a timer before the port", needs: "node", flags: "--only stop --grace 300ms", command: []string{"node", "@/late.js", "deaf"}, want: "stop: fail hang"},
		{name: "WINCH is its command", flags: "--as service --only harmless", command: sh("trap 'exit 0' WINCH; while :; do sleep 5 & wait; done"),
			want: "harmless: pass", says: []string{"as a command"}},
		{name: "random port", flags: "--only stop", command: []string{"server", "-port", "0"}, want: "stop: pass",
			says: []string{"Its role is service, and it is ready when it comes to rest"}},
		{name: "pause before the port", flags: "--only stop", command: sh("sleep 0.4; exec server"), want: "stop: pass", says: []string{"listens on $PORT"}},
		{name: "long pause and a URL", flags: "--only stop --http /", command: sh("sleep 1.5; exec server"), want: "stop: pass"},
		{name: "busy before the port", flags: "--only stop", command: sh("timeout 1.5 sh -c 'while :; do :; done'; exec server"),
			want: "stop: pass", says: []string{"listens on $PORT"}},
	})
}

func TestCheckGivesNoVerdictOnAProgramThatIsNeverReady(t *testing.T) {
	const never = "start: error setup"
	checkRows(t, []checkRow{
		{name: "ends", command: sh("echo usage; exit 2"), want: never, says: []string{"(exit code 2), on pipes and on a terminal", "usage"}},
		{name: "ends soon", command: []string{"sleep", "0.3"}, want: never, says: []string{"it ended by itself", "--as job"}},
		{name: "daemon", command: sh("setsid sleep 1000 &"), want: never, says: []string{"it went into the background", "sleep (pid"}},
		{name: "no such text", flags: "--ready up --start-timeout 200ms", command: []string{"cat"}, want: never, says: []string{`it has not printed "up"`}},
		{name: "a stretched start", flags: "--ready up --start-timeout 100ms --timeout-scale 2", command: []string{"cat"}, want: never, says: []string{"not ready after 200ms"}},
		{name: "no port", flags: "--http / --start-timeout 200ms", command: []string{"cat"}, want: never, says: []string{"listens on no port"}},
		{name: "never at rest", flags: "--start-timeout 200ms", command: sh("while :; do :; done"), want: never, says: []string{"is not at rest"}},
		{name: "no such page", needs: "python3", flags: "--http /nope", command: []string{"python3", "-m", "http.server", "-b", "127.0.0.1", "$PORT"},
			want: never, says: []string{"/nope answers 404"}},
		{name: "retries its port", command: sh("echo 'bind: Address already in use'; exec sleep 1000"), want: never, says: []string{"it cannot open its port"}},
	})
}

func TestCheckOfAFixedPort(t *testing.T) {
	t.Parallel()
	// An outer case lends a port that nothing else will take. Below, it is a plain number.
	const spec = `
defaults:
  files: {check: 'sigtest check --only stop,idle-connection $1 -- server -port $PORT'}
  tty: false
cases:
  - name: free
    run: sh $TMP/check --http=/
    expect: {within: 1m, output: [pass  stop, pass  idle-connection]}
  - name: named in a URL and held
    setup: &holder ["sh -c '(server &) | head -n 1'"]
    run: sh $TMP/check --http=http://127.0.0.1:$PORT/
    expect: {within: 1m, exit: 2, output: "was open before the case began: server (pid"}
  - name: held
    setup: *holder
    run: sh $TMP/check
    expect: {within: 1m, exit: 2, output: it cannot open its port}
`
	checkVerdicts(t, collect(t, sigtest("run", writeSpec(t, spec))))
}

func TestCheckRefusesBadUsageBeforeItStartsAnything(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"--as servce":       "service",
		"--only hang-up":    "hangup",
		"--signal KILL":     "no program can handle it",
		"--grace 5":         "5s",
		"--http health":     "is not a URL",
		"--exit often":      "is not an exit status",
		"--allow leak":      "leaks",
		"--ready=":          "--ready is empty",
		"--save .":          "directory",
		"--start-timeout x": "--start-timeout x",
		"-- env A=\xff":     "not UTF-8",
	} {
		cmd := checkCommand(t, append(strings.Fields(flags), "--", "touch", "started")...)
		out, _ := cmd.CombinedOutput()
		if _, err := os.Stat(filepath.Join(cmd.Dir, "started")); cmd.ProcessState.ExitCode() != 2 || err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %v:\n%s", flags, cmd.ProcessState, out)
		}
	}
	for program, want := range map[string]string{"npm start": "as separate words", "./absent": "build it first"} {
		if o := collect(t, checkCommand(t, "--", program)); o.state.ExitCode() != 2 || !strings.Contains(fmt.Sprint(o.Cases), want) {
			t.Errorf("%s: %v:\n%s", program, o.state, o.console)
		}
	}
}
