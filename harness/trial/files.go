package trial

import (
	"errors"
	"io"
	"os"
	"syscall"

	"sigtest/harness/match"
	"sigtest/harness/record"
	"sigtest/harness/spec"
)

// Exists reports whether a path of the spec is there.
func (e *Environment) Exists(path spec.Text) bool {
	_, err := os.Lstat(e.seen(path))
	return err == nil
}

// expectedFiles follows the paths of expect.files.
type expectedFiles struct {
	// wereThere is nil until the case's first stimulus.
	wereThere []bool
}

func (f *expectedFiles) atStimulus(e *Environment) {
	if f.wereThere != nil {
		return
	}
	for _, file := range e.Case.Expect.Files {
		f.wereThere = append(f.wereThere, e.Exists(file.Key))
	}
}

func (f *expectedFiles) look(e *Environment) (files []record.File) {
	for i, expected := range e.Case.Expect.Files {
		path := e.seen(expected.Key)
		_, err := os.Lstat(path)
		file := record.File{There: err == nil, AtStimulus: f.wereThere != nil && f.wereThere[i]}
		if err != nil && !errors.Is(err, syscall.ENOENT) && !errors.Is(err, syscall.ENOTDIR) {
			file.Unseen = reason(err)
		}
		if text := expected.Value.Contains; file.There && !text.IsEmpty() {
			search(path, text.Value(e.Runtime), &file)
		}
		files = append(files, file)
	}
	return files
}

func search(path, text string, into *record.File) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // A fifo would block us.
		into.Unread = "it is not a regular file"
		return
	}
	finder := match.NewFinder(text)
	file, err := os.Open(path)
	if err == nil {
		into.Size, err = io.Copy(finder, file)
		_ = file.Close()
	}
	into.Contains = finder.Found
	if err != nil {
		into.Unread = "it cannot be read: " + reason(err)
	}
}
