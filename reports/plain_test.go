package reports

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"app/sigtest/internal/seeded"

	"pgregory.net/rapid"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		`plain, with C:\dir and a::b [x]`: `plain, with C:\dir and a::b [x]`,
		"日本語 é \ufffd 👩\u200d🔧":           "日本語 é \ufffd 👩\u200d🔧",
		"\x1b[31mred\x00\x7f":             `\x1b[31mred\x00\x7f`,
		"a\r\nb\tc":                       `a\r\nb    c`,
		"\xff\xe6\x97":                    `\xff\xe6\x97`,
		"\u009b\u202e\u2028\U000e0001":    `\u009b\u202e\u2028\U000e0001`,
		"::error::x":                      `\::error::x`,
		"\t\u00a0\u200d::x":               "    \u00a0\u200d\\::x",
		"a ##[error] ###vso[b] ## [c]":    `a ##\[error] ###vso\[b] ## [c]`,
	} {
		same(t, Plain(text), want)
	}
}

func drawText(t *rapid.T) func() string {
	raw := rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 3), func(b []byte) string { return string(b) })
	pieces := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(traps), rapid.SampledFrom(traps), rapid.StringN(0, 3, -1), raw), 0, 8)
	return func() string { return strings.Join(pieces.Draw(t, "text"), "") }
}

// obeyed matches what a terminal or a CI log would act on.
var obeyed = regexp.MustCompile(`(?m)[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}\x{2028}\x{2029}]|^[\pZ]*::|##(vso)?\[`)

func inert(t *rapid.T, name, text string) {
	if found := obeyed.FindString(text); found != "" || !utf8.ValidString(text) {
		t.Fatalf("%s holds %q or invalid UTF-8:\n%q", name, found, text)
	}
}

func TestPlainGivesOneInertLine(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		line := Plain(drawText(t)())
		inert(t, "Plain", line)
		same(t, strings.Count(line, "\n"), 0)
		same(t, Plain(line), line)
	})
}

func TestTextStaysTextInEveryReport(t *testing.T) {
	command := regexp.MustCompile(`(?m)^::error (file=[^:,\n]*,line=3,)?title=[^:,\n]*::`)
	testLine := regexp.MustCompile(`(?m)^[^#]`)
	seeded.Check(t, func(t *rapid.T) {
		run := hostileRun(drawText(t))
		for name, write := range everyReport() {
			text := render(t, write, run)
			switch name {
			case "annotations":
				same(t, strings.Count(text, "\n"), 2)
				same(t, len(command.FindAllString(text, -1)), 2)
				text = command.ReplaceAllString(text, "command ")
			case "tap":
				same(t, len(testLine.FindAllString(text, -1)), 2+len(run.Cases))
			case "junit":
				same(t, len(parseJUnit(t, text)), len(run.Cases))
				same(t, strings.Contains(text, "[[ATTACHMENT|"), false)
			case "html":
				same(t, strings.Count(text, "<script"), 1)
				same(t, strings.Count(text, "<img")+strings.Count(text, "<!--"), 0)
			}
			inert(t, name, text)
		}
	})
}

func TestJSONKeepsTextExactly(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		name := drawText(t)()
		var got struct{ Cases []struct{ Name string } }
		must(t, json.Unmarshal([]byte(render(t, JSON, runOf(pass(name)))), &got))
		same(t, got.Cases[0].Name, string([]rune(name))) // JSON has no way to write an invalid byte
	})
}

func TestWrappingKeepsEveryWord(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-z]{1,20}`), 1, -1).Draw(t, "words")
		p := printer{margin: indent, width: rapid.IntRange(40, 100).Draw(t, "width")}
		p.labelled(normal, "fix", strings.Join(words, " "))
		same(t, strings.Fields(string(p.buf))[1:], words)
		for _, line := range lines(string(p.buf)) {
			if len(line) > p.width {
				t.Fatalf("%q is wider than %d", line, p.width)
			}
		}
	})
}
