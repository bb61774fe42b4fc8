package spec_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	. "app/sigtest/harness/spec"
	"app/sigtest/harness/steps"
)

var rt = Runtime{Port: 21000, Tmp: "/t/1.", PID: 42}

func load(t *testing.T, text string) []*Case {
	t.Helper()
	cases, err := steps.Grammar().Parse("s.yaml", "/specs", []byte(text))
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return cases
}

func faults(t *testing.T, text string) Errors {
	t.Helper()
	_, err := steps.Grammar().Parse("s.yaml", "/specs", []byte(text))
	errs, ok := errors.AsType[Errors](err)
	if !ok {
		t.Fatalf("no error in:\n%.500s", text)
	}
	return errs
}

// oneCase puts lines of keys into a case, from line 3 on.
func oneCase(keys string) string {
	return "cases:\n- name: a\n  " + strings.ReplaceAll(keys, "\n", "\n  ") + "\n"
}

func TestFaultsHaveALineAndAFix(t *testing.T) {
	const ready = "run: x\nsteps:\n- wait: a\n- "
	for _, c := range []struct {
		keys string
		line int
		says string
	}{
		{"run: x\ntiemout: 1s", 4, `did you mean "timeout"?`},
		{"run: x\nwithin: 1s", 4, "belongs under expect"},
		{"run: x\nrun: y", 4, "duplicate key \"run\", first on line 3"},
		{"run: x\nRun: y", 4, "duplicate key"},
		{"run: x\ntimeout: 5", 4, "add a unit: 5s or 5ms"},
		{"run: x\ntimeout: 0s", 4, "above zero"},
		{"run: x\ntimeout: ${PORT}ms", 4, "no value until the case runs"},
		{"run: x\ntty: maybe", 4, "true or false"},
		{"dir: .", 2, "has no run"},
		{"run:", 3, "the command is empty"},
		{"run: x $NOT_SET_ANYWHERE", 3, "$NOT_SET_ANYWHERE is not set"},
		{"run: x $PROT", 3, "did you mean $PORT?"},
		{"run: x $PID", 3, "only for exec"},
		{"run: x $A\nenv: {A: $B, B: $A}", 4, "defined by"},
		{"run: x | y", 3, "sh -c"},
		{"run: x && y", 3, "sh -c"},
		{"run: x 2>log", 3, "sh -c"},
		{"run: x $(y)", 3, "sh -c"},
		{"run: x <(y)", 3, "sh -c"},
		{"run: x {a,b}", 3, "brace list"},
		{"run: x\nexpect: {files: {'a.{tmp,lock}': absent}}", 4, "would always hold"},
		{"run: x\nexpect: {files: {'part[0-9]*': absent}}", 4, "would always hold"},
		{"run: sh -c ‘a b’", 3, "curly quote"},
		{"run: x\u00a0y", 3, "no-break space"},
		{"run: x\ntty:\u00a0true", 4, "no-break space"},
		{"run: A=1 x", 3, "under env"},
		{"run: x 'y", 3, "unclosed"},
		{"run: |\n  x\n  y", 3, "more than one line"},
		{`run: [x, "\0"]`, 3, "NUL"},
		{"run: x\nfiles: {../up: a}", 4, "not under $TMP"},
		{"run: x\nignore: KILL", 4, "cannot be ignored"},
		{"run: x\nmatrix: {A: []}", 4, "empty"},
		{"run: x\nmatrix: {A: [1, 1]}", 2, "duplicate case name"},
		{"run: x\nsteps: []", 4, "empty"},
		{"run: x\nsteps: [signal: TERM]", 4, "race the target's start"},
		{ready + "signal: TREM", 6, `did you mean "TERM"?`},
		{ready + "signal: 0", 6, "unknown signal"},
		{ready + "signal:TERM", 6, "a space after the colon"},
		{ready + "restart\n- signal: TERM", 7, "race the target's start"},
		{ready + "wait: b\n  signal: TERM", 7, "its own list item"},
		{ready + "wait: b\n  to: group", 6, "goes with signal"},
		{ready + "signal: TERM\n  to: child", 7, "child needs a value"},
		{ready + "wait: ''", 6, "empty"},
		{ready + `wait: "a\nb"`, 6, "can never match"},
		{ready + `wait: {regex: "\bpanic"}`, 6, "single quotes"},
		{ready + `wait: {regex: 'a(\n|\x1b)+'}`, 6, "can never match"},
		{ready + `wait: {regex: 'costs $5'}`, 6, "can never match"},
		{"run: x\nexpect: {never: “panic”}", 4, "curly quotes"},
		{"run: x\nexpect: {never: {line: “panic”}}", 4, "curly quotes"},
		{ready + "wait: {regex: '(?=a)'}", 6, "RE2"},
		{ready + "wait: [INFO]", 6, "in quotes"},
		{ready + "wait: {port: ${PORT}}", 6, `"${PORT}"`},
		{ready + "wait: error: none", 6, "in quotes"},
		{ready + "wait: *star", 6, "in quotes"},
		{ready + "wait: !important", 6, "in quotes"},
		{ready + "wait: caf\xe9", 6, "UTF-8"},
		{ready + "request: localhost:80/a", 6, "SCHEME://HOST:PORT"},
		{ready + "request: {url: /, count: 1.9}", 6, "whole number"},
		{ready + "request: {url: /, headers: {A: \"b\\r\\nC: d\"}}", 6, "line break"},
		{ready + "key: f1", 6, "unknown key"},
		{ready + "key: ctrl-c\ntty: false", 6, "needs a terminal"},
		{ready + "hangup\n- type: a", 7, "gone after hangup"},
		{ready + "type: " + strings.Repeat("a", 4096), 6, "4095"},
		{ready + "alive: 1s\nsweep: 5", 7, "exactly one stimulus"},
		{ready + "hangup\nsweep: 5\npid1: true", 7, "excludes"},
		{"run: x\nexpect: {hang: 1s}", 4, "needs a step"},
		{ready + "hangup\nexpect: {hang: 1s, exit: 0}", 7, "excludes"},
		{"run: x\nexpect: {exit: TERM}", 4, "128+TERM"},
		{"run: x\nexpect: {exit: 256}", 4, "0 to 255"},
		{"run: x\nexpect:\n  output:\n  - audit: done", 6, "in quotes"},
		{"run: x\nexpect:\n  output:\n  - a\n  -", 7, "empty"},
		{"run: x\nexpect: {files: {a: removed}}", 4, "has none"},
		{"run: x\nexpect:\n\texit: 0", 5, "not tabs"},
	} {
		errs := faults(t, oneCase(c.keys))
		if e := errs[0]; len(errs) != 1 || e.Line != c.line || e.Fix == "" || !strings.Contains(e.Message+" "+e.Fix, c.says) {
			t.Errorf("%.60q: want one error, on line %d, with %q; got %v\nfix: %s", c.keys, c.line, c.says, errs, e.Fix)
		}
	}
}

