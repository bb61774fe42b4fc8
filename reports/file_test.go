package reports

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func writeNew(w io.Writer) error {
	_, err := io.WriteString(w, "new")
	return err
}

func checkPath(path string) error {
	d, err := Locate(path)
	if err != nil {
		return err
	}
	return d.Check()
}

func writeFile(path string, write func(io.Writer) error) error {
	d, err := Locate(path)
	if err != nil {
		return err
	}
	return d.Write(write)
}

func checkAndWrite(t *testing.T, path string) {
	t.Helper()
	must(t, checkPath(path))
	must(t, writeFile(path, writeNew))
}

func siblings(t *testing.T, path string) int {
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	return len(entries)
}

func mode(t *testing.T, path string) fs.FileMode {
	info, err := os.Lstat(path)
	must(t, err)
	return info.Mode()
}

func TestCheckLeavesNothingBehind(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "a")
	must(t, checkPath(filepath.Join(missing, "b", "out.xml")))
	same(t, siblings(t, missing), 0)

	old := saved(t, "out.xml", "old")
	must(t, checkPath(old))
	same(t, contents(t, old), "old")
	same(t, siblings(t, old), 1)
}

func refused(t *testing.T, path string, want error) {
	t.Helper()
	same(t, fmt.Sprint(checkPath(path)), "cannot write the file: "+want.Error())
}

func TestCheckRefuses(t *testing.T) {
	file := saved(t, "file", "")
	t.Chdir(filepath.Dir(file))
	must(t, os.Symlink("loop", "loop"))
	must(t, os.Symlink(t.TempDir(), "folder"))
	readOnly, err := os.Open(file)
	must(t, err)
	closeAtEnd(t, readOnly)

	refused(t, "", unix.ENOENT)
	refused(t, ".", unix.EISDIR)
	refused(t, "folder", unix.EISDIR)
	refused(t, "new/", unix.EISDIR)
	refused(t, "file/out.xml", unix.ENOTDIR)
	refused(t, "loop", unix.ELOOP)
	refused(t, "missing/../loop/out.xml", unix.ELOOP)
	refused(t, fmt.Sprint("/dev/fd/", readOnly.Fd()), unix.EBADF)
	same(t, siblings(t, file), 3)
}

func TestCheckRefusesWithoutPermission(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write anywhere")
	}
	file, folder := saved(t, "out.xml", "old"), t.TempDir()
	must(t, os.Chmod(file, 0o400))
	must(t, os.Chmod(folder, 0o500))
	refused(t, file, unix.EACCES)
	refused(t, filepath.Join(folder, "out.xml"), unix.EACCES)
}

func TestWriteReplacesWholeOrNotAtAll(t *testing.T) {
	path := saved(t, "out.xml", "the old report")
	broken := errors.New("broken")
	err := writeFile(path, func(w io.Writer) error { return errors.Join(writeNew(w), broken) })
	same(t, errors.Is(err, broken), true)
	same(t, contents(t, path), "the old report")
	same(t, siblings(t, path), 1)

	checkAndWrite(t, path)
	same(t, contents(t, path), "new")
	same(t, mode(t, path), 0o600)
	same(t, siblings(t, path), 1)
}

func TestANewFileTakesItsModeFromTheUmask(t *testing.T) {
	t.Chdir(t.TempDir())
	defer unix.Umask(unix.Umask(0o027))
	checkAndWrite(t, "out.xml")
	same(t, mode(t, "out.xml"), 0o640)
}

func TestWriteFollowsLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("deep/er", 0o755))
	must(t, os.Symlink("deep/er", "folder"))
	must(t, os.Symlink("../not-yet", "folder/link"))
	checkAndWrite(t, "folder/link")
	same(t, contents(t, "deep/not-yet"), "new")
	same(t, mode(t, "folder/link").Type(), fs.ModeSymlink)
}

func TestWriteMakesTheFolderBehindADanglingLink(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("not/yet/", "folder"))
	checkAndWrite(t, "folder/deeper/out.xml")
	same(t, contents(t, "not/yet/deeper/out.xml"), "new")
}

func TestWriteWritesIntoAFifo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	must(t, unix.Mkfifo(path, 0o600))
	must(t, checkPath(path)) // with no reader yet, so it must not open it
	written := make(chan error)
	go func() { written <- writeFile(path, writeNew) }()
	same(t, contents(t, path), "new")
	must(t, <-written)
	same(t, mode(t, path).Type(), fs.ModeNamedPipe)
}

func TestWriteAddsToAnOpenDescriptor(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	closeAtEnd(t, log)
	stdout := filepath.Join(t.TempDir(), "stdout")
	must(t, os.Symlink(fmt.Sprint("/dev/fd/", log.Fd()), stdout))

	_, err = log.WriteString("before ")
	must(t, err)
	checkAndWrite(t, stdout)
	_, err = log.WriteString(" after")
	must(t, err)
	same(t, contents(t, log.Name()), "before new after")
}
