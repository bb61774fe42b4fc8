// Package seeded gives property tests the same inputs each time, unless -rapid.seed is given.
package seeded

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// The command line is read later, and so overrides this.
func init() { _ = flag.Set("rapid.seed", "1") }

// Check is rapid.Check.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
