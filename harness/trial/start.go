package trial

import (
	"errors"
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
	launch := &proc.Launch{Env: t.env, HasTerminal: c.TTY, PID1: c.PID1, Ignore: c.Ignore, MountsOf: t.supervisors.helperMounts()}
	launch.Trace = t.planTracing()
	target.tracing.on = launch.Trace != nil
	wires := wiring{ownStdout: ownStdout, ownStderr: c.TellsStreamsApart()}
	if !c.Stdin.IsEmpty() {
		wires.stdin = t.root + t.Path(c.Stdin.Value(t.Runtime))
	}
	theirs, err := target.openStreams(launch, &t.output, wires)
	defer func() {
		for _, fd := range theirs {
			fd.Close()
		}
	}()
	if unopened, ok := errors.AsType[inputError](err); ok {
		return NoVerdict(c.Stdin.Line, "cannot open "+c.Stdin.Shown(t.Runtime)+" as stdin: "+unopened.Error(), "the path starts at "+c.FolderShown(t.Runtime))
	}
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
	t.runAsUser(launch)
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
