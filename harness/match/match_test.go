package match

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"app/sigtest/internal/seeded"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "300")
	os.Exit(m.Run())
}

// item is a pattern in the reference's terms.
type item struct {
	kind Kind
	text string
}

func (i item) compile() *Pattern {
	p, err := Compile(i.kind, i.text)
	if err != nil {
		panic(err)
	}
	return p
}

func (i item) end(line string) int {
	expr := i.text
	if i.kind != Regex {
		expr = regexp.QuoteMeta(expr)
	}
	if i.kind == Line {
		expr = "^" + expr + "$"
	}
	if at := regexp.MustCompile(expr).FindStringIndex(line); at != nil {
		return at[1]
	}
	return -1
}

type question struct {
	groups [][]item
	exact  bool
	counts []item
	waits  []item
}

type answer struct {
	Ordered bool
	Counts  []int
	Waited  int
}

// reference answers from the whole text, by trying everything.
func (q question) reference(raw string) answer {
	text := regexp.MustCompile("\x1b\\[[0-9;?]*[a-z]").ReplaceAllString(strings.ReplaceAll(raw, "\r", ""), "")
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	a := answer{Ordered: q.assign(q.groups, lines)}
	for _, i := range q.counts {
		a.Counts = append(a.Counts, len(slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return i.end(line) < 0 })))
	}
	for _, line := range lines {
		for first := true; a.Waited < len(q.waits) && (first || line != "" && q.waits[a.Waited].kind != Line) && q.waits[a.Waited].end(line) >= 0; first = false {
			line = line[q.waits[a.Waited].end(line):]
			a.Waited++
		}
	}
	return a
}

func (q question) assign(groups [][]item, lines []string) bool {
	switch {
	case len(groups) > 0 && len(groups[0]) == 0:
		return q.assign(groups[1:], lines)
	case len(lines) == 0:
		return len(groups) == 0
	case (!q.exact || lines[0] == "") && q.assign(groups, lines[1:]):
		return true
	case len(groups) == 0:
		return false
	}
	for at, i := range groups[0] {
		rest := append([][]item{slices.Delete(slices.Clone(groups[0]), at, at+1)}, groups[1:]...)
		if i.end(lines[0]) >= 0 && q.assign(rest, lines[1:]) {
			return true
		}
	}
	return false
}

func compileAll(items []item) (patterns []*Pattern) {
	for _, i := range items {
		patterns = append(patterns, i.compile())
	}
	return patterns
}

func (q question) streamed(pieces []string) answer {
	rules := Rules{Exact: q.exact, Once: compileAll(q.counts)}
	for _, group := range q.groups {
		rules.Groups = append(rules.Groups, compileAll(group))
	}
	var cleaner Cleaner
	var waits Waits
	expect := NewExpect(rules)
	source, cursor := NewSource(expect, ""), waits.NewCursor("")
	waits.Arm(compileAll(q.waits))
	for _, piece := range pieces {
		text := cleaner.Clean([]byte(piece))
		source.Write(text)
		cursor.Write(text)
	}
	source.Close()
	cursor.Close()
	seen := expect.Tally()
	a := answer{Ordered: seen.Missing == nil && seen.Extra.Count == 0, Waited: waits.Matched()}
	for _, hits := range seen.Once {
		a.Counts = append(a.Counts, hits.Count)
	}
	return a
}

func drawQuestion(t *rapid.T) question {
	literal := []item{{Text, "a"}, {Text, "b"}, {Text, "ab"}, {Text, "bab"}, {Line, "a"}, {Line, "ab"}, {Regex, "a[ab]"}, {Regex, "^b"}}
	// A wait also sees an unfinished line, so one with $ rightly depends on the split.
	every := rapid.SampledFrom(append([]item{{Regex, "a$"}, {Regex, "^a+b$"}, {Regex, `\bb`}}, literal...))
	return question{
		groups: rapid.SliceOfN(rapid.SliceOfN(every, 1, 3), 0, 2).Draw(t, "groups"),
		exact:  rapid.Bool().Draw(t, "exact"),
		counts: rapid.SliceOfN(every, 0, 2).Draw(t, "counts"),
		waits:  rapid.SliceOfN(rapid.SampledFrom(literal), 0, 3).Draw(t, "waits"),
	}
}

func TestEverySplitAgreesWithTheReference(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		q := drawQuestion(t)
		raw := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "ab\n", "a\n", "\n", "\r", "\x1b[m"}), 0, 8).Draw(t, "output"), "")
		for len(raw) > 9 || strings.HasSuffix(raw, "\x1b[") || strings.HasSuffix(raw, "\x1b") {
			raw = raw[:len(raw)-1]
		}
		want := q.reference(raw)
		for cuts := range 1 << max(len(raw)-1, 0) {
			var pieces []string
			from := 0
			for at := range len(raw) {
				if cuts>>at&1 == 1 || at == len(raw)-1 {
					pieces, from = append(pieces, raw[from:at+1]), at+1
				}
			}
			if got := q.streamed(pieces); got.Ordered != want.Ordered || got.Waited != want.Waited || !slices.Equal(got.Counts, want.Counts) {
				t.Fatalf("%q: got %+v, want %+v", pieces, got, want)
			}
		}
	})
}

