package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// checkJob audits a command in a folder with a file f, and makes sure that the folder stays as it is.
func checkJob(t *testing.T, args ...string) outcome {
	t.Helper()
	cmd := checkCommand(t, append([]string{"--as", "job"}, args...)...)
	if err := os.WriteFile(filepath.Join(cmd.Dir, "f"), []byte("b\na\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	o := collect(t, cmd)
	if entries, _ := os.ReadDir(cmd.Dir); len(entries) != 1 || contents(t, filepath.Join(cmd.Dir, "f")) != "b\na\n" {
		t.Errorf("the folder has changed: %v", entries)
	}
	return o
}

func TestCheckOfJobs(t *testing.T) {
	t.Parallel()
	need(t, "gzip")
	tests := map[string]func(*testing.T){}
	for command, want := range map[string]string{
		"gzip f":          "stop: pass, ctrl-c: pass, leftovers: pass, crash: pass",
		"sort -o g f":     "stop: pass, ctrl-c: pass, leftovers: pass, crash: pass",
		"sort -o f f":     "stop: fail file, ctrl-c: fail file, leftovers: pass, crash: fail file",
		"sed -i s/a/c/ f": "stop: pass, ctrl-c: pass, leftovers: fail file, crash: pass",
		"cat ../f":        "start: error setup",
	} {
		tests[command] = func(t *testing.T) {
			if o := checkJob(t, append([]string{"--disposable", "--"}, strings.Fields(command)...)...); o.checklist() != want {
				t.Errorf("want %s\n%s", want, o.console)
			}
		}
	}
	sideBySide(t, tests)
}

func TestAJobThatReachesOutIsRunOnce(t *testing.T) {
	t.Parallel()
	need(t, "perl")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	bystander := exec.Command("cat")
	input, _ := bystander.StdinPipe()
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = input.Close(), bystander.Wait() }()
	const socket = `use IO::Socket::INET; `
	for script, says := range map[string]string{
		`open F, ">>$out/old"; print F "x"`:                                  "changed OUT/old",
		`open F, ">$out/new"`:                                                "created OUT/new",
		`unlink "$out/old"`:                                                  "removed OUT/old",
		`chmod 0600, "$out/old"`:                                             "changed OUT/old",
		`symlink "$out/old", "l"; open F, ">l"`:                              "changed OUT/old",
		`chdir $out; rename "old", "moved"`:                                  "created OUT/moved, removed OUT/old",
		`rename "$out/old", "here"; rename "here", "$out/old"`:               "changed OUT/old",
		`open F, ">$ENV{HOME}/.rc"`:                                          "created OUT/.rc",
		fmt.Sprintf(`kill "WINCH", %d`, bystander.Process.Pid):               "signalled cat (pid",
		socket + `IO::Socket::INET->new("` + listener.Addr().String() + `")`: "connected to 127.0.0.1",
		socket + `IO::Socket::INET->new(PeerAddr => "` + listener.Addr().String() + `", Timeout => 9)`: "connected to 127.0.0.1",

		`open F, "$out/old"; <F>; open G, "+<$out/old"`:                  "",
		`open F, ">$out/brief"; unlink "$out/brief"`:                     "",
		`mkdir "$ENV{HOME}/.cache"; open F, ">$ENV{HOME}/.cache/x"`:      "",
		`open F, ">$_" for "/dev/null", "/dev/stdout", "$ENV{TMPDIR}/x"`: "",
		`$child = fork or sleep 9; kill "KILL", $child; wait`:            "",
		socket + `IO::Socket::INET->new("127.0.0.1:$ENV{PORT}")`:         "",
		socket + `$l = IO::Socket::INET->new(Listen => 1, LocalAddr => "127.0.0.1"); IO::Socket::INET->new("127.0.0.1:" . $l->sockport) or die`: "",
	} {
		out := t.TempDir()
		if err := os.WriteFile(filepath.Join(out, "old"), []byte("old"), 0o644); err != nil {
			t.Fatal(err)
		}
		// With every case left out, only the first run is made.
		cmd := checkCommand(t, "--as", "job", "--only", "crash", "--", "perl", "-e", "$out = $ENV{HOME}; "+script)
		cmd.Env = append(os.Environ(), "HOME="+out)
		o := collect(t, cmd)
		if refused := o.checklist() == "start: error setup"; refused != (says != "") || !strings.Contains(o.Cases[0].words(), strings.ReplaceAll(says, "OUT", out)) {
			t.Errorf("%s: want %q\n%s", script, says, o.console)
		}
	}
}

func TestABudgetCutsASweepShort(t *testing.T) {
	t.Parallel()
	v := checkJob(t, "--only", "stop", "--budget", "1ms", "--", "sh", "-c", "for f in a b c d e; do mkdir -p $f; done").Cases[0]
	if v.Status != "pass" || v.Points.Tried == 0 || v.Points.Tried == v.Points.Total || !strings.Contains(v.words(), "--budget of 1ms") {
		t.Errorf("%+v", v)
	}
}

func TestAProgramThatEndsByItselfIsRunOnce(t *testing.T) {
	t.Parallel()
	cmd := checkCommand(t, "--", "sh", "-c", "echo >>runs")
	if o := collect(t, cmd); o.state.ExitCode() != 2 || countLines(filepath.Join(cmd.Dir, "runs")) != 1 || !strings.Contains(o.console, "--as job") {
		t.Error(o.console)
	}
}

func TestASavedJobGivesTheSameVerdicts(t *testing.T) {
	t.Parallel()
	saved := filepath.Join(t.TempDir(), "job.yaml")
	checked := checkJob(t, "--disposable", "--save", saved, "--", "sed", "-i", "s/a/c/", "f")
	if run := collect(t, sigtest("run", saved)); run.checklist() != checked.checklist() || len(run.Cases) != 4 {
		t.Errorf("%s\n%s", checked.console, run.console)
	}
}

func TestACopyIsWholeAndPrivate(t *testing.T) {
	t.Parallel()
	spec := writeSpec(t, `
defaults: {copy: data, run: [sh, -c, 'echo "start $(wc -l <starts) $(ls -A "$TMPDIR")."; echo >>starts; : >"$TMPDIR/x"; echo ready; read x']}
cases:
  - {name: fresh, steps: [wait: ready, signal: TERM], expect: {output: start 0 ., files: {$TMPDIR/x: exists}}}
  - name: kept across a restart
    steps: [wait: ready, signal: TERM, restart, wait: ready, signal: TERM]
    expect: {output: [start 0 ., start 1 x.]}
  - name: modes, times and links
    run: [sh, -c, 'stat -c "%a %Y %h" sub/a; echo x >>absolute; echo y >>"$PWD/sub/b"; cat relative']
    expect: {output: [640 86400 2, x, y]}
  - {name: a folder inside, dir: sub, run: [ls, $PWD/a, b]}
  # want: error setup
  # says: cannot copy
  - {name: no such folder, copy: missing}
  # want: error setup
  # says: over 2 GiB
  - {name: too large, copy: large}`)
	prepare := exec.Command("sh", "-ec", `mkdir -p large data/sub; truncate -s 3G large/f; cd data; : >starts; : >sub/a; ln sub/a sub/b
		chmod 640 sub/a; touch -d @86400 sub/a; ln -s sub/a relative; ln -s "$PWD/sub/a" absolute`)
	prepare.Dir = filepath.Dir(spec)
	if out, err := prepare.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	checkVerdicts(t, collect(t, sigtest("run", "--repeat", "2", spec)))
	if got := contents(t, prepare.Dir+"/data/starts") + contents(t, prepare.Dir+"/data/sub/a"); got != "" {
		t.Errorf("the folder itself now holds %q", got)
	}
}
