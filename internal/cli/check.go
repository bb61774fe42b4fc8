package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"sigtest/harness"
	"sigtest/harness/audit"
	"sigtest/harness/procfs"
	"sigtest/harness/result"
	"sigtest/harness/spec"
	"sigtest/reports"
)

// checker is one audit under way.
type checker struct {
	*session
	audit  *audit.Audit
	folder string
}

func check(c *cli.Context) error {
	if !procfs.Supported {
		return errors.New("check needs Linux, to see when a program is ready")
	}
	a, err := readAudit(c)
	if err != nil {
		return err
	}
	limit, err := spec.ParseDuration(c.String("start-timeout"))
	if err != nil {
		return fmt.Errorf("--start-timeout %s: %w", c.String("start-timeout"), err)
	}
	k := checker{audit: a}
	if k.folder, err = specFolder(a, c.String("save")); err != nil {
		return err
	}
	// A flag that a spec would refuse is refused before anything starts.
	trial := *a
	trial.Seen.Rests, trial.Only, trial.Skip = true, nil, nil
	var cases []*spec.Case
	if k.session, err = openSession(c, func() (err error) {
		cases, err = k.load(trial.Spec())
		return err
	}); err != nil {
		return err
	}
	k.say("Checking `%s`, which starts it at most %d times.", cases[0].Run.Shown, a.MostStarts())

	first := k.survey(limit)
	options := reports.ConsoleOptions{Total: len(cases), Verbose: c.Bool("verbose"), Checklist: true}
	if first.Status != result.Pass {
		first.Name, k.run.Cases = "start", make([]result.Case, 1)
		console := reports.NewConsole(k.outputs.console, options)
		k.run.Cases[0] = unplaced(first)
		console.Done(0, &k.run.Cases[0])
		return k.finish(console)
	}
	k.say("Its role is %s, and it is ready when %s.\n", a.Role(), a.Readiness())
	text := a.Spec()
	if cases, err = k.load(text); err == nil && c.IsSet("save") && k.interrupted.Load() == 0 {
		err = save(c.String("save"), text)
	}
	if err != nil {
		return errors.Join(err, k.Close())
	}
	console := reports.NewConsole(k.outputs.console, options)
	k.runCases(cases, console)
	return k.finish(console)
}

func (k *checker) say(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = reports.Plain(text)
		}
	}
	_, _ = fmt.Fprintf(k.outputs.console, format+"\n", args...) // the verdict does not depend on the console
}

// load reads the audit's spec as any other is read.
func (k *checker) load(text string) ([]*spec.Case, error) {
	cases, err := spec.Parse("", k.folder, []byte(text))
	if errs, ok := errors.AsType[spec.Errors](err); ok {
		return nil, fmt.Errorf("%s; %s", errs[0].Message, errs[0].Fix)
	}
	return cases, err
}

// survey finds out how the program gets ready. It passes if the cases can be written.
func (k *checker) survey(limit time.Duration) (r result.Case) {
	look := func(terminal bool) *spec.Case {
		cases, _ := k.load(k.audit.FirstLook(terminal)) // it is a part of a spec that has loaded
		return cases[0]
	}
	survey := harness.Survey{Audit: k.audit, Limit: limit, Notice: func(text string) { k.say("%s", text) }}
	r, ended := k.Survey(look(false), survey)
	if ended {
		var onTerminal result.Case
		if onTerminal, ended = k.Survey(look(true), survey); ended && len(r.Findings) > 0 {
			r.Findings[0].Message += ", on pipes and on a terminal"
		} else {
			r = onTerminal
		}
	}
	if r.Status == result.Pass && k.audit.NeedsKeys() {
		k.SurveyKeys(look(true), k.audit)
	}
	return r
}

// runCases runs them one at a time, since each may depend on those before.
func (k *checker) runCases(cases []*spec.Case, console *reports.Console) {
	k.run.Cases = make([]result.Case, 0, len(cases))
	for i, one := range cases {
		if one.Skip == "" {
			one.Skip = audit.Settled(one.Name, k.run.Cases)
		}
		r := k.Run([]*spec.Case{one}, harness.Options{Jobs: 1, Repeat: 1,
			Started:  func(int, *spec.Case) { console.Start(i, "", one.Name) },
			Finished: func(int, *result.Case) {}})[0]
		k.audit.Annotate(&r)
		k.run.Cases = append(k.run.Cases, unplaced(r))
		console.Done(i, &k.run.Cases[i])
	}
}

// unplaced drops the lines of a spec that the user has not seen.
func unplaced(r result.Case) result.Case {
	r.Line = 0
	for i := range r.Findings {
		r.Findings[i].Line, r.Findings[i].Source = 0, ""
	}
	return r
}
