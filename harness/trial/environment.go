package trial

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigtest/harness/spec"
	"sigtest/harness/timing"
)

// Environment is a case with the folder and variables that its programs get.
type Environment struct {
	Case    *spec.Case
	Runtime spec.Runtime
	Scale   timing.Scale

	dir string
	env []string
	// root is where we find the / that the case's programs see. It is empty unless their mounts are their own.
	root string
}

func (e *Environment) setUp(rt spec.Runtime, inherited []string) {
	c := e.Case
	e.Runtime, e.dir = rt, c.Folder(rt)
	e.env = slices.Concat(inherited, []string{"PORT=" + strconv.Itoa(rt.Port), "TMP=" + rt.Tmp, "SPEC_DIR=" + c.File.Dir,
		"CASE=" + strings.ReplaceAll(c.Name, "\x00", ""), "SIGTEST=" + spec.Executable(), "PWD=" + e.dir})
	if c.TTY {
		e.env = setenv(e.env, "TERM", "xterm")
	}
	for _, v := range c.Env {
		if v.Unset {
			e.env = unsetenv(e.env, v.Name)
		} else {
			e.env = setenv(e.env, v.Name, v.Value.Value(rt))
		}
	}
}

func unsetenv(env []string, name string) []string {
	prefix := name + "="
	return slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, prefix) })
}

func setenv(env []string, name, value string) []string {
	return append(unsetenv(env, name), name+"="+value)
}

// Path resolves a path of the spec against the case's folder.
func (e *Environment) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return e.dir + "/" + name
}

// LookPath finds a program by the case's PATH and folder, not by our own.
func (e *Environment) LookPath(program string) (path string, found bool) {
	if strings.Contains(program, "/") {
		return e.Path(program), true
	}
	folders := "/usr/local/bin:/usr/bin:/bin"
	for _, entry := range e.env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			folders = value
		}
	}
	for _, folder := range filepath.SplitList(folders) {
		if path := e.Path(filepath.Join(folder, program)); Executable(e.root + path) {
			return path, true
		}
	}
	return "", false
}

// Executable reports whether a path is a program.
func Executable(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}
