package proc

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"app/sigtest/harness/point"
	"app/sigtest/harness/proc/trace"
	"app/sigtest/harness/procfs"
	"app/sigtest/harness/timing"
)

// Job is a started program, as far as the supervisor has reported.
type Job struct {
	PID     int
	Stopped bool
	Ended   bool
	EndedAt time.Time
	// HeldAt is when it got to its exit, if HoldAtExit has stopped it there.
	HeldAt time.Time
	Status syscall.WaitStatus
	// AtPoint says that a thread is held at the point of its trace.Plan.
	AtPoint bool
	// Untraceable is set once tracing has changed or missed what it does.
	Untraceable trace.Fault
}

// Supervisor is the harness's handle on a supervisor process. It is for one
// goroutine, which calls Receive whenever Socket is readable.
type Supervisor struct {
	PID    int
	Socket FD
	// Busy says that a process lives under it.
	Busy bool
	// EmptiedAt is when the last of them ended.
	EmptiedAt time.Time
	// Err is set once it can no longer be trusted.
	Err error

	// OwnMounts says that its mounts are a copy, which Launch.MountsOf may name.
	OwnMounts bool

	jobs     map[int]*Job
	writer   socketWriter
	requests *gob.Encoder
	outbox   bytes.Buffer
	inbox    []byte
	answer   *event
	// dismissDeputy is nil unless it is one.
	dismissDeputy func()
}

func newSupervisor(pid int, socket FD) *Supervisor {
	s := &Supervisor{PID: pid, Socket: socket, jobs: map[int]*Job{}, writer: socketWriter{socket: socket}}
	s.requests = gob.NewEncoder(&s.outbox)
	return s
}

// Start runs a program. Its error is a syscall.Errno, a NamespaceError, a trace.Fault, ErrRuntime or Err.
func (s *Supervisor) Start(l *Launch) (*Job, error) {
	defer s.apply()
	s.writer.attach = l.descriptors()
	return s.newJob(request{Op: opStart, Launch: l})
}

// Adopt makes a job of a descendant. It gives ESRCH if there is no such one.
func (s *Supervisor) Adopt(pid int) (*Job, error) {
	defer s.apply()
	return s.newJob(request{Op: opAdopt, PID: pid})
}

func (s *Supervisor) newJob(req request) (*Job, error) {
	pid, err := s.call(req)
	if err != nil {
		return nil, err
	}
	job := &Job{PID: pid}
	s.jobs[pid], s.Busy = job, true
	return job, nil
}

// deputize has it show us the processes of its namespace's other users.
func (s *Supervisor) deputize() error {
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	dismiss := procfs.AddDeputy(struct {
		io.Reader
		io.Writer
	}{ours, &socketWriter{socket: ours}})
	s.dismissDeputy = func() {
		dismiss()
		ours.Close()
	}
	s.writer.attach = []int{int(theirs)}
	return s.ask(request{Op: opDeputize})
}

// Sync brings every job's state up to date.
func (s *Supervisor) Sync() error { return s.ask(request{Op: opSync}) }

// Signal sends a signal. It gives ESRCH if the job has ended.
func (s *Supervisor) Signal(job *Job, sig syscall.Signal, to Receiver) error {
	return s.ask(request{Op: opSignal, PID: job.PID, Signal: sig, To: to})
}

// SignalDescendant sends a signal to one process, if it is under the supervisor.
func (s *Supervisor) SignalDescendant(pid int, sig syscall.Signal) error {
	return s.Signal(&Job{PID: pid}, sig, toDescendant)
}

// Hangup tells a job that its terminal, which the caller has closed, is gone.
func (s *Supervisor) Hangup(job *Job) error {
	return s.ask(request{Op: opHangup, PID: job.PID})
}

// HoldAtExit has the job stopped when its main thread exits, until Release. It needs ptrace.
func (s *Supervisor) HoldAtExit(job *Job) error { return s.ask(request{Op: opHold, PID: job.PID}) }

// Release undoes HoldAtExit.
func (s *Supervisor) Release(job *Job) error { return s.ask(request{Op: opRelease, PID: job.PID}) }

