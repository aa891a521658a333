package sink

import (
	"cmp"
	"context"
	"io/fs"
	"os"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Rename moves a file or a folder within one Dir, replacing a file at the new
// name. It needs the permit to read as well as to write, since the new name could
// be one that another policy shows.
//
// A folder moves only if everything in it may be changed under both its names.
// Links do not move, because they would then lead elsewhere.
//
// Unlike the other methods, Rename resolves its folders again after checking
// them. Another process that swaps one for a link in that moment can misdirect
// it, though not out of the root.
func (f *Files) Rename(ctx context.Context, g capability.Grant, from, to allowlist.Path) error {
	return f.write(ctx, g, "rename", from, func() error {
		dir := from.Policy()
		if err := cmp.Or(g.Check(f.AllowRead(dir)), g.Check(f.AllowWrite(to.Policy())), to.Writable()); err != nil {
			return err
		}
		switch {
		case to.Policy() != dir:
			return refuse.New(sinksafe.CodeOutsideRoot, "both names must be in the same top folder")
		case from.Target() == "." || to.Target() == ".":
			return errTopFolder()
		case from.Entry() != from.Target() || to.Entry() != to.Target():
			return refuse.New(sinksafe.CodeFileType, "a link cannot be renamed or replaced")
		}
		if err := f.vetMove(ctx, g, from, to); err != nil {
			return err
		}
		root, err := os.OpenRoot(dir.Root())
		if err != nil {
			return err
		}
		defer root.Close()
		return root.Rename(from.Target(), to.Target())
	})
}

func (f *Files) vetMove(ctx context.Context, g capability.Grant, from, to allowlist.Path) error {
	info, err := stat(from)
	if err != nil {
		return err
	}
	at, err := locate(to.Policy(), to.Target())
	if err != nil {
		return err
	}
	defer at.folder.Close()
	old, err := at.replaceable(to)
	switch {
	case err != nil:
		return err
	case info.IsDir() && old != nil:
		return wrongType(to, "is a file")
	case !info.IsDir() && to.IsDir():
		return wrongType(to, "is a folder's name; give the file's whole new name")
	case !info.IsDir():
		return nil
	}

	return f.walk(ctx, f.reading(g, from), from, func(e entry) error {
		if e.IsDir() {
			e.name += "/"
		}
		moved, err := child(to, e.name)
		if cmp.Or(e.refusal, err, e.path.Writable(), moved.Writable()) != nil || e.Type() == fs.ModeSymlink {
			// The entry's name may be hidden.
			return refuse.New(sinksafe.CodePathDenied, "%s holds something that cannot be moved there; move its files one by one", refuse.Quote(from.String()))
		}
		return nil
	})
}
