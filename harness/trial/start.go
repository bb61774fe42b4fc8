package trial

import (
	"sigtest/harness/proc"
	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/spec"
)

// Start begins a run of the target.
func (t *Trial) Start() error {
	return t.StartWith(t.anyStep(func(s spec.Traits) bool { return s.OwnStdout }))
}

// StartWith is Start with a choice of whether stdout gets a pipe of its own.
func (t *Trial) StartWith(ownStdout bool) error {
	c := t.Case
	if err := t.Files.rememberStart(); err != nil {
		return err
	}
	if t.record.Part.Moved && t.record.FilesAtStart == nil {
		t.record.FilesAtStart = t.Files.record()
	}
	t.armWaits()
	target := &Target{loop: t.Loop, supervisor: t.supervisors.targets, stdin: proc.None, plan: t.planRun()}
	target.run = &record.Run{Restarted: target.plan.restarts}
	t.Target = target
	launch := &proc.Launch{Env: t.env, Terminal: c.TTY, PID1: c.PID1, Ignore: c.Ignore, MountsOf: t.supervisors.helperMounts()}
	launch.Trace = t.planTracing()
	target.tracing.on = launch.Trace != nil
	theirs, err := target.openStreams(launch, &t.output, ownStdout)
	defer func() {
		for _, fd := range theirs {
			fd.Close()
		}
	}()
	if err != nil {
		return NoVerdict(c.Line, "cannot set up the target's input and output: "+err.Error(), "a lower --jobs needs fewer descriptors and terminals")
	}
	for i := t.at + 1; i < len(c.Steps) && !c.Steps[i].Action.Traits().Restarts; i++ {
		if file := c.Steps[i].Action.Traits().File; file != nil {
			if _, met, _ := t.Files.Look(*file); met {
				target.oldFiles = append(target.oldFiles, i)
			}
		}
	}
	t.timeline.instant(result.EventStart, c.Run.Shown(t.Runtime))
	if target.Job, err = t.launch(target.supervisor, c.Run, t.Runtime, launch); err != nil {
		return err
	}
	t.Runtime.PID = target.PID
	if c.PID1 {
		t.Runtime.PID = 1
	}
	target.run.Started = t.timeline.now()
	t.record.Runs = append(t.record.Runs, target.run)
	return nil
}

// openStreams fills in the Launch's Stdio. It returns the ends of pipes that
// the caller must close once the target has them.
func (g *Target) openStreams(l *proc.Launch, output *sink, ownStdout bool) (theirs []proc.FD, err error) {
	if l.Terminal {
		if g.Terminal, err = proc.OpenTerminal(); err != nil {
			return nil, err
		}
		l.Stdio = [3]proc.FD{g.Terminal.Slave, g.Terminal.Slave, g.Terminal.Slave}
		g.console = g.loop.listen(g.Terminal.Master, output)
		g.console.terminal = true
	} else {
		if l.Stdio[0], g.stdin, err = proc.Pipe(); err != nil {
			return nil, err
		}
		g.stdin.NonBlocking()
		g.console, l.Stdio[2], err = g.loop.listenOnPipe(output)
		l.Stdio[1] = l.Stdio[2]
		theirs = []proc.FD{l.Stdio[0], l.Stdio[2]}
	}
	if ownStdout && err == nil {
		g.stdout, l.Stdio[1], err = g.loop.listenOnPipe(output)
		theirs = append(theirs, l.Stdio[1])
	}
	return theirs, err
}
