package folder

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// Copy is a private copy of a folder, with its modes, times and links.
type Copy struct {
	// Path has the base name of the source, which some programs put in what they write.
	Path   string
	source *Source
	// made is each file as it was made.
	made    map[string]stamp
	watcher *watcher // nil unless the copy is watched
}

// stamp changes whenever a file does. That of a folder leaves its entries out.
type stamp struct {
	inode             uint64
	size              int64
	mode, uid, gid    uint32
	modified, changed unix.Timespec
}

func stampOf(s *stat) stamp {
	return stamp{s.Ino, s.Size, uint32(s.Mode), s.Uid, s.Gid, s.Mtim, s.Ctim} //nolint:unconvert // It is narrower on macOS.
}

// CopyInto makes a copy inside a folder. If it is large and watch is set, the
// kernel says which of its files change, so that it need not be scanned after each run.
func (s *Source) CopyInto(parent string, watch bool) (*Copy, error) {
	c := &Copy{Path: filepath.Join(parent, filepath.Base(s.path)), source: s, made: make(map[string]stamp, len(s.names))}
	if watch && s.Large() && !s.hasHardLinks {
		c.watcher = newWatcher()
	}
	err := c.make(s.names)
	c.watcher.forget()
	return c, err
}

// make copies what the names stand for, which come parents first. A folder may already be there.
func (c *Copy) make(names []string) error {
	for _, name := range names {
		if err := c.create(name); err != nil {
			return &fs.PathError{Op: "copy", Path: name, Err: err}
		}
	}
	// A folder gets its mode and times last, since filling it needs the one and changes the other.
	for _, name := range slices.Backward(names) {
		if err := c.finish(name); err != nil {
			return &fs.PathError{Op: "copy", Path: name, Err: err}
		}
	}
	for _, name := range names {
		if isFolder(&c.source.files[name].stat) {
			c.watch(name)
		}
	}
	return nil
}

func (c *Copy) create(name string) error {
	file, path := c.source.files[name], filepath.Join(c.Path, name)
	switch kind := kindOf(&file.stat); {
	case kind == unix.S_IFDIR:
		if err := unix.Mkdir(path, 0o700); err != unix.EEXIST {
			return err
		}
		return nil
	case kind == unix.S_IFLNK:
		target, err := c.source.linkTarget(name, c.Path)
		if err != nil {
			return err
		}
		return unix.Symlink(target, path)
	case kind == unix.S_IFIFO:
		return unix.Mkfifo(path, 0o600)
	case file.sameAs != "":
		return unix.Link(c.Path+"/"+file.sameAs, path)
	}
	return copyContent(c.source.path+"/"+name, path, file.stat.Mode&0o111 != 0)
}

func copyContent(from, to string, executable bool) error {
	if executable { // A fork would hold the file open for writing, and its exec give ETXTBSY.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	in, err := openFile(from, unix.O_RDONLY)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := openFile(to, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	if _, err = io.Copy(out, in); err != nil {
		_ = out.Close()
		return err
	}
	return out.Close()
}

// openFile spares each file the calls with which os.OpenFile offers it to the poller.
func openFile(path string, flags int) (*os.File, error) {
	fd, err := unix.Open(path, flags|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0o600)
	return os.NewFile(uintptr(fd), path), err
}

func (c *Copy) finish(name string) error {
	from, path := &c.source.files[name].stat, filepath.Join(c.Path, name)
	if kindOf(from) != unix.S_IFLNK {
		// The copy is ours, so with these bits it would hand out our own rights.
		mode := uint32(from.Mode) &^ unix.S_IFMT //nolint:unconvert // It is narrower on macOS.
		if !isFolder(from) && int(from.Uid) != os.Geteuid() {
			mode &^= unix.S_ISUID | unix.S_ISGID
		}
		if err := unix.Chmod(path, mode); err != nil {
			return err
		}
	}
	if err := unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{from.Atim, from.Mtim}, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	var now stat
	if err := unix.Lstat(path, &now); err != nil {
		return err
	}
	c.made[name] = stampOf(&now)
	if first := c.source.files[name].sameAs; first != "" {
		c.made[first] = c.made[name]
	}
	return nil
}
