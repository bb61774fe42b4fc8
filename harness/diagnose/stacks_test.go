package diagnose

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// The dumps are of e2e's hangs and Hangs.java.
func readDump(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata/dumps", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var dumps = []struct{ name, deadlock, shows, hides string }{
	{"go-two-locks", "goroutine 1 (main.lock) waits in sync.Mutex.Lock and goroutine", "main.lock  main.go:", "runtime.gopark"},
	{"go-holder-on-timer", "", "[chan receive]", "os/signal"},
	{"go-tick-with-no-handler", "", "main.main  main.go:", "0x"},
	{"jdk8-exit-under-monitor", `"closer" waits for a lock held by "main"`, "- locked <", "Finalizer"},
	{"jdk8-two-locks", `which waits for one held by`, `"worker" BLOCKED`, "Found one"},
	{"jdk17-exit-in-hook", `hook "closer" calls System.exit`, `"SIGTERM handler" WAITING`, "Common-Cleaner"},
	{"jdk17-exit-under-lock", `"closer" waits for a lock held by "main"`, "ReentrantLock.lock", "Compiler"},
	{"jdk17-hook-starts-exit", "", `"exiter" BLOCKED`, "Reference Handler"},
}

func TestRealDumps(t *testing.T) {
	for _, d := range dumps {
		// The program's own output may come first.
		s := parseStacks("\"quoted\" text\ngoroutine pool stopped\n\n"+readDump(t, d.name), true)
		if !strings.Contains(s.deadlock, d.deadlock) || (s.deadlock == "") != (d.deadlock == "") ||
			!strings.Contains(s.text, d.shows) || strings.Contains(s.text, d.hides) || s.noHandlers != (d.name == "go-tick-with-no-handler") {
			t.Errorf("%s: got %+v", d.name, s)
		}
	}
}

func TestThreadIDsMayWrapAround(t *testing.T) {
	const pidMax = 32768
	id := regexp.MustCompile(`nid=0x[0-9a-f]+`)
	for _, d := range dumps {
		dump := readDump(t, d.name)
		value := func(field string) int64 {
			n, _ := strconv.ParseInt(strings.TrimPrefix(field, "nid="), 0, 64)
			return n
		}
		for _, lowest := range id.FindAllString(dump, -1) {
			wrapped := id.ReplaceAllStringFunc(dump, func(field string) string {
				return fmt.Sprintf("nid=%#x", (value(field)-value(lowest)+pidMax)%pidMax+1)
			})
			if got, want := parseStacks(wrapped, true), parseStacks(dump, true); got != want {
				t.Errorf("%s, wrapped at %s: got %+v, want %+v", d.name, lowest, got, want)
			}
		}
	}
}

// What is missing may be the thread that is at work.
func TestACutDumpGivesNoVerdict(t *testing.T) {
	for _, name := range []string{"go-holder-on-timer", "jdk17-hook-starts-exit"} {
		dump := readDump(t, name)
		for end := range len(dump) {
			if s := parseStacks(dump[:end], true); s.deadlock != "" || s.noHandlers {
				t.Fatalf("%s cut at %d: got %+v", name, end, s)
			}
		}
	}
}

func TestEqualStacksAreGroupedAndTheRestBounded(t *testing.T) {
	var dump strings.Builder
	for id := range 1000 {
		fmt.Fprintf(&dump, "goroutine %d [select]:\nmain.f%d()\n\t/src/main.go:7 +0x1d\n\n", id+1, id%100)
	}
	text := parseStacks(dump.String(), false).text
	if !strings.HasPrefix(text, "  goroutine 1 [select] and 9 more like it\n    main.f0  main.go:7\n") || !strings.HasSuffix(text, "and 88 more stacks\n") {
		t.Error(text)
	}
}

func FuzzStacks(f *testing.F) {
	for _, d := range dumps {
		f.Add(readDump(f, d.name), false)
	}
	f.Fuzz(func(t *testing.T, dump string, timers bool) {
		s := parseStacks(dump, timers)
		if (s.deadlock == "") != (s.fix == "") || strings.Count(s.text, "\n") > 1000 {
			t.Errorf("got %+v", s)
		}
		if strings.Contains(s.deadlock, "\n") {
			t.Errorf("the cause has more than one line: %q", s.deadlock)
		}
	})
}
