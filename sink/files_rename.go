package sink

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A RenameOption changes what one call of [Files.Rename] may do.
type RenameOption struct{ replace bool }

// WithReplace lets Rename replace a file at the new name. That file is gone, with its
// owner and permissions; the one that moves keeps its own.
func WithReplace() RenameOption { return RenameOption{replace: true} }

// Rename moves a file or a folder within one Dir. It needs the permit to read as
// well as to write, since the new name could be one that another policy shows.
//
// If a file has the new name, the refusal matches [fs.ErrExist], unless [WithReplace]
// is given. A folder moves only if everything in it may be changed under both its
// names. A link moves only with a folder that it stays inside, since any other would
// then lead elsewhere.
func (f *Files) Rename(ctx context.Context, g capability.Grant, from, to allowlist.Path, opts ...RenameOption) error {
	replace := false
	for _, opt := range opts {
		replace = replace || opt.replace
	}
	return f.change(ctx, g, "rename", from, &f.changing, func() error {
		dir := from.Policy()
		if err := cmp.Or(g.Check(f.AllowRead(dir)), g.Check(f.AllowWrite(to.Policy())), to.Writable()); err != nil {
			return err
		}
		switch {
		case to.Policy() != dir:
			return refuse.New(sinksafe.CodeOutsideRoot, "both names must be in the same top folder")
		case from.Target() == "." || to.Target() == ".":
			return errTopFolder()
		case isSymlink(from) || isSymlink(to):
			return refuse.New(sinksafe.CodeFileType, "a link cannot be renamed or replaced")
		}
		return f.move(ctx, g, from, to, replace)
	})
}

func (f *Files) move(ctx context.Context, g capability.Grant, from, to allowlist.Path, replace bool) error {
	source, err := locate(from.Policy(), from.Target())
	if err != nil {
		return err
	}
	defer source.folder.Close()
	moving, err := source.lstat(from)
	if err != nil {
		return err
	}
	destination, err := locate(to.Policy(), to.Target())
	if err != nil {
		return err
	}
	defer destination.folder.Close()
	old, err := destination.replaceable(to)
	if err != nil {
		return err
	}

	switch {
	case moving.IsDir() && old != nil:
		err = wrongType(to, "is a file")
	case moving.IsDir():
		err = f.checkContents(ctx, g, from, to)
	case to.IsDir():
		err = wrongType(to, "is a folder's name; give the file's whole new name")
	case old != nil && os.SameFile(moving, old) && strings.EqualFold(from.Target(), to.Target()):
		replace = true // only the letter case changes, on a file system that ignores it
	case old != nil && replace:
		err = f.checkReplacement(from, to)
	}
	if err != nil {
		return err
	}

	err = fsroot.Rename{
		Root: from.Policy().Root(), Replace: replace,
		From: from.Target(), FromDirectory: source.folder,
		To: to.Target(), ToDirectory: destination.folder,
	}.Do()
	if errors.Is(err, fs.ErrExist) {
		return existsError{f.explainTaken(from, to)}
	}
	return err
}

// explainTaken advises removing the file at to only if from could replace it.
func (f *Files) explainTaken(from, to allowlist.Path) error {
	err := f.checkReplacement(from, to)
	switch sinksafe.Code(err) {
	case sinksafe.CodeSensitive, sinksafe.CodeInvalidValue:
		return err
	}
	return wrongType(to, "exists already; choose another name, or remove it first")
}

// checkContents refuses to move a folder unless all that is in it may be changed under both names.
func (f *Files) checkContents(ctx context.Context, g capability.Grant, from, to allowlist.Path) error {
	return f.walk(ctx, f.reading(g, from), from, func(e entry) error {
		if e.Type().IsRegular() && fsroot.IsTemporary(e.Name()) {
			return nil
		}
		if !mayMove(from, to, e) {
			// The entry's name may be hidden.
			return refuse.New(sinksafe.CodePathDenied, "%s holds something that cannot be moved there; move its files one by one", refuse.Quote(from.String()))
		}
		return nil
	})
}

// mayMove reports whether an entry below the directory from may be under to instead.
func mayMove(from, to allowlist.Path, e entry) bool {
	if e.Type() == fs.ModeSymlink {
		e.path, e.refusal = from.Policy().CheckEntry(inside(from, e.name))
		if e.refusal != nil || !staysInside(e) {
			return false
		}
	}
	if e.refusal != nil || e.path.Writable() != nil {
		return false
	}
	if e.path.IsDir() {
		e.name += "/"
	}
	moved, err := child(to, e.name)
	return err == nil && moved.Writable() == nil
}

// staysInside reports whether a symlink's way stays in the directory where the walk began.
// Each symlink on that way is an entry too, and is judged in its turn.
func staysInside(link entry) bool {
	at, err := locate(link.path.Policy(), link.path.Entry())
	if err != nil {
		return false
	}
	defer at.folder.Close()
	target, err := at.folder.Readlink(at.base)
	if err != nil {
		return false
	}
	return fsroot.StaysWithin(target, strings.Count(link.name, "/"))
}

func isSymlink(p allowlist.Path) bool { return p.Entry() != p.Target() || p.IsDangling() }

// checkReplacement keeps a draft with stand-ins from being moved over what they stand for.
func (f *Files) checkReplacement(from, to allowlist.Path) error {
	draft, _, err := openFile(from)
	if err != nil {
		return err
	}
	defer draft.Close()
	content, err := f.readStart(draft)
	if err != nil {
		return err
	}
	old, _, err := openFile(to)
	if err != nil {
		return err
	}
	defer old.Close()
	return f.checkStandIns(to, old, content)
}

// An existsError is a refusal that also matches [fs.ErrExist].
type existsError struct{ error }

func (e existsError) Unwrap() []error { return []error{e.error, fs.ErrExist} }
