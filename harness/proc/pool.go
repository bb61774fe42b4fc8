package proc

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"sigtest/harness/procfs"

	"golang.org/x/sys/unix"
)

// Pool starts and ends the supervisors of one run.
type Pool struct {
	scratch string
	// mu keeps a supervisor that is being started from being taken for a stray.
	mu   sync.RWMutex
	live sync.Map // pid -> true

	lists sync.Mutex
	spare []*Supervisor
	dying []*Supervisor
}

// NewPool prepares this process to own supervisors. They remove the scratch
// folder if this process dies.
func NewPool(scratch string) (*Pool, error) {
	if err := procfs.Usable(); err != nil {
		return nil, err
	}
	closeInheritedOnExec()
	// What a killed supervisor leaves then comes to us and not to init.
	return &Pool{scratch: scratch}, becomeSubreaper()
}

// supervisorSlack lets the kernel put off a supervisor's timers. It needs none
// to be exact, and Go's monitor would otherwise poll at 50 kHz after each
// wake-up. Jobs get the usual slack back.
const supervisorSlack = 4 * time.Millisecond

// closed leaves a descriptor out. Go opens /dev/null in its place, so a
// supervisor holds no pipe that our caller is waiting on.
const closed = ^uintptr(0)

// Prepare starts a supervisor for a later call of Supervisor, which then
// need not wait for it.
func (p *Pool) Prepare() {
	if s, err := p.start(); err == nil { // that call will meet the fault itself
		p.lists.Lock()
		defer p.lists.Unlock()
		p.spare = append(p.spare, s)
	}
}

// Supervisor gives one that has run nothing.
func (p *Pool) Supervisor() (*Supervisor, error) {
	p.lists.Lock()
	if spare := p.spare; len(spare) > 0 {
		defer p.lists.Unlock()
		p.spare = spare[1:]
		return spare[0], nil
	}
	p.lists.Unlock()
	return p.start()
}

func (p *Pool) start() (*Supervisor, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, fmt.Errorf("cannot start a supervisor process: %w", err)
	}
	defer theirs.Close()
	limit := unix.NsecToTimeval(answerLimit.Nanoseconds())
	_ = unix.SetsockoptTimeval(int(ours), unix.SOL_SOCKET, unix.SO_RCVTIMEO, &limit)
	_ = unix.SetsockoptTimeval(int(ours), unix.SOL_SOCKET, unix.SO_SNDTIMEO, &limit)

	p.mu.RLock()
	defer p.mu.RUnlock()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	usual := setTimerSlack(supervisorSlack)
	defer setTimerSlack(usual)
	pid, err := syscall.ForkExec(self(), []string{supervisorName, p.scratch, strconv.Itoa(int(usual))}, &syscall.ProcAttr{
		Files: []uintptr{closed, closed, closed, uintptr(theirs)},
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		ours.Close()
		return nil, fmt.Errorf("cannot start a supervisor process: %w", err)
	}
	p.live.Store(pid, true)
	return &Supervisor{PID: pid, Socket: ours, jobs: map[int]*Job{}}, nil
}

// Dismiss ends a supervisor and all that is under it.
func (p *Pool) Dismiss(s *Supervisor) {
	failed := s.Clear() != nil
	_ = unix.Kill(s.PID, unix.SIGKILL) // unreaped, so still ours
	if failed {
		p.bury(s)
		p.killStrays()
		return
	}
	p.lists.Lock()
	defer p.lists.Unlock()
	p.dying = append(p.dying, s)
}

// bury closes the socket last, or the supervisor would take us for dead.
func (p *Pool) bury(s *Supervisor) {
	wait(s.PID)
	p.live.Delete(s.PID)
	s.Socket.Close()
}

// Close waits until every supervisor is gone. Those in use must have been dismissed.
func (p *Pool) Close() {
	for _, s := range p.spare {
		p.Dismiss(s)
	}
	for _, s := range p.dying {
		p.bury(s)
	}
}

// killStrays kills what dead supervisors have left to this process.
func (p *Pool) killStrays() {
	p.mu.Lock()
	defer p.mu.Unlock()
	me, _ := procfs.Stat(os.Getpid())
	_ = exterminate(func() (list []procfs.Process, left bool) {
		for _, child := range procfs.Children(me.PID) {
			// A shell may have left us children of its own before it ran exec.
			if _, live := p.live.Load(child.PID); live || child.Session == me.Session || child.Started < me.Started {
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
