package trial

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"app/sigtest/harness/folder"
)

// version changes whenever a file is written or replaced, even by the same content.
type version struct{ link, file stamp }

type stamp struct {
	inode    uint64
	size     int64
	changed  unix.Timespec
	modified unix.Timespec
}

func stampOf(stat func(string, *unix.Stat_t) error, path string) stamp {
	var s unix.Stat_t
	_ = stat(path, &s) // A file that is not there has the zero stamp.
	return stamp{s.Ino, s.Size, s.Ctim, s.Mtim}
}

func versionOf(path string) version {
	return version{stampOf(unix.Lstat, path), stampOf(unix.Stat, path)}
}

// content is what `unchanged` compares.
type content struct {
	mode   fs.FileMode
	link   string
	digest [sha256.Size]byte
}

// contentOf takes a folder's names for its content, and follows a link.
func contentOf(path string) (c content, err error) {
	c.link, _ = os.Readlink(path)
	info, err := os.Stat(path)
	if err != nil {
		return c, folder.UnlessMissing(err)
	}
	c.mode = info.Mode()
	hash := sha256.New()
	switch {
	case info.IsDir():
		var entries []os.DirEntry
		entries, err = os.ReadDir(path)
		for _, entry := range entries {
			_, _ = io.WriteString(hash, entry.Name()+"/")
		}
	case info.Mode().IsRegular():
		_, err = copyFile(hash, path)
	}
	hash.Sum(c.digest[:0])
	return c, err
}

var errNotRegular = errors.New("it is not a regular file")

func copyFile(to io.Writer, path string) (int64, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // A fifo would block us.
		return 0, errNotRegular
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	return io.Copy(to, file)
}
