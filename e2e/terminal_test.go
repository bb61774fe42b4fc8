package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// checkFolder runs each spec of a folder, with the comments of TestVerdicts.
func checkFolder(t *testing.T, folder string) {
	t.Helper()
	checkVerdicts(t, collect(t, sigtest("run", folder)))
}

// compileC builds a C program beside the binary.
func compileC(t *testing.T, source string) {
	t.Helper()
	need(t, "gcc")
	program := filepath.Join(filepath.Dir(binary), strings.TrimSuffix(filepath.Base(source), ".c"))
	if out, err := exec.Command("gcc", "-pthread", "-o", program, source).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestTheTerminalAndStreams(t *testing.T) {
	t.Parallel()
	need(t, "python3")
	checkFolder(t, "testdata/terminal")
}

func TestAFullScreenFailureShowsItsLastScreen(t *testing.T) {
	t.Parallel()
	need(t, "python3")
	menu, _ := filepath.Abs("testdata/terminal/menu.py")
	o := collect(t, sigtest("run", writeSpec(t, `
defaults: {run: python3 `+menu+`}
cases:
  - {name: while it is up, steps: [wait: Main menu, key: tab, wait: {screen: "key: tab"}, {wait: never, timeout: 100ms}]}
  - {name: after its end, steps: [wait: Main menu, key: tab, wait: {screen: "key: tab"}, type: q], expect: {exit: 1}}`)))
	for _, v := range o.Cases {
		var screen []string
		for _, e := range v.Events {
			if e.Kind == "screen" {
				screen = append(screen, e.Text)
			}
		}
		if got := strings.Join(screen, "|"); got != "Main menu||    last key: tab" {
			t.Errorf("%s: %q\n%s", v.Name, got, o.console)
		}
	}
}

var compileRemedies sync.Once

func needRemedies(t *testing.T) {
	t.Helper()
	need(t, "gcc")
	compileRemedies.Do(func() {
		compileC(t, "testdata/remedies/journal.c")
		compileC(t, "testdata/remedies/supervise.c")
	})
}

func TestCausesByTrial(t *testing.T) {
	t.Parallel()
	need(t, "python3", "node")
	needRemedies(t)
	checkFolder(t, "testdata/remedies")
}

func TestVirtualThreadsAreNoDeadlock(t *testing.T) {
	t.Parallel()
	if os.Getenv("JAVA21_HOME") == "" {
		missing(t, "needs JAVA21_HOME")
	}
	source, _ := filepath.Abs("testdata/remedies/Hooks.java")
	checkFolder(t, writeSpec(t, `
defaults:
  run: $JAVA21_HOME/bin/java -cp $TMP Hooks $HOW $MILLIS
  setup: $JAVA21_HOME/bin/javac -J-XX:TieredStopAtLevel=1 -d $TMP `+source+`
  tty: false
  steps: [wait: ready, type: "quit\n"]
  expect: {within: 1s}
cases:
  # want: fail hang
  - {name: waits for a slow one, matrix: {HOW: [join, lock]}, env: {MILLIS: 60000}}
  # want: fail hang/deadlock
  - {name: joins the thread that exits, env: {HOW: main, MILLIS: 0}}`))
}
