package command

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// readCd takes one directory as text, which changeDir then checks.
func (in *invocation) readCd(args []string) error {
	names, err := in.readOptions(args)
	if err != nil {
		return err
	}
	if len(names) != 1 || names[0] == "" || names[0] == "-" {
		return refuse.New(sinksafe.CodeInvalidValue, "cd needs the name of one folder, such as src or ..")
	}
	name := names[0]
	if len(name) > fsroot.MaxNameBytes {
		return refuse.TooLarge("the name", fsroot.MaxNameBytes)
	}
	if strings.HasPrefix(name, "//") { // bash would keep both slashes in the logical name
		return refuse.New(sinksafe.CodeInvalidPath, "%s must not start with two slashes", refuse.Quote(name))
	}
	in.operands = []operand{{kind: Text, text: name}}
	return nil
}

// planCd returns what bash's cd would print, and the directory that the line is in afterwards.
func planCd(disk *scanner, in invocation) (Stage, workDir, error) {
	name := in.operands[0].text
	move, err := changeDir(disk, in.dir, name)
	if err != nil {
		return Stage{}, workDir{}, err
	}
	if move.failure == nil {
		return Stage{Builtin: &Result{}}, move.to, nil
	}
	reason := "No such file or directory"
	if errors.Is(move.failure, fs.ErrPermission) {
		reason = "Permission denied"
	}
	return Stage{Builtin: &Result{Stderr: "cd: " + name + ": " + reason + "\n", ExitCode: 1}}, in.dir, nil
}

// A move is what a cd would do if it ran now.
type move struct {
	to      workDir // accepted by the root, though it may not exist
	failure error   // why the system would not enter it, or nil
}

// changeDir works out a cd as bash does. It applies .. to the logical name, and if nothing is
// there, to the physical one. The root must accept each directory that it tries.
func changeDir(disk *scanner, from workDir, name string) (move, error) {
	logical, err := moveLogically(disk, from, name)
	if err != nil || logical.failure == nil {
		return logical, err
	}
	physical, err := moveTo(disk, from.root, from.fromRoot(name))
	if err != nil {
		return move{}, err
	}
	isFound := physical.failure == nil && searchError(hostName(from, name)) == nil
	if !isFound {
		return logical, nil
	}
	physical.to.logical = filepath.ToSlash(physical.to.physical.HostPath())
	return physical, nil
}

// moveLogically takes each .. to undo the part before it, which must then be a directory.
func moveLogically(disk *scanner, from workDir, name string) (move, error) {
	logical := from.logical
	if fsroot.IsAbs(name) {
		logical = "/"
	}
	var failure error
	isAfterName := false
	for _, part := range fsroot.Split(name) {
		if part == ".." && isAfterName {
			passed, err := moveTo(disk, from.root, logical)
			if err != nil {
				return move{}, err
			}
			failure = errors.Join(failure, passed.failure)
		}
		logical = path.Join(logical, part)
		isAfterName = part != ".."
	}
	last, err := moveTo(disk, from.root, logical)
	last.failure = errors.Join(failure, last.failure)
	return last, err
}

// moveTo checks a directory, whose name is absolute or relative to the root.
func moveTo(disk *scanner, root *fsroot.Root, name string) (move, error) {
	err := disk.spend(strings.Count(name, "/") + 1)
	if err != nil {
		return move{}, err
	}
	directory, err := root.Check(name + "/")
	if err != nil {
		return move{}, err
	}
	to := workDir{root: root, physical: directory.Canonical(), logical: name}
	return move{to: to, failure: searchError(directory.HostPath())}, nil
}
