package harness

import (
	"time"

	"golang.org/x/sys/unix"

	"sigtest/harness/proc"
	"sigtest/harness/timing"
)

// peekAfter is the pause in a long unfinished line after which a regex is tried on it.
const peekAfter = 2 * time.Millisecond

// pump waits up to the timeout for output, news from a supervisor or an
// interrupt, and takes in what came.
func (t *trial) pump(timeout time.Duration) {
	supervisors := [...]*proc.Supervisor{t.targets, t.helpers}
	fds := t.polled[:0]
	watch := func(fd proc.FD) { fds = append(fds, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}) }
	for _, s := range t.streams {
		watch(s.fd)
	}
	for _, s := range supervisors {
		if s != nil && s.Err == nil {
			watch(s.Socket)
		} else {
			watch(proc.None)
		}
	}
	if !t.tearingDown {
		watch(t.interrupt)
	}
	t.polled = fds

	if t.onSlow != nil {
		if left := slowCase - time.Since(t.began); left > 0 {
			timeout = min(timeout, left)
		} else {
			t.onSlow()
			t.onSlow = nil
		}
	}
	behind := t.waits.Behind()
	if behind {
		timeout = min(timeout, peekAfter)
	}
	if err := proc.Poll(fds, timeout); err != nil {
		t.abort(t.lastLine, "cannot wait for the target: "+err.Error(), "")
	}
	paused := true
	for i, s := range t.streams {
		if fds[i].Revents != 0 {
			t.read(s)
			paused = false
		}
	}
	if behind && paused {
		t.waits.Peek()
	}
	for i, s := range supervisors {
		if fds[len(t.streams)+i].Revents != 0 {
			s.Receive()
		}
	}
	t.review()
}

// review notes what has become of the target, its supervisors and the run.
func (t *trial) review() {
	t.observe()
	for _, s := range [...]*proc.Supervisor{t.targets, t.helpers} {
		if s != nil && s.Err != nil && !t.aborted {
			t.abort(t.lastLine, s.Err.Error(), "")
		}
	}
	if !t.tearingDown && t.ctx.Err() != nil {
		t.abort(t.lastLine, "sigtest was interrupted before the case had a verdict", "")
	}
}

// catchUp takes in all that has happened, so that a verdict never rests on our own lateness.
func (t *trial) catchUp() {
	for _, s := range [...]*proc.Supervisor{t.targets, t.helpers} {
		if s != nil && s.Busy {
			_ = s.Sync() // review sees a failure
		}
	}
	t.drain()
	t.waits.Peek()
	t.review()
}

// await pumps until done, which only events can change, or the deadline.
func (t *trial) await(deadline time.Time, done func() bool) bool {
	return t.poll(deadline, done, nil)
}

// poll is await for a state that gives no event: look is called at growing
// intervals, and done after every event. Either ends the wait.
func (t *trial) poll(deadline time.Time, done, look func() bool) bool {
	begun, next := time.Now(), deadline
	if look != nil {
		next = begun
	}
	for !t.aborted {
		now := time.Now()
		late := !now.Before(deadline)
		if late {
			t.catchUp()
		}
		if look != nil && (late || !now.Before(next)) {
			if look() {
				return !t.aborted
			}
			// A costly look must not take the CPU from the target.
			next = time.Now().Add(timing.Backoff(now.Sub(begun), time.Since(now)))
		}
		if done != nil && done() {
			return !t.aborted
		}
		if late {
			break
		}
		t.pump(min(time.Until(next), time.Until(deadline)))
	}
	return false
}

func after(d time.Duration) time.Time { return time.Now().Add(d) }
