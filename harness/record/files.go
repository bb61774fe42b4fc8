package record

// Files is what one path of expect.files names at the end.
type Files struct {
	Found []File
	// Unseen says why it is not known what is there.
	Unseen string
	// AtStimulus says that it named something at the case's first stimulus.
	AtStimulus bool
	// Gone lists what it named when the target started and no longer does. It is set only for `unchanged`.
	Gone []string
	// Changes is set only for `old-or-new`.
	Changes Changes
}

// File is one file that a path names.
type File struct {
	// Name is for reports.
	Name string
	// Old says that it was there before the case's files and setup, and has not changed since.
	Old bool
	// Contains says that it holds the expected text.
	Contains bool
	Size     int64
	// Unread says why its content could not be read.
	Unread string
	// Change is set only for `unchanged`.
	Change Change
	// Excerpt is its first and last lines.
	Excerpt string
}

// Change is how a file differs from when the target started.
type Change string

// The changes. A file that is as it was has none.
const (
	New        Change = "was not there when the target started"
	NewContent Change = "has other content"
	NewMode    Change = "has another mode"
)
