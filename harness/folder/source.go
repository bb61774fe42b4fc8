package folder

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// The limits of a folder that is copied.
const (
	mostBytes = 2 << 30
	mostFiles = 200_000
)

// ErrTooLarge is for a folder past those limits.
var ErrTooLarge = errors.New("it holds over 2 GiB or 200,000 files")

// Source is the listing of a folder that is to be copied.
type Source struct {
	path string
	// names has parents before their children, and begins with ".".
	names        []string
	files        map[string]*original
	hasHardLinks bool
}

type original struct {
	stat  stat
	index int // in names
	// sameAs is an earlier name of the same file.
	sameAs string
}

// List reads a folder. It leaves out the folder except, where the copies are made, and sockets and devices.
func List(path, except string) (*Source, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return nil, cmp.Or[error](err, unix.ENOTDIR)
	}
	var excepted stat
	_ = unix.Stat(except, &excepted) // If it is not there, no folder is the same as it.
	source := &Source{path: path, files: map[string]*original{}}
	type identity struct{ device, inode uint64 }
	identify := func(s *stat) identity { return identity{uint64(s.Dev), s.Ino} } //nolint:unconvert // It is narrower on macOS.
	firstNames := map[identity]string{}
	var size int64
	return source, walk(path, ".", func(name string, s *stat) error {
		file := &original{stat: *s, index: len(source.names)}
		switch kind := kindOf(s); {
		case identify(s) == identify(&excepted):
			return fs.SkipDir
		case kind == unix.S_IFSOCK || kind == unix.S_IFCHR || kind == unix.S_IFBLK:
			return nil
		case kind == unix.S_IFREG && s.Nlink > 1:
			file.sameAs = firstNames[identify(s)]
			if file.sameAs == "" {
				firstNames[identify(s)] = name
			} else {
				source.hasHardLinks = true
			}
		}
		if kindOf(s) == unix.S_IFREG && file.sameAs == "" {
			size += s.Size
		}
		source.names, source.files[name] = append(source.names, name), file
		if size > mostBytes || len(source.names) > mostFiles+1 {
			return ErrTooLarge
		}
		return nil
	})
}

// Large reports whether making or scanning a copy costs more than a quick run does.
func (s *Source) Large() bool {
	const few = 200
	return len(s.names) > few
}

// linkTarget turns a link that leads back into the folder by an absolute path
// to the copy, or a run would write through it to the user's own files.
func (s *Source) linkTarget(name, copied string) (string, error) {
	target, err := os.Readlink(s.path + "/" + name)
	if err != nil || !filepath.IsAbs(target) {
		return target, err
	}
	real, err := filepath.EvalSymlinks(target)
	if err != nil { // A run may yet create what it points to.
		folder, _ := filepath.EvalSymlinks(filepath.Dir(target))
		real = filepath.Join(folder, filepath.Base(target))
	}
	if rest, inside := strings.CutPrefix(real+"/", s.path+"/"); inside {
		return filepath.Join(copied, rest), nil
	}
	return target, nil
}
