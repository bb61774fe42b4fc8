package verdict

import (
	"testing"

	"sigtest/harness/match"
	"sigtest/harness/record"
)

func TestFiles(t *testing.T) {
	state := func(state string) string { return "expect: {files: {f: " + state + "}}" }
	file := func(f record.File) change {
		return func(r *record.Record, _ *record.Run) { r.Files = []record.File{f} }
	}
	there, missing := file(record.File{There: true}), file(record.File{})
	checkRows(t, []row{
		{name: "exists", keys: state("exists"), change: there, want: "pass"},
		{name: "does not", keys: state("exists"), change: missing, want: "fail file", says: "the case's folder is /specs"},
		{name: "absent", keys: state("absent"), change: missing, want: "pass"},
		{name: "is not", keys: state("absent"), change: there, want: "fail file"},
		{name: "removed", keys: state("removed"), change: file(record.File{AtStimulus: true}), want: "pass"},
		{name: "left", keys: state("removed"), change: file(record.File{AtStimulus: true, There: true}), want: "fail file"},
		{name: "never there", keys: state("removed"), change: missing, want: "fail file", says: "not there at the first stimulus"},
		{name: "contains", keys: state("{contains: x}"), change: file(record.File{There: true, Contains: true}), want: "pass"},
		{name: "lacks", keys: state("{contains: x}"), change: file(record.File{There: true, Size: 4}), want: "fail file", says: "its 4 bytes do not"},
		{name: "out of sight", keys: state("absent"), change: file(record.File{Unseen: "permission denied"}), want: "error setup"},
	})
}

func TestWanting(t *testing.T) {
	for keys, want := range map[string]bool{"{files: {f: exists}}": true, "{files: {f: absent}}": false, "{never: a, files: {f: absent}}": true} {
		seen := &record.Record{Files: []record.File{{}}, Output: &record.Output{}}
		if got := Wanting(loadCase(t, "expect: "+keys), seen); got != want {
			t.Errorf("%s: got %t", keys, got)
		}
	}
	if !Wanting(loadCase(t, "expect: {output: a}"), &record.Record{Output: &record.Output{Tally: match.Tally{Missing: []int{0}}}}) {
		t.Error("a missing line is not wanted")
	}
}
