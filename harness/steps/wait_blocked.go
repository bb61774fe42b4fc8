package steps

import (
	"sigtest/harness/procfs"
	"sigtest/harness/spec"
	"sigtest/harness/trial"
)

var waitBlocked = verb("blocked", "The target and its descendants are at rest, with a thread in this kind of system call.",
	spec.Choice("kind of wait", "read", "write", "sleep", "poll", "accept", "child", "lock", WaitForRest), itself)

// WaitBlocked waits for rest in a kind of system call.
type WaitBlocked string

// WaitForRest takes any kind.
const WaitForRest WaitBlocked = "any"

func (WaitBlocked) Traits() spec.Traits { return spec.Traits{Role: spec.Readiness, NeedsLinux: true} }

func (a WaitBlocked) Describe(spec.Runtime) string { return "wait until blocked (" + string(a) + ")" }

func (a WaitBlocked) Form() spec.Form { return waitForm("blocked", spec.Word(string(a))) }

func (a WaitBlocked) Run(t *trial.Trial, s *spec.Step) error {
	rest, rested := procfs.Rest{Root: t.Target.Root()}, false
	return t.Wait(s, trial.Condition{Look: func() bool {
		tree, resting := rest.Observe()
		rested = rested || resting
		return resting && procfs.Blocked(tree, string(a))
	}, Instead: func() string {
		if rested {
			return "it came to rest in another kind of call (Go, Node and the JVM need `blocked: any`)"
		}
		return "it never came to rest"
	}})
}
