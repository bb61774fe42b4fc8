package verdict

import (
	"slices"
	"strings"
	"testing"

	"app/sigtest/internal/seeded"

	"pgregory.net/rapid"
)

func TestAddedLinesAreNoLackAndAChangedWordIs(t *testing.T) {
	lines := rapid.SliceOfN(rapid.StringMatching(`([ab0é]{1,2}[ ,]){1,3}\n`), 1, 8)
	seeded.Check(t, func(t *rapid.T) {
		usual := lines.Draw(t, "usual")
		at := rapid.IntRange(0, len(usual)).Draw(t, "at")
		with := func(added ...string) string { return strings.Join(slices.Concat(usual[:at], added, usual[at:]), "") }
		if line := firstLack(with(lines.Draw(t, "added")...), []string{with()}); line != 0 {
			t.Fatalf("added lines are a lack in line %d", line)
		}
		if line := firstLack(with("x no\n"), []string{with("y ok\n"), with("z ok\n")}); line != at+1 {
			t.Fatalf("got line %d, want %d", line, at+1)
		}
	})
}
