package proc

import (
	"encoding/binary"
	"encoding/gob"
	"errors"
	"os"
	"runtime"
	"syscall"
)

// shimFD is the shim's socket. It brings the Launch and takes back a failure.
const shimFD = 3

// shimFailure is what a shim writes if it could not become the program.
type shimFailure struct {
	Errno     uint32
	Namespace bool
}

// spawn forks the program, through the shim if the Launch needs one. It returns
// once the program has replaced the child. attr gives the descriptors, session
// and process group.
func spawn(l *Launch, attr *syscall.ProcAttr) (int, error) {
	if !l.needsShim() {
		attr.Dir, attr.Env, attr.Sys.Ptrace, attr.Sys.Credential = l.Dir, l.Env, l.Trace != nil, l.User
		return syscall.ForkExec(l.Path, l.Args, attr)
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return 0, err
	}
	defer ours.Close()
	attr.Files = append(attr.Files, uintptr(theirs))
	pid, err := forkShim(l, attr)
	theirs.Close()
	if err != nil {
		return 0, err
	}
	_ = gob.NewEncoder(&socketWriter{socket: ours}).Encode(l) // A shim that was killed is reaped like any job.
	var failure shimFailure
	if binary.Read(ours, binary.NativeEndian, &failure) != nil {
		return pid, nil // The exec has closed the socket.
	}
	wait(pid)
	if failure.Namespace {
		return 0, NamespaceError{syscall.Errno(failure.Errno)}
	}
	return 0, syscall.Errno(failure.Errno)
}

// shim reads a Launch and becomes its program.
func shim() {
	runtime.LockOSThread() // Capabilities and namespaces belong to a thread.
	syscall.CloseOnExec(shimFD)
	exitOn := func(err error, namespace bool) {
		if errno, failed := errors.AsType[syscall.Errno](err); failed {
			_ = binary.Write(FD(shimFD), binary.NativeEndian, shimFailure{uint32(errno), namespace})
			os.Exit(1)
		}
	}
	var l Launch
	if gob.NewDecoder(FD(shimFD)).Decode(&l) != nil {
		os.Exit(1) // Its parent is gone.
	}
	if l.inNamespace() {
		exitOn(mountOwnProc(l.MountsOf), true)
	}
	for _, sig := range l.Ignore.List() {
		ignore(sig)
	}
	if l.User != nil {
		exitOn(become(l.User), false)
	}
	exitOn(syscall.Chdir(l.Dir), false)
	if l.Trace != nil {
		exitOn(askToBeTraced(), false)
	}
	exitOn(syscall.Exec(l.Path, l.Args, l.Env), false)
}

func become(user *syscall.Credential) error {
	var groups []int
	for _, group := range user.Groups {
		groups = append(groups, int(group))
	}
	if err := syscall.Setgroups(groups); err != nil {
		return err
	}
	if err := syscall.Setgid(int(user.Gid)); err != nil {
		return err
	}
	return syscall.Setuid(int(user.Uid))
}
