package e2e

import "testing"

func TestA32BitProcess(t *testing.T) {
	t.Parallel()
	compile(t, "i386-pause", "-m32", "-nostdlib", "-static")
	checkVerdicts(t, collect(t, sigtest("run", writeSpec(t, `
defaults: {run: i386-pause}
cases:
  # want: error setup
  # says: is a 32-bit program
  - {name: its call, steps: [wait: {blocked: any}, {wait: {blocked: sleep}, timeout: 1s}, signal: TERM]}
  # want: error setup
  # says: it runs a 32-bit program
  - {name: a sweep, sweep: calls, steps: [wait: {blocked: any}, signal: TERM]}
  - {name: any call, steps: [wait: {blocked: any}, signal: TERM]}`))))
}
