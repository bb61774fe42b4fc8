package proc

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"app/sigtest/harness/proc/first"
	"app/sigtest/harness/procfs"
	"app/sigtest/harness/timing"
)

// Pool starts and ends the supervisors of one run.
type Pool struct {
	// Scratch is the name for a temporary folder. The supervisors remove that if this process dies.
	Scratch string
	// mu keeps a supervisor that is being started from being taken for a stray.
	mu   sync.RWMutex
	live sync.Map // pid -> true

	slack int

	spareMu sync.Mutex
	spare   []*Supervisor
}

// NewPool prepares this process to own supervisors. It is called once.
func NewPool() (*Pool, error) {
	if err := procfs.Usable(); err != nil {
		return nil, err
	}
	base, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	closeInheritedOnExec()
	const nameBits = 60
	p := &Pool{Scratch: filepath.Join(base, "sigtest-"+strconv.FormatUint(rand.Uint64N(1<<nameBits), 36)), slack: usualSlack()}
	if first.PID != 0 {
		p.spare = append(p.spare, p.introduce(first.PID, FD(first.Socket)))
	}
	// What a killed supervisor leaves then comes to us and not to init.
	return p, becomeSubreaper()
}

func usualSlack() int {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	usual := first.SetTimerSlack(first.Slack)
	first.SetTimerSlack(usual)
	return usual
}

// Kind is how a supervisor is set apart from the rest of the machine.
type Kind int

const (
	// Plain shares every namespace with sigtest.
	Plain Kind = iota
	// Namespacing can start a job as PID1, and others Inside it. Without root it
	// lives in a user namespace, since a Go program cannot join one later.
	Namespacing
	// Confined is PID 1 of a namespace of its own, so its jobs can signal nothing
	// but each other. The pids of those jobs have no meaning outside it.
	Confined
	// Containing is Namespacing for a Container. It has mounts of its own, and is root in its user namespace.
	Containing
)

// Supervisor gives one that has run nothing.
func (p *Pool) Supervisor(kind Kind) (*Supervisor, error) {
	if kind == Plain {
		if s := p.takeSpare(); s != nil {
			return s, nil
		}
	}
	s, err := p.start(kind)
	if err == nil && kind == Containing && ContainerIDs().Users.Count > 0 {
		if err = s.deputize(); err != nil {
			p.Dismiss(s)
			s = nil
		}
	}
	if _, refused := errors.AsType[NamespaceError](err); err != nil && !refused {
		err = fmt.Errorf("cannot start a supervisor process: %w", err)
	}
	return s, err
}

func (p *Pool) takeSpare() *Supervisor {
	p.spareMu.Lock()
	defer p.spareMu.Unlock()
	if len(p.spare) == 0 {
		return nil
	}
	s := p.spare[0]
	p.spare = p.spare[1:]
	return s
}

// Prepare starts a Plain supervisor for a later call of Supervisor, which then need not wait for it.
func (p *Pool) Prepare() {
	if s, err := p.start(Plain); err == nil { // That call will meet a fault itself.
		p.spareMu.Lock()
		defer p.spareMu.Unlock()
		p.spare = append(p.spare, s)
	}
}

func (p *Pool) start(kind Kind) (*Supervisor, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p.mu.RLock()
	defer p.mu.RUnlock()
	pid, err := fork(kind, theirs)
	if err != nil {
		ours.Close()
		return nil, err
	}
	s := p.introduce(pid, ours)
	s.OwnMounts = kind == Confined && privileged() // Without root, no helper can mount anything.
	return s, nil
}

// introduce does not wait for the supervisor, which may still be starting.
func (p *Pool) introduce(pid int, socket FD) *Supervisor {
	limit := unix.NsecToTimeval(timing.Answer.Nanoseconds())
	_ = unix.SetsockoptTimeval(int(socket), unix.SOL_SOCKET, unix.SO_RCVTIMEO, &limit)
	_ = unix.SetsockoptTimeval(int(socket), unix.SOL_SOCKET, unix.SO_SNDTIMEO, &limit)
	p.live.Store(pid, true)
	s := newSupervisor(pid, socket)
	s.send(&request{Op: opIntroduce, Path: p.Scratch, Slack: p.slack})
	return s
}

func fork(kind Kind, socket FD) (int, error) {
	runtime.LockOSThread() // A child inherits its thread's timer slack.
	defer runtime.UnlockOSThread()
	defer first.SetTimerSlack(first.SetTimerSlack(first.Slack))
	launch := &Launch{Path: self(), Dir: "/", Args: []string{supervisorName}, PID1: kind == Confined}
	attr := first.Attr(int(socket))
	if kind == Containing {
		return contain(launch, attr)
	}
	if kind == Plain || privileged() {
		return spawn(launch, attr)
	}
	if err := gainPrivilege(attr.Sys); err != nil {
		return 0, err
	}
	pid, err := spawn(launch, attr)
	return pid, asRefusal(err)
}

// Dismiss ends a supervisor and all that is under it.
func (p *Pool) Dismiss(s *Supervisor) {
	failed := s.Clear() != nil
	_ = unix.Kill(s.PID, unix.SIGKILL) // It is unreaped, so the pid is still its own.
	p.reap(s)
	if failed {
		p.killStrays()
	}
}

// reap closes the socket last, or the supervisor would take us for dead.
func (p *Pool) reap(s *Supervisor) {
	wait(s.PID)
	p.live.Delete(s.PID)
	s.Socket.Close()
	if s.dismissDeputy != nil {
		s.dismissDeputy()
	}
}

// Close dismisses the supervisors that nobody has taken.
func (p *Pool) Close() {
	for _, s := range p.spare {
		p.Dismiss(s)
	}
}

// killStrays kills what dead supervisors have left to this process.
func (p *Pool) killStrays() {
	p.mu.Lock()
	defer p.mu.Unlock()
	me, _ := procfs.Stat(os.Getpid())
	_ = killAll(func() (list []procfs.Process, left bool) {
		for _, child := range procfs.Children(me.PID) {
			// A shell may have left us children of its own before it ran exec.
			if _, live := p.live.Load(child.PID); live || child.Hidden || child.Session == me.Session || child.Started < me.Started {
				continue
			}
			if pid, err := unix.Wait4(child.PID, nil, unix.WNOHANG, nil); pid == 0 || errors.Is(err, unix.EINTR) {
				list = slices.Concat(list, []procfs.Process{child}, procfs.Tree(child.PID))
			}
			left = true
		}
		return list, left
	})
}

// Abandon leaves a supervisor as if this process had died, so that it removes the scratch folder.
func (p *Pool) Abandon(s *Supervisor) {
	s.Socket.Close()
	p.reap(s)
}
