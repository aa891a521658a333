package command

import (
	"os"
	"path/filepath"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A workDir is the directory in which a command runs. As in bash it has two names, which differ
// after a cd through a symlink: programs open files from the physical one, and cd and pwd go by
// the logical one.
type workDir struct {
	root     *fsroot.Root
	physical fsroot.Path // named by its target
	logical  string      // absolute and clean, with forward slashes
}

func topOf(root *fsroot.Root) workDir {
	return workDir{root: root, physical: root.Top(), logical: filepath.ToSlash(root.HostPath())}
}

func (d workDir) isTop() bool { return d.physical.Target() == "." }

func (d workDir) depth() int { return len(fsroot.Split(d.physical.Target())) }

// fromRoot returns the name that leads from the root to where a name leads from d.
func (d workDir) fromRoot(name string) string {
	if d.isTop() || name == "" || fsroot.IsAbs(name) {
		return name
	}
	return d.physical.Target() + "/" + name
}

// check checks a name as a program in d would open it.
func (d workDir) check(name string) (fsroot.Path, error) { return d.root.Check(d.fromRoot(name)) }

// recheck refuses a directory that a symlink has replaced since the cd.
func (d workDir) recheck() error {
	if d.isTop() {
		return nil
	}
	now, err := d.check(".")
	if err != nil {
		return err
	}
	if now.Target() != d.physical.Target() {
		return refuse.New(sinksafe.CodePathChanged, "the folder %s has changed since the cd; try again", refuse.Quote(d.physical.Target()))
	}
	return nil
}

// pwdResult prints the logical name, unless the last option is -P.
func pwdResult(in invocation) *Result {
	isPhysical := len(in.options) > 0 && in.options[len(in.options)-1].is("-P")
	if isPhysical {
		return &Result{Stdout: in.dir.physical.HostPath() + "\n"}
	}
	return &Result{Stdout: in.dir.logical + "\n"}
}

// hostName returns a name as the system would take it in a directory. It is not cleaned, since
// missing/.. leads nowhere.
func hostName(from workDir, name string) string {
	if fsroot.IsAbs(name) {
		return name
	}
	return from.physical.HostPath() + "/" + name
}

// searchError returns the error that chdir(2) would.
func searchError(hostPath string) error {
	_, err := os.Stat(hostPath + "/.")
	return err
}
