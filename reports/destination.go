package reports

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// Stdout names standard output, even on a system where that link is missing.
	Stdout = "/dev/stdout"
	// mostLinks is Linux's own limit on a chain of symbolic links.
	mostLinks = 40
	// noDescriptor marks a Destination that is opened by its path.
	noDescriptor = -1
)

// Destination is where a path leads once its links are followed. It describes
// the moment of Locate, so it should not be kept across a run.
type Destination struct {
	// Names holds the base name of the path and of each link's target.
	Names []string

	path string
	info fs.FileInfo // It is nil if nothing is there yet.
	fd   int         // A path such as /dev/stdout stands for this descriptor of ours.
}

// Locate follows a path as if its missing folders were there. It changes nothing.
func Locate(path string) (Destination, error) {
	d := Destination{fd: noDescriptor}
	err := d.follow(path)
	return d, cannotWrite(err)
}

func (d *Destination) follow(path string) error {
	switch path {
	case "":
		return unix.ENOENT
	case Stdout:
		return d.useDescriptor(unix.Stdout)
	}
	for range mostLinks {
		// Split, unlike Dir, keeps a ".." that comes after a link.
		dir, name := filepath.Split(path)
		if name == "" || name == "." || name == ".." {
			return unix.EISDIR
		}
		dir, err := realFolder(dir+".", mostLinks)
		if err != nil {
			return err
		}
		fd, err := strconv.Atoi(name)
		if err == nil && fd >= 0 && holdsOurDescriptors(dir) {
			return d.useDescriptor(fd)
		}
		d.path = filepath.Join(dir, name)
		d.Names = append(d.Names, name)
		target, err := os.Readlink(d.path)
		// A container's /proc/1/fd/1 links to a pipe, which has no path of its own.
		if err != nil || strings.HasPrefix(target, "pipe:[") {
			return d.stat()
		}
		path = linkedPath(dir, target)
	}
	return unix.ELOOP
}

func (d *Destination) stat() error {
	info, err := os.Stat(d.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return unix.EISDIR
	case info.Mode()&fs.ModeSocket != 0:
		return errors.New("is a socket")
	}
	d.info = info
	return nil
}

func (d *Destination) useDescriptor(fd int) error {
	d.fd = fd
	d.path = "/dev/fd/" + strconv.Itoa(fd)
	// Only Linux gives the name of the file behind a descriptor.
	target, err := os.Readlink(d.path)
	if err == nil {
		d.Names = append(d.Names, filepath.Base(target))
	}
	file, err := d.open()
	if err != nil {
		return err
	}
	d.info, err = file.Stat()
	return errors.Join(err, file.Close())
}

// realFolder is filepath.EvalSymlinks for a folder that may not exist yet, or
// that lies behind a link to one.
func realFolder(dir string, linksLeft int) (string, error) {
	_, err := os.Stat(cmp.Or(dir, "."))
	if err == nil {
		return filepath.EvalSymlinks(dir)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	parent, name := filepath.Split(dir)
	if parent != "/" {
		parent = strings.TrimSuffix(parent, "/")
	}
	parent, err = realFolder(parent, linksLeft)
	if err != nil {
		return "", err
	}
	dir = filepath.Join(parent, name)
	target, err := os.Readlink(dir)
	if isLink := err == nil; !isLink {
		return dir, nil
	}
	if linksLeft == 0 {
		return "", unix.ELOOP
	}
	return realFolder(linkedPath(parent, target), linksLeft-1)
}

// linkedPath is where a link in dir points. It is not cleaned, since a ".." in
// it may come after another link.
func linkedPath(dir, target string) string {
	if filepath.IsAbs(target) {
		return target
	}
	return dir + "/" + target
}

func holdsOurDescriptors(dir string) bool {
	ours, err := filepath.EvalSymlinks("/dev/fd")
	return err == nil && dir == ours
}

// IsStdout reports whether d is our standard output.
func (d Destination) IsStdout() bool { return d.fd == unix.Stdout }

// IsDescriptor reports whether d is a file that whoever started us has opened.
func (d Destination) IsDescriptor() bool { return d.fd != noDescriptor }

// IsRegular reports whether a regular file is there already.
func (d Destination) IsRegular() bool { return d.info != nil && d.info.Mode().IsRegular() }

// Is reports whether d is that regular file, under any of its names.
func (d Destination) Is(file fs.FileInfo) bool { return d.IsRegular() && os.SameFile(d.info, file) }

// Appends reports whether a write would come after all that the file holds, as
// it does in a log behind /dev/stdout.
func (d Destination) Appends() bool {
	if !d.IsDescriptor() {
		return false
	}
	flags, err := unix.FcntlInt(uintptr(d.fd), unix.F_GETFL, 0)
	if err == nil && flags&unix.O_APPEND != 0 {
		return true
	}
	offset, err := unix.Seek(d.fd, 0, io.SeekCurrent)
	return err == nil && offset >= d.info.Size()
}

// Head returns up to limit bytes from the start of a regular file. It reads
// nothing from a fifo or a device, where reading would take data away.
func (d Destination) Head(limit int64) ([]byte, error) {
	if !d.IsRegular() || d.info.Size() == 0 {
		return nil, nil
	}
	file, err := os.Open(d.path)
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.NewSectionReader(file, 0, limit))
	return head, errors.Join(err, file.Close())
}

// Collides reports whether writing to both would lose or mix what is written.
func (d Destination) Collides(other Destination) bool {
	switch {
	case d.IsDescriptor() && d.fd == other.fd:
		return true
	case d.IsDescriptor() && other.IsDescriptor():
		// Standard output and error are two streams, even when both go to one log.
		return d.Is(other.info) && max(d.fd, other.fd) > unix.Stderr
	case d.info != nil && other.info != nil:
		return os.SameFile(d.info, other.info) && !d.isNull()
	case d.info != nil || other.info != nil:
		return false
	}
	// Neither exists yet, so one may also be a folder that the other needs.
	folder, rest := d.existingFolder()
	otherFolder, otherRest := other.existingFolder()
	nested := strings.HasPrefix(rest+"/", otherRest+"/") || strings.HasPrefix(otherRest+"/", rest+"/")
	return nested && sameFile(folder, otherFolder)
}

func (d Destination) isNull() bool { return sameFile(d.path, os.DevNull) }

func sameFile(a, b string) bool {
	one, errA := os.Stat(a)
	other, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(one, other)
}

// existingFolder splits the path after the last of its folders that exists.
func (d Destination) existingFolder() (folder, rest string) {
	folder, rest = filepath.Dir(d.path), filepath.Base(d.path)
	for folder != filepath.Dir(folder) {
		_, err := os.Stat(folder)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
		rest = filepath.Join(filepath.Base(folder), rest)
		folder = filepath.Dir(folder)
	}
	return folder, rest
}