// Follow gives a traced job another plan.
func (s *Supervisor) Follow(job *Job, plan *trace.Plan) error {
	return s.ask(request{Op: opFollow, PID: job.PID, Plan: plan})
}

// Stimulated lets a job go on from its point, once its other threads have acted on the stimulus.
func (s *Supervisor) Stimulated(job *Job) error {
	return s.ask(request{Op: opStimulated, PID: job.PID})
}

// Leave is Stimulated, and ends the tracing.
func (s *Supervisor) Leave(job *Job) error { return s.ask(request{Op: opLeave, PID: job.PID}) }

// Recording gives a traced job's calls so far, by way of a new file that is the caller's to remove.
func (s *Supervisor) Recording(job *Job, path string) (*point.Recording, error) {
	if err := s.ask(request{Op: opRecording, PID: job.PID, Path: path}); err != nil {
		return nil, err
	}
	encoded, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	recording := &point.Recording{}
	return recording, gob.NewDecoder(bytes.NewReader(encoded)).Decode(recording)
}

// Clear kills everything under the supervisor.
func (s *Supervisor) Clear() error {
	if s.Busy && s.Err == nil {
		if err := s.ask(request{Op: opClear}); err != nil && s.Err == nil {
			s.Err = fmt.Errorf("a process that the case started could not be killed: %w", err)
		}
	}
	return s.Err
}

func (s *Supervisor) ask(req request) error {
	_, err := s.call(req)
	s.apply()
	return err
}

// send makes one write, where gob would make one for each type that it describes.
func (s *Supervisor) send(req *request) {
	s.outbox.Reset()
	err := s.requests.Encode(req)
	if err == nil {
		_, err = s.writer.Write(s.outbox.Bytes())
	}
	if err != nil {
		s.lost(err)
	}
}

// call sends a request and waits for the answer. Events after the answer stay
// in the inbox, since they may concern the job that it announces.
func (s *Supervisor) call(req request) (pid int, err error) {
	if s.Err != nil {
		return 0, s.Err
	}
	s.send(&req)
	for s.answer == nil && s.Err == nil {
		s.Receive()
	}
	answer := s.answer
	s.answer = nil
	switch {
	case s.Err != nil:
		return 0, s.Err
	case answer.Kind == evRefused:
		return 0, NamespaceError{syscall.Errno(answer.Value)}
	case answer.Kind == evRuntime:
		return 0, ErrRuntime
	case answer.Kind == evFault:
		return 0, trace.Fault(answer.Value)
	case answer.Value != 0:
		return 0, syscall.Errno(answer.Value)
	}
	return int(answer.PID), nil
}

// Receive reads the supervisor's reports, and waits if there are none.
func (s *Supervisor) Receive() {
	var buf [512]byte
	n, err := s.Socket.Read(buf[:])
	if err != nil {
		s.lost(err)
		return
	}
	s.inbox = append(s.inbox, buf[:n]...)
	s.apply()
}

func (s *Supervisor) apply() {
	for len(s.inbox) >= eventSize && s.answer == nil {
		var e event
		_, _ = binary.Decode(s.inbox, binary.NativeEndian, &e) // Its size is fixed.
		s.inbox = s.inbox[:copy(s.inbox, s.inbox[eventSize:])]
		switch e.Kind {
		case evEmpty:
			s.Busy, s.EmptiedAt = false, e.time()
		case evHeld:
			s.jobs[int(e.PID)].HeldAt = e.time()
		case evAtPoint:
			s.jobs[int(e.PID)].AtPoint = true
		case evUntraceable:
			s.jobs[int(e.PID)].Untraceable = trace.Fault(e.Value)
		case evStatus:
			job, status := s.jobs[int(e.PID)], unix.WaitStatus(e.Value)
			job.Stopped = status.Stopped()
			if status.Exited() || status.Signaled() {
				job.Ended, job.EndedAt, job.Status = true, e.time(), syscall.WaitStatus(status)
				delete(s.jobs, int(e.PID))
			}
		default:
			s.answer = &e
		}
	}
}

func (s *Supervisor) lost(err error) {
	s.Err = errors.New("the case's supervisor process died")
	if errors.Is(err, unix.EAGAIN) {
		s.Err = fmt.Errorf("the case's supervisor process gave no answer for %s", timing.Answer)
	}
}
