package record

// Program is the command of a `client` step.
type Program struct {
	Step string
	Line int
	// Exit is the code that it must end with.
	Exit int
	// Missed is the stimulus before which it ended, if it did.
	Missed string
	// Awaited says that the trial waited for its end. End is nil if that did not come.
	Awaited bool
	End     *Status
	// Lacks is the first item of its `output` that it did not print.
	Lacks, Output string
}
