package trial

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"sigtest/harness/proc"
)

// account is the user whom a target runs as.
type account struct {
	syscall.Credential
	name, home string
}

// findUser gives a uid that has no account a group of the same number.
func (e *Environment) findUser() error {
	wanted := e.Case.User
	if wanted.IsEmpty() {
		return nil
	}
	if os.Geteuid() != 0 {
		return NoVerdict(wanted.Line, "only root can run the target as another user", "run sigtest as root, or skip the case elsewhere with `needs: root`")
	}
	name := wanted.Value(e.Runtime)
	uid, notNumber := strconv.ParseUint(name, 10, 31)
	lookup := user.LookupId
	if notNumber != nil {
		lookup = user.Lookup
	}
	found, err := lookup(name)
	if _, unknown := errors.AsType[user.UnknownUserIdError](err); unknown {
		e.user = &account{Credential: syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}, name: name, home: "/"}
		return nil
	}
	if err != nil {
		return NoVerdict(wanted.Line, "there is no user "+wanted.Shown(e.Runtime), "add that user, or write a uid")
	}
	e.user = &account{Credential: syscall.Credential{Uid: idOf(found.Uid), Gid: idOf(found.Gid)}, name: found.Username, home: found.HomeDir}
	groups, err := found.GroupIds()
	for _, group := range groups {
		e.user.Groups = append(e.user.Groups, idOf(group))
	}
	return err
}

func idOf(text string) uint32 {
	id, _ := strconv.ParseUint(text, 10, 32) // The account files hold numbers.
	return uint32(id)
}

// giveFolders makes the case's own folders the user's, with all that is in them.
func (e *Environment) giveFolders() error {
	if e.user == nil {
		return nil
	}
	own := e.ownFolders()
	if e.copy != nil {
		own = append(own, filepath.Dir(e.copy.Path))
	}
	for _, root := range own {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Lchown(path, int(e.user.Uid), int(e.user.Gid)))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// runAsUser completes a Launch. Its pipes are the user's too, or /dev/stdout could not be opened.
func (e *Environment) runAsUser(l *proc.Launch) {
	if e.user == nil {
		return
	}
	l.User = &e.user.Credential
	streams := l.Stdio[:]
	if !e.Case.Stdin.IsEmpty() {
		streams = streams[1:]
	}
	if l.HasTerminal {
		streams = append([]proc.FD{l.Terminal}, streams...)
	}
	for _, fd := range streams {
		_ = syscall.Fchown(int(fd), int(e.user.Uid), int(e.user.Gid)) // Root may.
	}
	l.Env = append([]string{}, l.Env...)
	for name, value := range map[string]string{"HOME": e.user.home, "USER": e.user.name, "LOGNAME": e.user.name} {
		if !e.Case.Sets(name) {
			l.Env = setenv(l.Env, name, value)
		}
	}
}
