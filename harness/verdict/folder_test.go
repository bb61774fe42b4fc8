package verdict

import (
	"crypto/sha256"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
	"unique"

	"app/sigtest/harness/record"
	"app/sigtest/harness/result"
)

// changesOf reads "f:old>new g:>new h:old>", where no text is no file, - an empty one, % begins a binary one and / ends a line.
func changesOf(text string) record.Changes {
	entry := func(content string) record.Entry {
		if content == "" {
			return record.Entry{}
		}
		content = strings.TrimPrefix(content, "-")
		outline := regexp.MustCompile(`\d+`).ReplaceAllString(content, "0")
		e := record.Entry{There: true, Size: int64(len(content)), Digest: sha256.Sum256([]byte(content)),
			Outline: sha256.Sum256([]byte(outline))}
		if !strings.HasPrefix(content, "%") {
			e.Text = unique.Make(strings.ReplaceAll(outline, "/", "\n"))
		}
		return e
	}
	changes := record.Changes{}
	for _, item := range strings.Fields(text) {
		name, contents, _ := strings.Cut(item, ":")
		was, now, _ := strings.Cut(contents, ">")
		changes[name] = record.Difference{Was: entry(was), Now: entry(now)}
	}
	return changes
}

// leaves gives a run that died of TERM, and the references, which | divides.
func leaves(references, left string, afterRerun ...string) change {
	return func(r *record.Record, run *record.Run) {
		run.End.Signal = syscall.SIGTERM
		of := func(text string) *record.Record {
			return &record.Record{Folder: &record.Folder{Left: changesOf(text)}, Files: []record.Files{{Changes: changesOf(text)}}}
		}
		for text := range strings.SplitSeq(references, "|") {
			r.Part.References = append(r.Part.References, of(text))
		}
		r.Folder = of(left).Folder
		for _, text := range afterRerun {
			r.Folder.Rerun = &record.Rerun{Left: changesOf(text), End: &record.Status{}}
		}
	}
}

