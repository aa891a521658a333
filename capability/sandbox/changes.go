package sandbox

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/errtext"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/workspace"
)

// Changes is the proof that what a [Workspace]'s copy has gained, lost or changed was checked
// against the Dir that it was copied from. sink.Files.Apply makes those changes in that Dir.
//
// It guarantees that the Dir lets every name in it be written, that none is under a .git, and that
// no symlink in it leads outside. It owns its content, so what is applied is what was shown,
// whatever has happened to the copy since, and even after Close.
//
// It promises nothing about that content, which is the agent's. Have a person read it.
type Changes struct {
	setView
	from allowlist.Dir
}

type setView = access.View[*workspace.Set]

// Changes returns what has changed in the copy since it was made, or since the last Apply.
//
// It leaves out, and names in [Changes.LeftOut], what the Dir would not let be written, symlinks
// that lead outside, all that is under a .git, and what a build leaves behind. It runs no program
// on the copy, and programs may go on running there meanwhile.
func (w *Workspace) Changes(ctx context.Context) (Changes, error) {
	if w == nil || w.files == nil {
		return Changes{}, refuse.Zero()
	}
	set, err := w.files.Changes(ctx)
	if err != nil {
		return Changes{}, errorForModel(err)
	}
	return Changes{setView: access.ViewOf(set), from: w.from}, nil
}

// errorForModel keeps the host's paths out of an error.
func errorForModel(err error) error {
	if sinksafe.Code(err) != "" {
		return err
	}
	return fmt.Errorf("sandbox: %w", errtext.WithoutPath(err))
}

// set is empty for a zero Changes.
func (c Changes) set() *workspace.Set {
	set := access.Read(c)
	if set == nil {
		return &workspace.Set{}
	}
	return set
}

// Policy returns the Dir that the workspace was copied from.
func (c Changes) Policy() allowlist.Dir { return c.from }

// IsEmpty reports whether there is nothing to apply. Something may still have been left out.
func (c Changes) IsEmpty() bool { return len(c.set().Changes) == 0 }

// Equal reports whether applying c and applying other would do the same, to the same workspace's original.
func (c Changes) Equal(other Changes) bool { return c.set().Equal(other.set()) }

// Summary counts and lists the changes, and what was left out and why, for a person or a model.
// A long list ends with how many more there are.
func (c Changes) Summary() string { return c.set().Summary() }

// Diff returns a unified diff for a person, not for patch(1). Binary files are named, and what is
// invisible or could drive a terminal is spelt out, as in \u{202E}. Past 1 MiB, or at a conflict,
// it says which changes it does not show, and reports false.
func (c Changes) Diff() (text string, isWhole bool) { return c.set().Diff() }

// String returns the summary and then the diff: what to show for an approval.
func (c Changes) String() string {
	diff, _ := c.Diff()
	return c.Summary() + "\n" + diff
}

// A ChangeKind says what is done to a name.
type ChangeKind string

// The kinds of change. A file that became a directory, or the reverse, is removed and added.
const (
	Added   ChangeKind = workspace.Added
	Changed ChangeKind = workspace.Changed // in content, mode or both
	Removed ChangeKind = workspace.Removed
	Renamed ChangeKind = workspace.Renamed // with the very same content
)

// A Change describes one of the [Changes]. It is no proof.
type Change struct {
	Kind    ChangeKind
	Name    string      // relative to the root, with forward slashes
	OldName string      // if it is Renamed
	OldMode fs.FileMode // the type and permissions, unless it is Added
	Mode    fs.FileMode // unless it is Removed

	// IsConflict says that the original has changed here too, so Apply will refuse.
	IsConflict bool
}

// List returns all the changes, by name. A directory that just comes or goes with its files is not listed.
func (c Changes) List() []Change {
	var list []Change
	for _, item := range c.set().Items() {
		list = append(list, Change{
			Kind:       ChangeKind(item.Verb),
			Name:       item.Name,
			OldName:    item.OldName,
			OldMode:    item.Old.Mode(),
			Mode:       item.New.Mode(),
			IsConflict: item.IsConflict,
		})
	}
	return list
}

// An Omission is a change in the copy that does not come back.
type Omission struct {
	// Name is the agent's own text, and may hold any byte. That of a directory ends in a slash,
	// and stands for what is left out below it.
	Name   string
	Reason string
}

// LeftOut returns all the omissions, by name.
func (c Changes) LeftOut() []Omission { return omissions(c.set().LeftOut) }

func omissions(leftOut []workspace.Omission) []Omission {
	var list []Omission
	for _, left := range leftOut {
		list = append(list, Omission(left))
	}
	return list
}
