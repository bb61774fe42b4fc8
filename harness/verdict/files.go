package verdict

import (
	"cmp"
	"fmt"

	"sigtest/harness/record"
	"sigtest/harness/result"
	"sigtest/harness/spec"
)

func (j *judge) files() {
	for i, seen := range j.Files {
		path, want := j.expect.Files[i].Key, j.expect.Files[i].Value
		name := path.Shown(j.Runtime)
		if seen.Unseen != "" {
			j.doubt(path.Line, "", "expected "+name+" to be visible, but: "+seen.Unseen, "")
		} else if problem := j.fileProblem(want, seen); problem != "" {
			j.fail(result.File, path.Line, "expected %s %s", name, problem)
		}
	}
}

func (j *judge) fileProblem(want spec.FileState, seen record.File) string {
	switch {
	case want.State == spec.Removed && !seen.AtStimulus:
		return "to be removed, but it was not there at the first stimulus"
	case want.State != spec.Exists && seen.There:
		return "to be " + string(want.State) + ", but it is there"
	case want.State == spec.Exists && !seen.There:
		return "to exist, but it does not; the case's folder is " + j.c.FolderShown(j.Runtime)
	case !want.Contains.IsEmpty() && !seen.Contains:
		return fmt.Sprintf("to contain %s, but %s", want.Contains.Quoted(j.Runtime), cmp.Or(seen.Unread, fmt.Sprintf("its %d bytes do not", seen.Size)))
	}
	return ""
}
