package steps

import (
	"sigtest/harness/spec"
	"sigtest/harness/trial"
)

var waitFile = verb("file", "This path, relative to dir, exists.", spec.PathValue, func(path spec.Text) WaitFile { return WaitFile{path} })

// WaitFile waits for a file.
type WaitFile struct{ Path spec.Text }

func (a WaitFile) Traits() spec.Traits { return spec.Traits{Role: spec.Readiness, File: &a.Path} }

func (a WaitFile) Describe(rt spec.Runtime) string { return "wait for file " + a.Path.Shown(rt) }

func (a WaitFile) Run(t *trial.Trial, s *spec.Step) error {
	return t.Wait(s, trial.Condition{
		Look:    func() bool { return t.Exists(a.Path) },
		Instead: func() string { return "the case's folder is " + t.Case.FolderShown(t.Runtime) },
	})
}