func TestRecovers(t *testing.T) {
	const keys, content = "expect: {recovers: true}", "expect: {recovers: content}"
	long := strings.Repeat("x", 100)
	checkRows(t, []row{
		{name: "done", keys: keys, change: leaves("f:old>new", "f:old>new extra:>x"), want: "pass"},
		{name: "mended", keys: keys, change: leaves("f:old>new", "f:old>-", "f:old>new"), want: "pass"},
		{name: "not mended", keys: keys, change: leaves("f:old>new", "f:old>-", "f:old>-"), want: "fail file", says: "f is empty (it had 3 bytes"},
		{name: "refused", keys: keys, change: leaves("f:old>new", "lock:>-", "lock:>-"), want: "fail file", says: "also left:\n  lock"},
		{name: "done twice", keys: keys, change: leaves("f:a>ab g:>x", "f:a>ab", "f:a>abb g:>x"), want: "fail file"},
		{name: "a bystander is damaged", keys: keys, change: leaves("f:>x", "g:old>", "f:>x g:old>"), want: "fail file", says: "leaves it alone"},
		{name: "exit 0 gets no second run", keys: keys, change: all(leaves("f:>x", ""), diesOf(0)), want: "fail file", says: "claims to be done"},
		{name: "an input that is still there is extra", keys: keys, change: leaves("f:old> z:>x", "z:>x"), want: "pass"},
		{name: "a timestamp", keys: keys, change: leaves("f:>1|f:>2", "f:>3"), want: "pass"},
		{name: "cut short beside one", keys: keys, change: leaves("f:>1"+long+"|f:>2"+long, "f:>3", "f:>3"), want: "fail file"},
		{name: "the old bytes of a file that varies", keys: keys, change: all(leaves("f:0>1|f:0>2", ""), diesOf(0)), want: "fail file"},
		{name: "other text beside a timestamp", keys: keys, change: all(leaves("f:>1,ok|f:>2,ok", "f:>3,aborted"), diesOf(0)), want: "fail file", says: "f lacks text"},
		{name: "the same under a random name", keys: keys, change: all(leaves("1.out:>1,ok|2.out:>2,ok", "3.out:>3,aborted"), diesOf(0)), want: "fail file"},
		{name: "more text beside one", keys: keys, change: all(leaves("f:>1,ok|f:>2,ok", "f:>3,term,ok"), diesOf(0)), want: "pass"},
		{name: "a random word", keys: keys, change: all(leaves("f:>ab,ok|f:>cd,ok", "f:>ef,ok"), diesOf(0)), want: "pass"},
		{name: "a word that is elsewhere too", keys: keys, change: all(leaves("f:>1/ok/ok|f:>2/ok/ok", "f:>3/ok/no"), diesOf(0)), want: "fail file", says: "after line 3"},
		{name: "a last bracket", keys: keys, change: all(leaves("f:>[1,"+long+"]|f:>[2,"+long+"]", "f:>[3,"+long), diesOf(0)), want: "fail file"},
		{name: "a last row", keys: keys, change: all(leaves("f:>"+long+"/1/2/|f:>"+long+"/3/2/", "f:>"+long+"/4/"), diesOf(0)), want: "fail file"},
		{name: "a word in a number's place", keys: keys, change: all(leaves("f:>1,ok|f:>2,ok", "f:>x,ok"), diesOf(0)), want: "pass"},
		{name: "random words that agree by chance", keys: keys, change: all(leaves("f:>a,a,a,a,a|f:>b,b,a,b,b", "f:>b,b,b,b,b"), diesOf(0)), want: "pass"},
		{name: "random text before its usual end", keys: keys, change: all(leaves("f:>a,b;end|f:>ccc;end", "f:>d,e,f;end"), diesOf(0)), want: "pass"},
		{name: "random text before another", keys: keys, change: all(leaves("f:>a,b;end|f:>ccc;end", "f:>d,e,f;cut"), diesOf(0)), want: "fail file"},
		{name: "a log that tells of the signal", keys: keys, change: all(leaves("f.log:>1,ok|f.log:>2,ok", "f.log:>3,stopped"), diesOf(0)), want: "pass"},
		{name: "a binary file without its trailer", keys: keys, change: all(leaves("f:>%a"+long+"|f:>%b"+long, "f:>%c"+long[8:]), diesOf(0)), want: "fail file"},
		{name: "one that compresses better", keys: keys, change: all(leaves("f:>%a"+long+"|f:>%b"+long, "f:>%c"+long[2:]), diesOf(0)), want: "pass"},
		{name: "a log of two runs", keys: keys, change: leaves("f:>1x|f:>2x", "f:>3x4x"), want: "pass"},
		{name: "exit 0 with the input still there", keys: keys, change: all(leaves("f:old>", ""), diesOf(0)), want: "fail file"},
		{name: "emptied before it is archived", keys: content, change: leaves("q:old>- a:>old", "q:old>-", "q:old>- a:>-"), want: "fail file"},
		{name: "a random name", keys: keys, change: leaves("1.out:>x|2.out:>x", "3.out:>x"), want: "pass"},
		{name: "none of that", keys: keys, change: leaves("1.out:>x|2.out:>x", "", "3.out:>-"), want: "fail file", says: "no whole new *.out"},
		{name: "TMPDIR is no output", keys: keys, change: leaves("$TMPDIR/cache:>x", ""), want: "pass"},
		{name: "the input is whole", keys: content, change: leaves("f:old> z:>new", "z:>-", "z:>-"), want: "pass"},
		{name: "the input is gone", keys: content, change: leaves("f:old> z:>new", "f:old> z:>-", "f:old> z:>-"), want: "fail file", says: "nowhere in the folder"},
		{name: "under another name", keys: content, change: leaves("f:old>new", "f:old> t:>new", "f:old> t:>new"), want: "pass"},
	})
}

