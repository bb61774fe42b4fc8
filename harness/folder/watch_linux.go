package folder

import (
	"maps"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// watcher gathers the names in a copy that have had an event. It reads them
// only when asked, which fsnotify cannot do: there, nothing says that all have come.
type watcher struct {
	fd      int
	folders map[int32]string
	names   map[string]bool
	// replaced are those of the names that have come or gone.
	replaced   map[string]bool
	overflowed bool
}

const (
	comesOrGoes = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MOVE_SELF | unix.IN_DELETE_SELF
	// A write through a mapping has no event, but the closing of its file has.
	changes = comesOrGoes | unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE
)

// newWatcher gives nil where the kernel has none to give.
func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, folders: map[int32]string{}, names: map[string]bool{}, replaced: map[string]bool{}}
}

func (w *watcher) add(path, name string) bool {
	id, err := unix.InotifyAddWatch(w.fd, path, changes|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
	w.folders[int32(id)] = name
	return err == nil
}

// changed lists the names since the last call of forget, parents first, unless they are not all known.
func (w *watcher) changed() (names []string, known bool) {
	if w == nil {
		return nil, false
	}
	var buf [16 << 10]byte
	for {
		n, _ := unix.Read(w.fd, buf[:]) // This gives EAGAIN once all have been read.
		if n <= 0 {
			return slices.Sorted(maps.Keys(w.names)), !w.overflowed
		}
		for rest := buf[:n]; len(rest) > 0; {
			event := (*unix.InotifyEvent)(unsafe.Pointer(&rest[0]))
			size := unix.SizeofInotifyEvent + int(event.Len)
			w.take(event, unix.ByteSliceToString(rest[unix.SizeofInotifyEvent:size]))
			rest = rest[size:]
		}
	}
}

func (w *watcher) take(event *unix.InotifyEvent, entry string) {
	w.overflowed = w.overflowed || event.Mask&unix.IN_Q_OVERFLOW != 0
	if folder, known := w.folders[event.Wd]; known {
		name := filepath.Join(folder, entry)
		w.names[name] = true
		w.replaced[name] = w.replaced[name] || event.Mask&comesOrGoes != 0
	}
}

func (w *watcher) forget() {
	if w != nil {
		w.changed()
		clear(w.names)
		clear(w.replaced)
		w.overflowed = false
	}
}

// close does not wait, since the kernel takes some 10 ms over it.
func (w *watcher) close() {
	if w != nil {
		go func() { _ = unix.Close(w.fd) }()
	}
}
