package reports

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// Check reports whether Write could succeed. It leaves nothing behind.
func (d Destination) Check() error {
	return cannotWrite(d.check())
}

// Write makes the missing folders and replaces the file whole, or not at all. It
// writes in place to a descriptor and to what is not a regular file.
func (d Destination) Write(write func(io.Writer) error) error {
	if d.inPlace() {
		return cannotWrite(d.writeInPlace(write))
	}
	return cannotWrite(d.replace(write))
}

// cannotWrite drops the path, which may be a temporary one. The caller names the
// user's, with its flag.
func cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	var errno unix.Errno
	if errors.As(err, &errno) {
		err = errno
	}
	return fmt.Errorf("cannot write the file: %w", err)
}

func (d Destination) inPlace() bool {
	return d.IsDescriptor() || d.info != nil && !d.IsRegular()
}

func (d Destination) check() error {
	if d.IsDescriptor() {
		flags, err := unix.FcntlInt(uintptr(d.fd), unix.F_GETFL, 0)
		if err == nil && flags&unix.O_ACCMODE == unix.O_RDONLY {
			return unix.EBADF
		}
		return err
	}
	if d.info != nil {
		// Opening a fifo to try it would block, or give its reader an early end.
		err := unix.Access(d.path, unix.W_OK)
		if err != nil || d.inPlace() {
			return err
		}
	}
	// A folder that takes a new file also takes the folders that are missing.
	folder, _ := d.existingFolder()
	pending, err := d.pending(folder)
	if err != nil {
		return err
	}
	return pending.Cleanup()
}

func (d Destination) writeInPlace(write func(io.Writer) error) error {
	file, err := d.open()
	if err != nil {
		return err
	}
	err = write(file)
	return errors.Join(err, file.Close())
}

func (d Destination) replace(write func(io.Writer) error) error {
	folder := filepath.Dir(d.path)
	err := os.MkdirAll(folder, 0o777)
	if err != nil {
		return err
	}
	pending, err := d.pending(folder)
	if err != nil {
		return err
	}
	err = write(pending)
	if err == nil {
		err = pending.CloseAtomicallyReplace()
	}
	return errors.Join(err, pending.Cleanup())
}

// open shares a descriptor of ours, so that a log behind /dev/stdout is added to
// and neither replaced nor overwritten.
func (d Destination) open() (*os.File, error) {
	if !d.IsDescriptor() {
		return os.OpenFile(d.path, os.O_WRONLY|unix.O_NOCTTY, 0)
	}
	fd, err := unix.FcntlInt(uintptr(d.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), d.path), nil
}

func (d Destination) pending(folder string) (*renameio.PendingFile, error) {
	return renameio.NewPendingFile(d.path, renameio.WithTempDir(folder),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
}
