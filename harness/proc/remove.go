package proc

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// RemoveAll removes a folder, even if a target took away the permission to.
// It never enters a mount point, because sigtest did not make what is behind
// one, and gives EBUSY for it after removing the rest.
func RemoveAll(dir string) error { return removeAt(unix.AT_FDCWD, dir) }

func removeAt(parent int, name string) error {
	err := unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
	switch {
	case errors.Is(err, unix.ENOTDIR):
		err = unix.Unlinkat(parent, name, 0)
	// The kernel answers EBUSY for a mount point before it looks inside, so
	// these errors prove that the folder is not one.
	case errors.Is(err, unix.ENOTEMPTY), errors.Is(err, unix.EEXIST):
		err = removeEntries(parent, name)
		if err == nil {
			err = unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
		}
	}
	if errors.Is(err, unix.ENOENT) { // After a KILL, all supervisors remove the same folder.
		return nil
	}
	return err
}

func removeEntries(parent int, name string) error {
	_ = unix.Fchmodat(parent, name, 0o700, 0) // If this was needed and failed, what follows fails too.
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	folder := os.NewFile(uintptr(fd), name)
	defer func() { _ = folder.Close() }()
	entries, first := folder.Readdirnames(0)
	for _, entry := range entries {
		if err := removeAt(fd, entry); first == nil {
			first = err
		}
	}
	return first
}