func chop(text string, size int) (pieces []string) {
	for piece := range slices.Chunk([]byte(text), size) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

func TestLongLinesAgreeWithTheReference(t *testing.T) {
	filler := strings.Repeat("x", longLine+4000)
	items := []item{{Text, "xab"}, {Line, "ab"}, {Regex, "^x+ab"}, {Regex, "^ab"}, {Regex, "bx+a"}, {Regex, "^x"}, {Text, "ax"}}
	for _, raw := range []string{filler + "ab\nab\n", "ab" + filler + "ab", filler + "ab" + filler + "a\n"} {
		for at, first := range items {
			q := question{groups: [][]item{{first}}, waits: []item{first, items[(at+1)%len(items)]}, counts: []item{first, {Regex, "a$"}}}
			want := q.reference(raw)
			for _, size := range []int{4095, len(filler) + 1} {
				if diff := cmp.Diff(want, q.streamed(chop(raw, size))); diff != "" {
					t.Errorf("%v on %d bytes in pieces of %d:\n%s", first, len(raw), size, diff)
				}
			}
		}
	}
}

func TestAnEndlessLineTakesBoundedMemory(t *testing.T) {
	var waits Waits
	source := NewSource(NewExpect(Rules{Never: compileAll([]item{{Text, "y"}, {Regex, "y.*z"}})}), "")
	cursor := waits.NewCursor("")
	waits.Arm(compileAll([]item{{Regex, `y\d+`}}))
	piece := []byte(strings.Repeat("x", 64<<10))
	for range 1000 {
		source.Write(piece)
		cursor.Write(piece)
	}
	held := cap(source.partial) + cap(cursor.line) + cap(cursor.long.tail)
	for _, s := range source.long {
		held += cap(s.tail)
	}
	if held > 2<<20 {
		t.Errorf("it holds %d bytes", held)
	}
	source.Write([]byte("y1"))
	cursor.Write([]byte("y1"))
	if waits.Peek(); waits.Matched() != 1 {
		t.Error("the end of the unfinished line did not match")
	}
	source.Close()
	cursor.Close()
}

func TestCleaner(t *testing.T) {
	for raw, want := range map[string]string{
		"a\x1b(Bb\x1b7c\x1b]0;title\x1b\\d\x1bPq\ae": "abcde",
		"\x1b]unfinished\nnext\x1b[\nlast":           "\nnext\nlast",
		"\x1b]title\x1b[1mbold":                      "bold",
		"é\x9b\x00":                                  "é\x9b\x00",
		"a\x1b[Cb\x1b[2Cc\x1b[9C\nd":                 "a b  c\nd",
		"1é\x1b[3b\n\x1b[3b":                         "1éééé\n",
	} {
		if text := string(new(Cleaner).Clean([]byte(raw))); text != want {
			t.Errorf("%q gives %q", raw, text)
		}
	}
}

func TestEchoIsRemovedOnceWhereverItIsSplit(t *testing.T) {
	const raw = "h hi\r\nhi\r\n"
	for size := 1; size <= len(raw); size++ {
		var echo Echo
		echo.Expect([]byte("hi\r\n"))
		got := ""
		for _, piece := range chop(raw, size) {
			before, found, after := echo.Cut([]byte(piece))
			got += string(before) + strings.ToUpper(string(found)) + string(after)
		}
		if got != "h HI\r\nhi\r\n" || echo.Pending() {
			t.Errorf("in pieces of %d: %q", size, got)
		}
	}
}

// FuzzSplits checks that no split changes a verdict, for any bytes and pattern.
func FuzzSplits(f *testing.F) {
	f.Add("ready\r\n\x1b[1mhook a\x1b[0m\nhook b", "hook", "^h.*[ab]$", uint8(3))
	f.Fuzz(func(t *testing.T, raw, text, regex string, size uint8) {
		if _, err := Compile(Regex, regex); err != nil || text == "" || strings.Contains(text, "\n") {
			return
		}
		items := []item{{Text, text}, {Regex, regex}, {Line, text}}
		q := question{groups: [][]item{items[:2], items[2:]}, exact: size%2 == 0, counts: items, waits: []item{items[0], items[2]}}
		if diff := cmp.Diff(q.streamed([]string{raw}), q.streamed(chop(raw, int(size)+1))); diff != "" {
			t.Error(diff)
		}
	})
}
