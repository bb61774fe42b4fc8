package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"sigtest/harness/result"
	"sigtest/harness/spec"
)

// rerunCheck gives the command that runs one case of a check again, under the flags that bear on its verdict.
func rerunCheck(c *cli.Context, r *result.Case) string {
	if r.Name == "start" {
		return ""
	}
	words := []string{"sigtest check"}
	for _, flag := range []string{"as", "ready", "http", "slow", "stream", "signal", "grace", "start-timeout", "budget", "timeout-scale"} {
		if c.IsSet(flag) {
			words = append(words, "--"+flag, spec.ShellQuote(c.String(flag)))
		}
	}
	for _, flag := range []string{"exit", "allow"} {
		if c.IsSet(flag) {
			words = append(words, "--"+flag, spec.ShellQuote(strings.Join(c.StringSlice(flag), ",")))
		}
	}
	if c.Bool("disposable") {
		words = append(words, "--disposable")
	}
	words = slices.Concat(words, []string{"--only", r.Name, "--"})
	for _, word := range c.Args().Slice() {
		words = append(words, spec.ShellQuote(word))
	}
	return strings.Join(words, " ")
}
