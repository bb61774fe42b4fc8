package e2e

import "testing"

func TestTheReferenceTargetsMeetTheirSpecs(t *testing.T) {
	t.Parallel()
	checkVerdicts(t, collect(t, sigtest("run", "../specs/jvm", "--skip-tag", "real-jvm")))
}
