package trial

import (
	"os"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"app/sigtest/harness/folder"
	"app/sigtest/harness/record"
	"app/sigtest/harness/spec"
)

// find lists what a path of the spec names now, as the case's programs spell it.
func (e *Environment) find(path spec.Path) ([]string, error) {
	pattern, isGlob := path.Glob(e.Runtime, e.dir)
	if !isGlob {
		name := e.Path(path.Value(e.Runtime))
		if _, err := os.Lstat(e.root + name); err != nil {
			return nil, folder.UnlessMissing(err)
		}
		return []string{name}, nil
	}
	options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
	if strings.Contains(pattern, "**") { // As in a shell, since links may form a loop.
		options = append(options, doublestar.WithNoFollow())
	}
	found, err := doublestar.FilepathGlob(e.root+pattern, options...)
	for i := range found {
		found[i] = strings.TrimPrefix(found[i], e.root)
	}
	return found, folder.UnlessMissing(err)
}

// shownFile gives a name for reports to one of the files that a path names.
func (e *Environment) shownFile(path spec.Path, name string) string {
	if _, isGlob := path.Glob(e.Runtime, e.dir); !isGlob {
		return path.Shown(e.Runtime)
	}
	if rest, ok := strings.CutPrefix(name, e.Runtime.Tmp+"/"); ok {
		return record.InTmp + rest
	}
	if rest, ok := strings.CutPrefix(name, e.Runtime.TempDir+"/"); ok && e.Runtime.TempDir != "" {
		return record.InTempDir + rest
	}
	return strings.TrimPrefix(name, e.dir+"/")
}
