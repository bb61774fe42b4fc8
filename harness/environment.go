package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"sigtest/harness/proc"
	"sigtest/harness/procfs"
	"sigtest/harness/spec"
)

// ownVariables are never inherited.
var ownVariables = []string{"PORT", "TMP", "SPEC_DIR", "CASE", "SIGTEST", "PWD"}

func (t *trial) environment() []string {
	env := append(append(make([]string, 0, len(t.environ)+len(t.c.Env)+8), t.environ...),
		"PORT="+strconv.Itoa(t.runtime.Port), "TMP="+t.runtime.Tmp, "SPEC_DIR="+t.c.File.Dir,
		"CASE="+strings.ReplaceAll(t.c.Name, "\x00", ""), "SIGTEST="+spec.Executable(), "PWD="+t.c.Dir.Value)
	if t.c.TTY {
		env = setenv(env, spec.Variable{Name: "TERM", Value: "xterm"})
	}
	for _, v := range t.c.Env {
		env = setenv(env, v)
	}
	return env
}

func setenv(env []string, v spec.Variable) []string {
	prefix := v.Name + "="
	env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, prefix) })
	if v.Unset {
		return env
	}
	return append(env, prefix+v.Value)
}

// path resolves a path of the spec against the case's folder.
func (t *trial) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return t.c.Dir.Value + "/" + name
}

// lookPath finds a program by the case's PATH and folder, not by our own.
func (t *trial) lookPath(program string) (path string, found bool) {
	if strings.Contains(program, "/") {
		return t.path(program), true
	}
	folders := "/usr/local/bin:/usr/bin:/bin"
	for _, entry := range t.env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			folders = value
		}
	}
	for _, folder := range filepath.SplitList(folders) {
		if path := t.path(filepath.Join(folder, program)); executable(path) {
			return path, true
		}
	}
	return "", false
}

func executable(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

func (t *trial) needsMet() bool {
	for _, need := range t.c.Needs {
		if strings.EqualFold(need.Value, "pid1") {
			if err := t.pid1(); err != nil {
				return t.skip("needs pid1, which this host does not allow: " + err.Error())
			}
		} else if path, found := t.lookPath(need.Value); !found || !executable(path) {
			return t.skip("needs " + need.Shown + ", which was not found")
		}
	}
	return true
}

// tryPID1 returns the host's refusal of a PID namespace, if it refuses.
func (h *Harness) tryPID1() error {
	s, err := h.pool.Supervisor(proc.Namespacing)
	if refusal, refused := errors.AsType[proc.NamespaceError](err); refused {
		return refusal
	}
	if err != nil {
		return nil // the case will meet this fault itself
	}
	defer h.pool.Dismiss(s)
	// The namespace is set up before the exec, which a folder then fails.
	_, err = s.Start(&proc.Launch{Path: "/", Dir: "/", Args: []string{"/"}, PID1: true, Stdio: [3]proc.FD{h.null, h.null, h.null}})
	if refusal, refused := errors.AsType[proc.NamespaceError](err); refused {
		return refusal
	}
	return nil
}

// machineFits refuses the steps that need Linux's views, where there are none.
func (t *trial) machineFits() bool {
	for _, s := range t.c.Steps {
		needs := false
		switch a := s.Action.(type) {
		case spec.WaitBlocked, spec.Request, spec.Load:
			needs = true
		case spec.Signal:
			needs = a.To == "tree"
		}
		if needs && !procfs.Supported {
			return t.abort(s.Line, "this step needs Linux: "+s.Shown, "run the case on Linux, or leave it out by a tag")
		}
	}
	return true
}

// portsFree makes sure that the steps will not be talking to something else.
func (t *trial) portsFree() bool {
	for _, s := range t.c.Steps {
		port, local := s.Port()
		if !local || !port.Fixed {
			continue
		}
		listeners, err := procfs.Listeners()
		if err != nil {
			return t.abort(s.Line, err.Error(), "")
		}
		address, _ := netip.ParseAddr(port.Host) // a name stands for any address
		holder := ""
		if i := slices.IndexFunc(listeners, func(l procfs.Socket) bool { return l.Serves(address, port.Number) }); i >= 0 {
			holder = procfs.Holder(listeners[i])
		} else if !procfs.Supported {
			if open, _ := procfs.Listening(port.Number); open {
				holder = "another process"
			}
		}
		if holder != "" {
			return t.abort(s.Line, fmt.Sprintf("port %s was open before the case began: %s holds it", port.Shown, holder),
				"stop that process, or have the target listen on $PORT")
		}
	}
	return true
}

const allowPID1 = "allow unprivileged user namespaces (on Ubuntu, sysctl kernel.apparmor_restrict_unprivileged_userns=0; " +
	"elsewhere, user.max_user_namespaces above 0), or run the container with --privileged; `needs: pid1` skips the case instead"

// launch starts a command under a supervisor, or says why it could not.
func (t *trial) launch(s **proc.Supervisor, c spec.Command, command *proc.Launch) *proc.Job {
	path, found := t.lookPath(c.Args[0])
	if !found {
		hint := "install it, or skip the case where it is missing with `needs: " + c.Program + "`"
		if executable(t.path(c.Args[0])) {
			hint = "it is in the case's folder: write ./" + c.Program
		} else if _, found := t.lookPath(strings.ToLower(c.Args[0])); found {
			hint = "letter case matters in a program's name: write " + strings.ToLower(c.Program)
		}
		t.abort(c.Line, fmt.Sprintf("cannot start %s: not found in any folder of PATH", c.Program), hint)
		return nil
	}
	command.Path, command.Args, command.Dir = path, c.Args, t.c.Dir.Value
	var job *proc.Job
	err := t.hire(s)
	if err == nil {
		job, err = (*s).Start(command)
	}
	if err != nil {
		line, why, hint := t.explainStart(c, path, err)
		t.abort(line, "cannot start "+c.Program+": "+why, hint)
	}
	return job
}

func (t *trial) explainStart(c spec.Command, path string, err error) (line int, why, hint string) {
	if _, refused := errors.AsType[proc.NamespaceError](err); refused {
		if !procfs.Supported {
			return c.Line, "pid1 needs Linux", "add `needs: pid1` to skip the case here"
		}
		return c.Line, "this host does not allow a PID namespace: " + err.Error(), allowPID1
	}
	if dir, statErr := os.Stat(t.c.Dir.Value); statErr != nil || !dir.IsDir() {
		return max(t.c.Dir.Line, t.c.Line), "there is no folder " + t.c.Dir.Shown, "dir is relative to the spec's folder"
	}
	_, statErr := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && statErr != nil && filepath.IsAbs(c.Args[0]):
		return c.Line, "there is no such file", "build or install it first"
	case errors.Is(err, fs.ErrNotExist) && statErr != nil:
		return c.Line, "there is no such file in " + t.c.Dir.Shown, "build it first, or set dir; paths start at the spec's folder"
	case errors.Is(err, fs.ErrNotExist):
		return c.Line, "its interpreter is missing", "check its #! line, and that the line does not end in CRLF"
	case errors.Is(err, syscall.EACCES):
		hint = "it must be a file that may be executed: chmod +x " + c.Program
	case errors.Is(err, syscall.ENOEXEC):
		hint = "a script needs a first line such as #!/bin/sh"
	}
	return c.Line, err.Error(), hint
}