func TestLeftovers(t *testing.T) {
	const keys = "expect: {leftovers: none}"
	checkRows(t, []row{
		{name: "none", keys: keys, change: leaves("f:>x", "f:>-"), want: "pass"},
		{name: "used up", keys: keys, change: leaves("f:>x", "t:>x", "f:>x"), want: "pass"},
		{name: "stays", keys: keys, change: leaves("f:>x", "t:>x", "f:>x t:>x"), want: "fail file", says: "t stayed after a second run"},
		{name: "in TMPDIR", keys: keys, change: leaves("", "$TMPDIR/t:>x $TMPDIR/t/u:>x"), want: "fail file", says: "$TMPDIR/t stayed"},
		{name: "one random name for each run", keys: keys, change: leaves("1.log:>x|2.log:>x", "3.log:>x", "3.log:>x 4.log:>x"), want: "pass"},
		{name: "another stem", keys: keys, change: leaves("log.1:>x|log.2:>x", "tmp.3:>x"), want: "fail file"},
		{name: "one more", keys: keys, change: leaves("1.log:>x|2.log:>x", "3.log:>x 4.log:>x"), want: "fail file"},
	})
}

func TestOldOrNew(t *testing.T) {
	const keys = "expect: {files: {f: old-or-new}}"
	file := func(references, left string) change {
		return all(leaves(references, ""), func(r *record.Record, _ *record.Run) {
			r.Folder, r.Files = nil, []record.Files{{Changes: changesOf(left)}}
		})
	}
	checkRows(t, []row{
		{name: "old", keys: keys, change: file("f:old>new", ""), want: "pass"},
		{name: "new", keys: keys, change: file("f:old>new", "f:old>new"), want: "pass"},
		{name: "torn", keys: keys, change: file("f:old>new", "f:old>nld"), want: "fail file", says: "has other content"},
		{name: "missing", keys: keys, change: file("f:old>new", "f:old>"), want: "fail file", says: "is missing"},
		{name: "another time", keys: keys, change: file("f:old>1text|f:old>2text", "f:old>33text"), want: "pass"},
		{name: "another time and no end", keys: keys, change: file("f:old>1text|f:old>2text", "f:old>33tex"), want: "fail file"},
		{name: "empty, where it varies", keys: keys, change: file("f:old>1|f:old>2", "f:old>-"), want: "fail file"},
	})
}

func TestAMovedRun(t *testing.T) {
	moved := func(r *record.Record, _ *record.Run) { r.Part.Moved = true }
	files := func(atStart, atEnd []record.File) change {
		return func(r *record.Record, _ *record.Run) {
			r.FilesAtStart, r.Files = []record.Files{{Found: atStart}}, []record.Files{{Found: atEnd}}
		}
	}
	discarded := term
	discarded.Discarded = &record.Diagnosis{Cause: result.SignalIgnored}
	later := func(_ *record.Record, run *record.Run) { run.End.At += time.Millisecond }
	const exists, absent = "expect: {files: {f: exists}}", "expect: {files: {f: absent}}"
	checkRows(t, []row{
		{name: "need not make a file", keys: exists, change: all(moved, files(nil, nil)), want: "pass"},
		{name: "must keep one", keys: exists, change: all(moved, files([]record.File{{}}, nil)), want: "fail file"},
		{name: "an old one will do", keys: exists, change: all(moved, files([]record.File{{}}, []record.File{{Old: true}})), want: "pass"},
		{name: "another run's litter", keys: absent, change: all(moved, files(nil, []record.File{{Old: true}})), want: "pass"},
		{name: "its own", keys: absent, change: all(moved, files(nil, []record.File{{}})), want: "fail file"},
		{name: "deaf for a second", keys: "tty: true", change: all(moved, sent(discarded)), want: "pass"},
		{name: "for longer", keys: "tty: true", change: all(moved, sent(discarded), later), want: "fail hang/signal-ignored"},
	})
}
