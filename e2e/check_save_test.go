package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func contents(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestASavedSpecGivesTheSameVerdictsFromAnywhere(t *testing.T) {
	t.Parallel()
	need(t, "python3")
	cmd := checkCommand(t, "--save", "new/folder/tool.yaml", "--skip", "stop-twice,suspend,hangup", "--", "python3", "tool.py", "dirty")
	if err := os.WriteFile(filepath.Join(cmd.Dir, "tool.py"), []byte(contents(t, "testdata/check/tool.py")), 0o644); err != nil {
		t.Fatal(err)
	}
	checked := collect(t, cmd)
	moved := filepath.Join(t.TempDir(), "moved")
	if err := os.Rename(cmd.Dir, moved); err != nil {
		t.Fatal(err)
	}
	saved := filepath.Join(moved, "new/folder/tool.yaml")
	const want = "stop: fail terminal, ctrl-c: fail terminal, closed-stdout: pass, harmless: pass"
	if run := collect(t, sigtest("run", saved)); checked.checklist() != want || run.checklist() != want || len(run.Cases) != len(checked.Cases) {
		t.Errorf("%s\n%s", checked.console, run.console)
	}
}

func TestSaveReplacesOnlyWhatCheckWrote(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "spec.yaml")
	save := func(script string) (status int) {
		cmd := checkCommand(t, "--save", path, "--only", "stop", "--", "sh", "-c", script, path)
		_ = cmd.Run() // the status is the answer
		return cmd.ProcessState.ExitCode()
	}
	if save("exec server") != 0 || save("exec server -stop abrupt") != 0 || !strings.Contains(contents(t, path), "abrupt") {
		t.Fatal("an untouched spec was not replaced")
	}
	written := contents(t, path)
	if save(`echo "# mine" >> "$0"; exec server`) != 2 || contents(t, path) != written+"# mine\n# mine\n" { // It is surveyed on a terminal and on pipes.
		t.Error("an edit made during the first run was lost")
	}
	for _, text := range []string{strings.Replace(written, "10s", "20s", 1), written + "# mine\n", "notes\n"} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if save("exec server") != 2 || contents(t, path) != text {
			t.Errorf("this was lost:\n%s", text)
		}
	}
}

// Users keep such files. Never write these anew.
func TestASpecSavedByTheFirstReleaseStillRuns(t *testing.T) {
	t.Parallel()
	need(t, "node")
	const want = "stop: pass, idle-connection: pass, crash-restart: pass"
	if o := collect(t, sigtest("run", "--filter", "^(stop|idle-connection|crash-restart)$", "testdata/check/saved-service.yaml")); o.checklist() != want {
		t.Error(o.console)
	}
	if out, err := exec.Command(binary, "list", "testdata/check").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestArgumentsReachTheProgramUnchanged(t *testing.T) {
	t.Parallel()
	args := []string{"", "$HOME", "${HOME:-x}", `\$HOME`, `\\$PORT`, "$$", "$$PORT", "$PORTS", "echo $PORT", `"it's"`, "a\nb\n", " a\tb ", "\r", "\x1b[0m",
		"- a: b", "#x", "[a, b]", "{a}", "*a", "&a", "!a", "null", "~", "no", "010", "1.10", "<<", "é\u2028\u0085", "--json", "--", "-v",
		strings.Repeat("long ", 100)}
	const script = `printf '%s\0' "$@" >> args; exec server`
	cmd := checkCommand(t, slices.Concat([]string{"--only", "stop", "--save", "s.yaml", "--", "sh", "-c", script, "sh"}, args)...)
	checked := collect(t, cmd)
	run := collect(t, sigtest("run", filepath.Join(cmd.Dir, "s.yaml")))
	if got := contents(t, filepath.Join(cmd.Dir, "args")); got != strings.Repeat(strings.Join(args, "\x00")+"\x00", 4) {
		t.Errorf("got %q\n%s\n%s", got, checked.console, run.console)
	}
}

func TestAnInterruptDuringTheFirstRunLeavesNothing(t *testing.T) {
	t.Parallel()
	cmd := withDefaultSignals(checkCommand(t, "--ready", "never", "--save", "s.yaml", "--",
		"sh", "-c", `trap "" INT TERM; exec 3>"$BEACON"; echo up >&3; exec sleep 1000`))
	b, tmp := newBeacon(t, cmd)
	wait := begin(t, cmd)
	b.expect(t, "up")
	_ = cmd.Process.Signal(syscall.SIGINT)
	if o := wait(); !diedOf(o.state, syscall.SIGINT) || o.checklist() != "start: error setup" {
		t.Errorf("%v:\n%s", o.state, o.console)
	}
	saved, _ := os.ReadDir(cmd.Dir)
	if left, _ := os.ReadDir(tmp); b.rest() != "" || len(left)+len(saved) > 0 {
		t.Errorf("left %v %v", left, saved)
	}
}
