package harness

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"sigtest/harness/spec"
)

// makeScratch makes the folder that holds every $TMP of the run. Others may
// pass through it, for a target that drops root.
func makeScratch() (string, error) {
	base, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(base, "sigtest-")
	if err != nil {
		return "", err
	}
	return scratch, os.Chmod(scratch, 0o711)
}

func (w *worker) takeFolder() (string, error) {
	path := w.scratch + "/" + strconv.FormatInt(w.folders.Add(1), 10)
	return path, os.Mkdir(path, 0o700)
}

// writeFile writes one of a case's files. A script is made executable.
func writeFile(dir string, f spec.Entry[spec.Text]) error {
	path, mode := filepath.Join(dir, f.Key.Value), os.FileMode(0o644)
	if strings.HasPrefix(f.Value.Value, "#!") {
		mode = 0o755
	}
	// A fork would hold the file open for writing, and its exec give ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(f.Value.Value), mode)
}

// reason strips the path from an error, since it may hold a secret.
func reason(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}
