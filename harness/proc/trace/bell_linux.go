package trace

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Bell makes this thread's blocking wait for its children fail with EINTR when a
// socket is readable, and at intervals. No call waits for both a tracee's stop
// and a descriptor, and a second thread would double the cost of each stop.
// A ring just before the wait is missed, so the interval bounds the delay.
type Bell struct {
	socket   int
	timer    int32
	interval time.Duration
}

// ring is a signal that Go catches and then does nothing about.
const ring = unix.SIGIO

// NewBell is for a goroutine that stays locked to its thread until Close.
func NewBell(socket int) (*Bell, error) {
	const restarts, notForStops, toThread, ownerThread = 0x10000000, 1, 4, 0
	changeFlags(ring, 0, restarts)
	changeFlags(unix.SIGCHLD, notForStops, 0) // Otherwise Go's handler would run for each stop.

	b, tid := &Bell{socket: socket}, int32(unix.Gettid())
	event := [16]int32{2: int32(ring), 3: toThread, 4: tid} // This is the kernel's struct sigevent.
	_, _, errno := unix.RawSyscall(unix.SYS_TIMER_CREATE, unix.CLOCK_MONOTONIC, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&b.timer)))
	if errno != 0 {
		return nil, errno
	}
	// If these fail, requests wait for the interval.
	owner := [2]int32{ownerThread, tid}
	_, _, _ = unix.RawSyscall(unix.SYS_FCNTL, uintptr(socket), unix.F_SETOWN_EX, uintptr(unsafe.Pointer(&owner)))
	_, _ = unix.FcntlInt(uintptr(socket), unix.F_SETFL, unix.O_ASYNC)
	return b, nil
}

func changeFlags(sig unix.Signal, set, unset uint64) {
	var action struct{ handler, flags, restorer, mask uint64 }
	size := unsafe.Sizeof(action.mask)
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), 0, uintptr(unsafe.Pointer(&action)), size, 0, 0)
	action.flags = action.flags&^unset | set
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&action)), 0, size, 0, 0)
}

// RingEvery sets the interval.
func (b *Bell) RingEvery(interval time.Duration) {
	if interval == b.interval {
		return
	}
	b.interval = interval
	each := unix.NsecToTimespec(interval.Nanoseconds())
	setting := unix.ItimerSpec{Interval: each, Value: each}
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMER_SETTIME, uintptr(b.timer), 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
}

// Close silences it.
func (b *Bell) Close() {
	_, _ = unix.FcntlInt(uintptr(b.socket), unix.F_SETFL, 0)
	_, _, _ = unix.RawSyscall(unix.SYS_TIMER_DELETE, uintptr(b.timer), 0, 0)
}
