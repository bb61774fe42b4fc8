package sweep

import (
	"sigtest/harness/point"
	"sigtest/harness/result"
)

// fix gives the advice that follows from where a finding's window is, or nothing.
// stopsChildren says that the same stimulus left no process where it was written.
func (w window) fix(f *result.Finding, stopsChildren bool) string {
	switch {
	case f.Kind == result.Leak && w.has(point.Fork) && stopsChildren && (f.Cause == "" || f.Cause == result.NotForwarded):
		return "Install the handler first, and block the signal across the fork, until the child's pid is stored."
	case f.Cause == result.SignalLost && !w.has(point.Wait) && !w.has(point.Fork):
		return rememberTheStop
	case f.Cause != "":
		return ""
	case f.Code == result.FalseSuccess:
		return "Unless the work is done, exit with 128 plus the signal's number, also when it was a child that died of it."
	case f.Code == result.Damaged:
		return "Write to a new file beside it, and rename that over it."
	case f.Code == result.Unfinished:
		return "Write under another name and rename it when it is whole, so that the next run does not take a part for all."
	case f.Code == result.LeftBehind:
		return "Install the handler that removes it before you create it, and keep that handler until it is gone."
	case f.Kind == result.Hang && f.Hint == "":
		return rememberTheStop
	}
	return ""
}

const rememberTheStop = "Remember a request to stop that comes during the start-up, and act on it when that is over."
