package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

type stat = unix.Stat_t

func kindOf(s *stat) uint32 { return uint32(s.Mode) & unix.S_IFMT } //nolint:unconvert // It is narrower on macOS.

func isFolder(s *stat) bool { return kindOf(s) == unix.S_IFDIR }

// walk visits root/name and all under it, parents first, and follows no link.
// It passes over what vanishes meanwhile, and a folder for which visit gives fs.SkipDir.
func walk(root, name string, visit func(name string, s *stat) error) error {
	path := root + "/" + name
	var s stat
	if err := unix.Lstat(path, &s); err != nil {
		return UnlessMissing(&fs.PathError{Op: "read", Path: path, Err: err})
	}
	if err := visit(name, &s); errors.Is(err, fs.SkipDir) {
		return nil
	} else if err != nil || !isFolder(&s) {
		return err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil {
			err = walk(root, filepath.Join(name, entry.Name()), visit)
		}
	}
	return UnlessMissing(err)
}