func TestEveryFaultOfAFileIsReportedOnce(t *testing.T) {
	errs := faults(t, `defaults: {timeout: 5}
cases:
  - {name: a, run: x | y, matrix: {N: [1, 2]}}
  - {name: b, run: x, bogus: 1}
  - {name: b, run: x}
---
cases: []
`)
	var lines []int
	for _, e := range errs {
		lines = append(lines, e.Line)
	}
	if !slices.Equal(lines, []int{1, 3, 4, 5, 7}) {
		t.Errorf("got\n%v", errs)
	}
}

func TestANoBreakSpaceInTheFirstKeyIsNamed(t *testing.T) {
	if e := faults(t, "parallel:\u00a0true\n"+oneCase("run: x"))[0]; e.Line != 1 || !strings.Contains(e.Fix, "no-break space") {
		t.Errorf("%v: %s", e, e.Fix)
	}
}

func TestLimits(t *testing.T) {
	bomb := "x-0: &n0 [a, a, a, a, a, a, a, a, a, a]\n"
	variables := "run: x\nenv:\n  V0: aaaaaaaaaa"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("x-%d: &n%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*n%d,", i-1), 10))
		variables += fmt.Sprintf("\n  V%d: %s", i, strings.Repeat(fmt.Sprintf("$V%d", i-1), 10))
	}
	digits := "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]"
	matrix := strings.ReplaceAll("run: x\nmatrix: {A: D, B: D, C: D, E: D, F: D", "D", digits)
	for text, says := range map[string]string{
		strings.Repeat("#", 16<<20+1):                                        "16 MiB",
		"cases:\n" + strings.Repeat("- a\n", MaxCases+1):                     "s.yaml:100002: more than 100,000",
		"cases: [" + strings.Repeat("a,", MaxCases+1) + "]":                  "s.yaml:1: more than 100,000",
		bomb + oneCase("run: *n11"):                                          "aliases",
		"cases: &self [*self]":                                               "aliases",
		"cases: [&self {<<: *self}]":                                         "aliases",
		oneCase(variables):                                                   "variables make",
		oneCase(matrix + ", G: [1, 2]}"):                                     "100,000",
		oneCase(matrix + "}\nfiles: {a: " + strings.Repeat("a", 9000) + "}"): "too large",
		"": "empty",
	} {
		if errs := faults(t, text); !strings.Contains(errs.Error(), says) {
			t.Errorf("%.40q: want %q, got %.300v", text, says, errs)
		}
	}
}

