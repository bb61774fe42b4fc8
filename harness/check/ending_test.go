package check

import "testing"

func TestCommonEnding(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{"row 1\nEND\n", "row 2\nEND\n", "END\n"},
		{"tick\ntick\n", "tick\ntick\n", "tick\ntick\n"},
		{"at 12:01\n", "at 12:02\n", ""},
		{"a}\n}\n1}\n", "a}\n}\n2}\n", ""},
		{"", "", ""},
	} {
		if got := commonEnding(c.a, c.b); got != c.want {
			t.Errorf("%q and %q give %q, want %q", c.a, c.b, got, c.want)
		}
	}
}
