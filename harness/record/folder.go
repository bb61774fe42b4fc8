package record

import (
	"crypto/sha256"
	"io/fs"
	"time"
	"unique"
)

// Entry is what a path holds. One that is not there has the zero Entry.
type Entry struct {
	There bool
	Mode  fs.FileMode
	Size  int64
	// Digest covers a file's content or a link's target.
	Digest [sha256.Size]byte
	// Outline is a digest that leaves out each word with a digit, such as a time or a pid.
	Outline [sha256.Size]byte
	// Text is what Outline is the digest of, for a text file. It is zero for any other, and runs share an equal one.
	Text unique.Handle[string]
	// Unreadable says that its mode keeps us from its content.
	Unreadable bool
}

// Number stands in an outline for a word with a digit.
const Number = "0"

// InWord reports whether a byte continues a word of an outline.
func InWord(b byte) bool {
	lower := b | 0x20
	return '0' <= b && b <= '9' || 'a' <= lower && lower <= 'z' || b == '.' || b == '-' || b == '+' || b == '_'
}

// Difference is a path when the target started, and later.
type Difference struct{ Was, Now Entry }

// Changes are the paths that differ, by their names for reports.
type Changes map[string]Difference

// Folder is what a run did to its private folders.
type Folder struct {
	Left Changes
	// Rerun is nil unless the target was then run once more.
	Rerun *Rerun
	// Cleared is a third run, made once the files that only the first had left were removed.
	Cleared *Rerun
	// Unseen says why either is not known.
	Unseen string
}

// Rerun is one more run of the target, on what a disturbed one left.
type Rerun struct {
	Left Changes
	// End is nil if it was still running after Limit.
	End    *Status
	Limit  time.Duration
	Output string
}

// InTempDir starts the names of what is in the private TMPDIR, and InTmp of what is in $TMP.
const (
	InTempDir = "$TMPDIR/"
	InTmp     = "$TMP/"
)
