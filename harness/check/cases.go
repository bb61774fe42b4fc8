package check

import (
	"cmp"
	"slices"
	"time"

	"sigtest/harness/spec"
	"sigtest/harness/timing"
)

// Names lists the cases in the order in which they run.
func Names() (names []string) {
	for _, q := range questions {
		names = append(names, q.name)
	}
	return names
}

// defaults is what all cases of the check share.
func (k *Check) defaults() *spec.Case {
	c := spec.DefaultCase()
	c.File, c.Dir, c.TTY = &spec.File{Dir: k.Folder}, spec.Literal(k.Dir), k.seen.needsTerminal
	for _, word := range k.Command {
		c.Run.Words = append(c.Run.Words, withPort(word))
	}
	c.Timeout = max(c.Timeout, timing.Stretched((3 * k.seen.took).Round(time.Second)))
	c.Expect.Within.Length, c.Expect.WithinWritten = timing.Stretched(k.Grace), true
	return &c
}

func (k *Check) newCase(q question) *spec.Case {
	c := k.defaults()
	c.Name, c.Skip = q.name, k.skipReason(q)
	if c.Skip != "" {
		return c
	}
	if q.terminal {
		c.TTY = true
	} else if c.TTY { // Only the terminal's own cases judge the terminal.
		c.Expect.Allow = spec.Allowances{spec.AllowDirtyTerminal}
	}
	c.Steps = k.readySteps()
	q.ask(k, c)
	return c
}

// firstRun gives a case that only gets the program ready, on pipes or on a terminal.
func (k *Check) firstRun(terminal bool) *spec.Case {
	c := k.defaults()
	c.Name, c.TTY, c.Steps = "start", terminal, k.readySteps()
	return c
}

// unwanted gives the reason to skip a case that the flags alone give, in a role.
func (k *Check) unwanted(q question, role Role) string {
	switch {
	case slices.Contains(k.Skip, q.name):
		return "left out by --skip"
	case k.Only != nil && !slices.Contains(k.Only, q.name):
		return "left out by --only"
	case q.roles != nil && !slices.Contains(q.roles, role):
		return "needs --as " + string(q.roles[0])
	case q.lacks != nil:
		return q.lacks(k)
	}
	return ""
}

func (k *Check) skipReason(q question) string {
	reason := cmp.Or(k.unwanted(q, k.Role()), when(q.terminal && k.seen.needsPipes, "it does not run on a terminal"))
	if reason == "" && q.excuse != nil {
		return q.excuse(k)
	}
	return reason
}

// MostStarts is the most times that the check can start the program.
func (k *Check) MostStarts() (most int) {
	for _, role := range []Role{cmp.Or(k.As, CLI), cmp.Or(k.As, Service)} {
		starts := 2 // It is surveyed on pipes, and then perhaps on a terminal.
		for _, q := range questions {
			if k.unwanted(q, role) == "" {
				starts += q.starts
			}
		}
		if k.keysMatter(role) {
			starts++
		}
		most = max(most, starts)
	}
	return most
}

// keysMatter reports whether a case depends on how the program takes Ctrl-C and Ctrl-Z.
func (k *Check) keysMatter(role Role) bool {
	return slices.ContainsFunc(questions, func(q question) bool { return q.terminal && k.unwanted(q, role) == "" })
}