func TestDefaultsMatricesAndAnchors(t *testing.T) {
	cases := load(t, `
x-shared: &shared {run: other, timeout: 1m}
defaults:
  run: x
  env: {A: a, B: b}
  files: {one: "1", two: "2"}
  tags: [inherited]
  expect: {exit: 3, within: 2s, never: panic, once: hello}
cases:
  - name: first
    matrix: {SIG: [HUP, 15], N: [010, 1.10]}
    env: {B: null, C: $A$N}
    files: {two: $N}
    tags: no
    steps: [wait: a, signal: $SIG]
    expect: {exit: 128+$SIG, never: fatal}
  - <<: *shared
    name: second
    timeout: 2m
    steps: [wait: {port: 8080}]
    expect: {hang: 1s}
`)
	describe := func(c *Case) string {
		files := map[string]string{}
		for _, f := range c.Files {
			files[f.Key.Value(rt)] = f.Value.Value(rt)
		}
		var env []string
		for _, v := range c.Env {
			env = append(env, fmt.Sprintf("{%s %s %t}", v.Name, v.Value.Value(rt), v.Unset))
		}
		e := c.Expect
		return fmt.Sprint(c.Name, c.Run.Args(rt), env, files, c.Tags, c.Locks, time.Duration(c.Timeout), e.Exit, time.Duration(e.Within.Length), e.Hang, len(e.Never), len(e.Once))
	}
	got := []string{describe(cases[0]), describe(cases[3]), describe(cases[4])}
	want := []string{
		"first [SIG=HUP, N=010][x] [{A a false} {B  true} {C a010 false} {N 010 false} {SIG HUP false}] map[one:1 two:010] [no] [] 30s [{129 hangup 0 16}] 2s 0s 2 1",
		"first [SIG=15, N=1.10][x] [{A a false} {B  true} {C a1.10 false} {N 1.10 false} {SIG 15 false}] map[one:1 two:1.10] [no] [] 30s [{143 terminated 0 16}] 2s 0s 2 1",
		"second[other] [{A a false} {B b false}] map[one:1 two:2] [inherited] [port 8080] 2m0s [] 10s 1s 1 1",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(cases) != 5 {
		t.Error(len(cases), diff)
	}
}

func TestSpecsAsPeopleSaveThem(t *testing.T) {
	clean := oneCase("run: |\n  x é\ntty: false\nsteps:\n- wait: {blocked: any}\n- {signal: term, to: group}\nexpect: {within: 2s}")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean": clean, "UTF-16": utf16, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"),
		"markers": "---\n" + clean + "...\n---\n", "upper case": strings.Replace(strings.ToUpper(clean), "X É", "x é", 1),
	} {
		c := load(t, text)[0]
		if !slices.Equal(c.Run.Args(rt), []string{"x", "é"}) || c.TTY || time.Duration(c.Expect.Within.Length) != 2*time.Second ||
			c.Steps[0].Action != steps.WaitForRest || c.Steps[1].Action != (steps.Signal{Signal: syscall.SIGTERM, To: "group"}) {
			t.Errorf("%s: %+v", name, c)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(oneCase("run: x '$A' \"${B:-$PORT}\"\nenv: {A: &a b, C: *a}\nmatrix: {S: [1, 2]}\nfiles: {a: b}\nsweep: 2\n" +
		"steps: [wait: {http: /, status: 200}, request: {url: /, headers: {A: b}}, exec: kill $PID, {signal: $S, to: tree}, restart]\n" +
		"expect: {exit: [128+$S, {code: 1}], output: [a, any_order: [line: b, regex: c]], files: {a: {contains: b}}}"))
	f.Add("defaults: &d {run: [x], expect: {never: a}}\ncases: [{<<: *d, name: a, steps: [alive: 1s, key: esc, type: a, hangup]}]")
	f.Fuzz(func(t *testing.T, text string) {
		cases, err := steps.Grammar().Parse("s.yaml", "/specs", []byte(text))
		if errs, ok := errors.AsType[Errors](err); ok {
			if i := slices.IndexFunc(errs, func(e *Error) bool { return e.Line < 1 || e.Fix == "" }); i >= 0 {
				t.Fatalf("no line or no fix: %v", errs[i])
			}
			return
		}
		if len(cases) == 0 {
			t.Fatal("no case and no error")
		}
		for _, c := range cases {
			if c.Name == "" || len(c.Run.Words) == 0 || slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Action == nil }) {
				t.Fatalf("an unfinished case: %+v", c)
			}
		}
	})
}

func TestMatchersThatCanMatchAreTaken(t *testing.T) {
	for _, never := range []string{`regex: 'a[^\n]*b'`, `regex: 'a\n?'`, `regex: 'a\n|b'`, `regex: '^a$|^b$'`, `regex: '\s*^a$\s*'`, `text: '“a”'`, `text: a “b” c`} {
		if got := load(t, oneCase("run: x\nexpect:\n  never:\n    "+never))[0].Expect.Never; len(got) != 1 {
			t.Errorf("%s gave %v", never, got)
		}
	}
}
