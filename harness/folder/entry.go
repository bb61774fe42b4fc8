// Package folder makes private copies of a folder, says what a run has changed
// in one, and puts it back as it was.
package folder

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"unicode/utf8"
	"unique"

	"app/sigtest/harness/record"
)

// Reader reads files so that those of different runs can be compared.
type Reader struct {
	// Private are the paths that differ from run to run, and that a file may hold.
	Private []string
}

// largestRewritten is the size up to which private paths are taken out of a file before it is hashed.
const largestRewritten = 16 << 20

// Entry describes a path without following a link. One that is not there gives the zero Entry.
func (r Reader) Entry(path string) (record.Entry, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return record.Entry{}, UnlessMissing(err)
	}
	entry := record.Entry{There: true, Mode: info.Mode()}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(path)
		entry.Digest = sha256.Sum256(r.withoutPrivate([]byte(target)))
	case info.Mode().IsRegular():
		entry.Size = info.Size()
		err = r.digest(path, &entry)
	}
	// A program may keep a file at mode 0 until it is whole. Its mode then tells it apart.
	if errors.Is(err, fs.ErrPermission) {
		entry.Unreadable, err = true, nil
	}
	return entry, UnlessMissing(err)
}

func (r Reader) digest(path string, entry *record.Entry) error {
	if entry.Size <= largestRewritten {
		text, err := os.ReadFile(path)
		text = r.withoutPrivate(text)
		plain := outline(text)
		entry.Digest, entry.Outline = sha256.Sum256(text), sha256.Sum256(plain)
		if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
			entry.Text = unique.Make(string(plain))
		}
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	hash.Sum(entry.Digest[:0])
	entry.Outline = entry.Digest
	return err
}

// outline puts a 0 in the place of each word that has a digit. A regexp would take longer than most runs.
func outline(text []byte) []byte {
	plain := make([]byte, 0, len(text))
	start, hasDigit := 0, false
	endWord := func() {
		if hasDigit {
			plain = append(plain[:start], record.Number...)
		}
	}
	for _, b := range text {
		if record.InWord(b) {
			plain, hasDigit = append(plain, b), hasDigit || '0' <= b && b <= '9'
			continue
		}
		endWord()
		plain = append(plain, b)
		start, hasDigit = len(plain), false
	}
	endWord()
	return plain
}

func (r Reader) withoutPrivate(text []byte) []byte {
	for i, path := range r.Private {
		if bytes.Contains(text, []byte(path)) {
			text = bytes.ReplaceAll(text, []byte(path), []byte{0, byte(i)})
		}
	}
	return text
}

// UnlessMissing drops the error for a path that is not there.
func UnlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

// Entries describes all that is under a folder, by the way to it from there.
func (r Reader) Entries(root string) (map[string]record.Entry, error) {
	all := map[string]record.Entry{}
	err := walk(root, ".", func(name string, _ *stat) (err error) {
		if name != "." {
			all[name], err = r.Entry(root + "/" + name)
		}
		return err
	})
	return all, err
}
