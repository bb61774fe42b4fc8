package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"sigtest/harness/spec"
)

// header is the first line of every spec that an audit writes.
const header = "# Written by `sigtest check`. Run it with `sigtest run FILE`, and edit it freely.\n"

// Spec gives the audit's cases as the text of a spec.
func (a *Audit) Spec() string {
	var b strings.Builder
	a.writeDefaults(&b)
	for _, c := range checks() {
		fmt.Fprintf(&b, "\n  # %s\n  - name: %s\n", c.asks, c.name)
		if reason := a.skipReason(c); reason != "" {
			fmt.Fprintf(&b, "    skip: %s\n", spec.Scalar(reason))
			continue
		}
		body := c.write(a)
		if c.terminal {
			body.keys = append(body.keys, "tty: true")
		} else if a.Seen.NeedsTerminal && body.expect == nil {
			body.expect = []string{a.allow()}
		}
		a.writeBody(&b, body)
	}
	return b.String()
}

// FirstLook gives a spec of one case that only gets the program ready, as far
// as that is known, on pipes or on a terminal.
func (a *Audit) FirstLook(terminal bool) string {
	var b strings.Builder
	a.writeDefaults(&b)
	b.WriteString("  - name: start\n")
	a.writeBody(&b, body{keys: []string{fmt.Sprint("tty: ", terminal)}})
	return b.String()
}

func (a *Audit) writeDefaults(b *strings.Builder) {
	args := make([]string, len(a.Command))
	for i, arg := range a.Command {
		args[i] = quote(arg)
	}
	b.WriteString(header)
	fmt.Fprintf(b, "defaults:\n  run: %s\n  dir: %s\n  tty: %t\n", flow(args), spec.Scalar(spec.Escape(a.Dir)), a.Seen.NeedsTerminal)
	if limit := (3 * a.Seen.Took).Round(time.Second); limit > spec.DefaultTimeout {
		fmt.Fprintf(b, "  timeout: %s # it is slow to start\n", limit)
	}
	fmt.Fprintf(b, "  expect:\n    within: %s\n\ncases:\n", a.Grace)
}

func (a *Audit) writeBody(b *strings.Builder, body body) {
	section := func(title, prefix string, lines []string) {
		if len(lines) > 0 {
			b.WriteString(title)
		}
		for _, line := range lines {
			b.WriteString(prefix + line + "\n")
		}
	}
	section("", "    ", body.keys)
	section("    steps:\n", "      - ", slices.Concat(a.readySteps(), body.steps))
	section("    expect:\n", "      ", body.expect)
}

func (a *Audit) readySteps() (steps []string) {
	seen := a.Seen
	if a.Ready != "" {
		steps = append(steps, "wait: "+spec.Scalar(spec.Escape(a.Ready)))
	} else if seen.Floods {
		steps = append(steps, "wait: {regex: .}")
	}
	if a.HTTP != "" {
		steps = append(steps, "wait: {http: "+a.quotedURL(a.HTTP)+"}")
	} else if seen.Address.IsValid() {
		steps = append(steps, "wait: {port: "+a.port()+"}")
	}
	// A program may open its port before it installs its handlers.
	if a.Ready == "" && seen.Rests {
		if seen.Settles > 0 {
			pause := (seen.Settles*5/4 + 200*time.Millisecond).Round(10 * time.Millisecond)
			steps = append(steps, fmt.Sprintf("alive: %s # it pauses during its start-up", pause))
		}
		steps = append(steps, "wait: {blocked: any}")
	}
	return steps
}

// allow writes an allow line. Only the terminal cases judge the terminal.
func (a *Audit) allow(what ...string) string {
	if a.Seen.NeedsTerminal {
		what = append(what, "dirty-terminal")
	}
	return "allow: " + flow(what)
}

func (a *Audit) quotedURL(given string) string { return quote(a.URL(given)) }

var escapedPort = regexp.MustCompile(`\\(\$PORT\b|\$\{PORT\})`)

// quote keeps a word from the command line as it is, except that $PORT is
// replaced. One with blanks is a script, whose variables are its own.
func quote(word string) string {
	escaped := spec.Escape(word)
	if !strings.ContainsAny(word, " \t\n\\") {
		escaped = escapedPort.ReplaceAllString(escaped, "$1")
	}
	return spec.Scalar(escaped)
}

func flow(items []string) string { return "[" + strings.Join(items, ", ") + "]" }
