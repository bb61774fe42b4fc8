package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"sigtest/reports"
)

// inputs names the files that a run reads, which no output may replace.
type inputs struct {
	specs   []string // These are the files and folders given to `run`.
	command []string // These are the words given to `check`.
}

func inputsOf(c *cli.Context) inputs {
	switch {
	case c.Command.Name == "check":
		return inputs{command: c.Args().Slice()}
	case c.Args().Present():
		return inputs{specs: c.Args().Slice()}
	}
	return inputs{specs: []string{"specs"}}
}

// describe says which input d is, or returns "" if it is none.
func (in inputs) describe(d reports.Destination) string {
	for i, word := range in.command {
		// A later word may be a program too, as in `nice app`.
		program, _ := exec.LookPath(word)
		if !isFile(d, word) && !isFile(d, program) {
			continue
		}
		if i == 0 {
			return "the checked program"
		}
		return "an argument of the checked program"
	}
	visited := map[string]bool{}
	for _, path := range in.specs {
		path = filepath.Clean(path) // The loader of specs does the same.
		if isFile(d, path) || isSpecIn(d, path, visited) {
			return "a spec of this run"
		}
	}
	return ""
}

func isFile(d reports.Destination, path string) bool {
	info, err := os.Stat(path)
	return err == nil && d.Is(info)
}

// isSpecIn reports whether d is one of the specs under a folder. It follows
// links to folders, as the loader does and filepath.WalkDir does not.
func isSpecIn(d reports.Destination, folder string, visited map[string]bool) bool {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil || visited[resolved] {
		return false
	}
	visited[resolved] = true
	entries, _ := os.ReadDir(resolved) // What cannot be listed gives the run no spec.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(resolved, entry.Name())
		if hasSpecExtension(path) && isFile(d, path) {
			return true
		}
		if !entry.Type().IsRegular() && isSpecIn(d, path, visited) {
			return true
		}
	}
	return false
}

func hasSpecExtension(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}
