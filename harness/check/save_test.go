package check

import (
	"net/netip"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"app/sigtest/harness/spec"
	"app/sigtest/harness/steps"
	"app/sigtest/internal/seeded"
)

func anyCheck(t *rapid.T) *Check {
	flag := func(name string) bool { return rapid.Bool().Draw(t, name) }
	text := func(name string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, name) }
	word := rapid.StringOf(rapid.OneOf(rapid.RuneFrom([]rune("$\\{}:-#'\" \n,[HOME")), rapid.Rune())).
		Filter(func(s string) bool { return !strings.Contains(s, "\x00") })
	k, err := New(Options{
		Command: append([]string{"program", text("port", "$PORT", "${PORT}x", "$$PORT")}, rapid.SliceOfN(word, 0, 4).Draw(t, "args")...),
		Folder:  "/", Dir: text("dir", ".", "../$HOME: x"), As: rapid.SampledFrom([]Role{"", CLI, Service, Container}).Draw(t, "as"),
		Ready: text("ready", "", "up: $HOME"), HTTP: text("http", "", "/a?b=[c],d", "http://localhost:$PORT/"), Slow: text("slow", "", "/slow"),
		Signal: rapid.SampledFrom([]syscall.Signal{syscall.SIGTERM, syscall.SIGQUIT}).Draw(t, "signal"), Grace: 1500 * time.Microsecond, Disposable: flag("disposable"),
	})
	if err != nil {
		t.Fatal(err)
	}
	k.seen = observations{onTerminal: flag("terminal"), shell: flag("shell"), floods: flag("floods"), writesMore: flag("writes"),
		interactive: flag("interactive"), suspends: flag("suspends"), diesOfStop: flag("dies"), ownPort: flag("own port"),
		took: time.Duration(rapid.IntRange(0, 200).Draw(t, "took")) * time.Second, settles: time.Duration(rapid.IntRange(0, 1e10).Draw(t, "settles")),
		endedBy: rapid.SampledFrom([]spec.Action{nil, steps.Signal{Signal: syscall.SIGTERM}}).Draw(t, "ended by")}
	k.seen.rests = !k.seen.floods
	k.seen.address, _ = netip.ParseAddrPort(text("address", "", "0.0.0.0:80", "[::]:80", "[::1]:80", "127.0.0.2:80"))
	k.seen.listens = k.seen.address.IsValid()
	if flag("piped") {
		k.piped = new(k.seen)
	}
	return k
}

// meaning gives all of a case that bears on its verdict.
func meaning(c *spec.Case) (facts []any) {
	rt, e := spec.Runtime{Port: 21000}, c.Expect
	facts = []any{c.Name, c.Skip, c.Run.Args(rt), c.Folder(rt), c.TTY, c.PID1, c.Sweep, c.SweepCalls, c.Timeout, e.Hang.Duration, e.Allow}
	if e.Hang.Duration == 0 {
		facts = append(facts, e.Within.Length)
	}
	for _, s := range c.Steps {
		facts = append(facts, s.Action.Describe(rt), s.Timeout, s.Optional)
	}
	for _, exit := range e.Exit {
		facts = append(facts, exit.Code, exit.Signal, exit.Class)
	}
	for _, never := range e.Never {
		facts = append(facts, never.Shown(rt))
	}
	return facts
}

func TestASavedSpecLoadsAsTheCasesThatRan(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		k := anyCheck(t)
		text := Seal(k.Spec())
		loaded, err := steps.Grammar().Parse("", "/", []byte(text))
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		for i, q := range questions {
			ran, saved := meaning(k.newCase(q)), meaning(loaded[i])
			// A bare path is saved as the URL that it stands for.
			if diff := cmp.Diff(ran, saved, cmp.Transformer("url", withoutOwnAddress)); diff != "" {
				t.Fatalf("%s\n%s", diff, text)
			}
		}
		if !Untouched(text) || !Untouched(strings.ReplaceAll(text, "\n", "\r\n")) || Untouched(text+"#") {
			t.Fatalf("the seal does not hold:\n%s", text)
		}
	})
}

func withoutOwnAddress(text string) string {
	return strings.ReplaceAll(text, "http://127.0.0.1:21000", "")
}
