package fsroot

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/errtext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxNameInError is how many bytes of a name go into an error.
const maxNameInError = 200

// A Path is a name that a [Root] accepted, with where it led at the time. It is what an
// allowlist.Path holds, and is no proof itself: no sink takes one.
//
// Its three names are relative to the root, with forward slashes. If docs is a symlink to
// manual, and manual/latest is one to v2.md, they are:
//
//	name    docs/latest
//	entry   manual/latest
//	target  manual/v2.md
type Path struct {
	root   *Root
	name   string
	entry  string
	target string

	isDir           bool // it is a directory, or is missing and was named as one
	isDangling      bool // it is a symlink that leads nowhere, and target is that symlink
	hasReadOnlyLink bool // another hard link to the file is read-only
}

// Root returns the Root that accepted p.
func (p Path) Root() *Root { return p.root }

// Name returns the name as the model gave it, without a leading root, "./" or extra slashes.
func (p Path) Name() string { return p.name }

// Entry returns where the name's last part is, with the directories before it resolved.
func (p Path) Entry() string { return p.entry }

// Target returns where the name led, with every symlink resolved.
func (p Path) Target() string { return p.target }

// HostPath returns the target's absolute path. It is not for the model.
func (p Path) HostPath() string { return filepath.Join(p.root.path, p.target) }

// IsDir reports whether p was accepted as a directory.
func (p Path) IsDir() bool { return p.isDir }

// IsDangling reports whether p was a symlink that led nowhere.
func (p Path) IsDangling() bool { return p.isDangling }

// IsSymlink reports whether the name's last part was a symlink.
func (p Path) IsSymlink() bool { return p.entry != p.target || p.isDangling }

// Exists reports whether anything is at the target now.
func (p Path) Exists() bool { return p.root.Has(p.target) }

// Canonical returns p as if it had been named by its target.
func (p Path) Canonical() Path {
	p.name = p.target
	return p
}

// nameBelow returns the name of something in or below the directory p.
func (p Path) nameBelow(relative string) string {
	if p.name == "." {
		return relative
	}
	return p.name + "/" + relative
}

// LeadsElsewhere reports whether p's name now has another target, since a symlink on its way has
// come or gone.
func (p Path) LeadsElsewhere() bool {
	now, err := p.root.Check("./" + p.name) // the prefix keeps a directory called ~ from reading as the home
	return err == nil && now.target != p.target
}

// Writable returns a rejection if p may be read but not changed.
func (p Path) Writable() error {
	if p.root == nil {
		return refuse.Zero()
	}
	if p.hasReadOnlyLink || p.anyName(p.root.rules.protects) || p.anyName(p.root.isRepositorySetting) {
		return p.refuse(sinksafe.CodePathDenied,
			"can be read but not changed, since other programs run it without being asked; tell the user what to change")
	}
	return nil
}

// WritableByProgram is stricter than [Path.Writable], since a program can put a whole
// directory under a name, or a file into the directory that it is given.
func (p Path) WritableByProgram() error {
	err := p.Writable()
	if err != nil {
		return err
	}
	if p.anyName(p.root.rules.leadsToGuarded) || p.leadsToRepositorySettings() {
		return p.refuse(sinksafe.CodePathDenied, "cannot be given to a program as a whole; name something inside it")
	}
	return p.checkNotNamedHead()
}

// anyName reports whether a rule holds for any of p's three names.
func (p Path) anyName(rule func(parts []string) bool) bool {
	distinct := slices.Compact([]string{p.name, p.entry, p.target})
	for _, name := range distinct {
		if rule(Split(name)) {
			return true
		}
	}
	return false
}

// refuse returns a rejection whose reason follows the model's name for p.
func (p Path) refuse(code, reason string) *sinksafe.Rejection {
	return refuse.New(code, "%s %s", refuse.Quote(p.name), reason)
}

func (p Path) wrongType(reason string) error { return p.refuse(sinksafe.CodeFileType, reason) }

// ErrorForModel makes the error of an operation on p fit to show the model. It returns nil or
// a rejection as it is, and otherwise an *fs.PathError with the model's name for the file.
func (p Path) ErrorForModel(op string, err error) error {
	if err == nil || sinksafe.Code(err) != "" {
		return err
	}
	return PathError(op, p.name, err)
}

// PathError returns err with the model's name for a file in place of any path of the host.
func PathError(op, name string, err error) error {
	return &fs.PathError{Op: op, Path: refuse.Clip(name, maxNameInError), Err: errtext.WithoutPath(err)}
}
