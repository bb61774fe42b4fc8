package verdict

import (
	"cmp"
	"fmt"
	"strings"
	"syscall"

	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/spec"
)

func (j *judge) hang(run *record.Run) {
	if run.Overrun != nil {
		j.overrun(result.Hang, cmp.Or(j.expect.Within.Line, run.Line), run.Overrun, "")
	}
}

func (j *judge) expectedHang(run *record.Run) {
	if hang := j.expect.Hang; hang.Duration > 0 && !run.Restarted && j.Halt == nil && run.End != nil {
		j.fail(result.BadExit, hang.Line, "expected it to hang for %s, but it ended with %s", hang, run.End)
	}
}

func (j *judge) leaks(run *record.Run) {
	switch after := run.Aftermath; {
	case after == nil || j.allows(spec.AllowLeaks):
	case after.Leaks != nil:
		j.overrun(result.Leak, run.Line, &after.Leaks.Overrun, ": "+after.Leaks.Names)
	case after.LeaksUnseen != "":
		j.note("leaks cannot be seen " + after.LeaksUnseen)
	}
}

func (j *judge) overrun(kind result.Kind, line int, o *record.Overrun, who string) {
	d := o.Diagnosis
	j.add(result.Finding{Kind: kind, Line: line, Message: fmt.Sprintf("still running %s after %s%s", o.Limit, o.Since, who),
		Cause: d.Cause, Why: d.Why, Hint: d.Fix, Detail: d.Detail})
}

func (j *judge) terminal(run *record.Run) {
	if run.Aftermath == nil || run.Aftermath.Terminal == nil || j.allows(spec.AllowDirtyTerminal) {
		return
	}
	if killed := run.Caused().Has(syscall.SIGKILL) || run.End.Signal == syscall.SIGKILL; killed {
		return
	}
	j.add(result.Finding{Kind: result.Terminal, Line: run.Line,
		Message: "expected the terminal restored, but " + strings.Join(run.Aftermath.Terminal, ", "),
		Hint:    "Restore the terminal on every way out, the signal handlers included."})
}
