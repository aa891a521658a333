package sink

import (
	"context"
	"slices"
	"sync"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// change is the one way to an effect that changes p. It needs the permit to write in the Dir
// that accepted p, refuses what that Dir keeps read-only, and holds the lock meanwhile.
func (f *Files) change(ctx context.Context, g capability.Grant, op string, p allowlist.Path, lock sync.Locker, effect func(fsroot.Path) error) error {
	c := call{f.core, g, f.AllowWrite(p.Policy()), p.String()}
	return do(ctx, c, func() error {
		path := access.Read(p)
		err := path.Writable()
		if err != nil {
			return err
		}
		lock.Lock()
		defer lock.Unlock()
		err = effect(path)
		return path.ErrorForModel(op, err)
	})
}

// WriteFile makes or replaces a file in a directory that exists. Readers see the old
// content or the new, never a part, also after a crash.
//
// A replaced file keeps its owner, group, mode, ACL and extended attributes. The write
// is refused if they cannot be kept, if the file has hard links or runs with
// privileges, or if its owner may not write it. It is also refused if data holds what a
// model was shown in place of the file's own content: a new or changed line with a
// redactor's marker, or \x{E9} or U+FFFD for a byte that is not valid UTF-8.
func (f *Files) WriteFile(ctx context.Context, g capability.Grant, p allowlist.Path, data []byte) error {
	return f.change(ctx, g, "write", p, f.changing.RLocker(), func(path fsroot.Path) error {
		return path.WriteFile(ctx, data, f.mode, f.writeLimits())
	})
}

// WriteFileAll is like [Files.WriteFile], but makes the directories that lead to the file. If it
// fails, it leaves none of them behind.
func (f *Files) WriteFileAll(ctx context.Context, g capability.Grant, p allowlist.Path, data []byte) error {
	return f.change(ctx, g, "write", p, f.changing.RLocker(), func(path fsroot.Path) error {
		return path.WriteFileAll(ctx, data, f.mode, f.writeLimits())
	})
}

// EditFile reads a file, and writes what edit makes of its content, as [Files.WriteFile] does. It
// needs the permit to read as well as to write.
//
// No write of any Files comes in between, nor, where the file system has flock(2), one of a Files
// in another process. If some other program changes the file meanwhile, edit is called again; only
// a change in the moment before the file is replaced is lost. edit must not use a Files to make a change.
func (f *Files) EditFile(ctx context.Context, g capability.Grant, p allowlist.Path, edit func(content []byte) ([]byte, error)) error {
	return f.change(ctx, g, "edit", p, f.changing.RLocker(), func(path fsroot.Path) error {
		err := g.Check(f.AllowRead(p.Policy()))
		if err != nil {
			return err
		}
		return path.EditFile(ctx, edit, f.writeLimits())
	})
}

func (f *Files) writeLimits() fsroot.WriteLimits {
	return fsroot.WriteLimits{MaxBytes: f.maxBytes, MaxWait: f.core.timeout}
}

// MkdirAll makes a directory and any that lead to it, unless it exists.
func (f *Files) MkdirAll(ctx context.Context, g capability.Grant, p allowlist.Path) error {
	return f.change(ctx, g, "mkdir", p, f.changing.RLocker(), func(path fsroot.Path) error {
		return path.MkdirAll(f.mode)
	})
}

// Remove deletes a file or an empty directory. Given a symlink, it deletes the symlink and
// not what that leads to. [allowlist.Dir.CheckEntry] accepts a symlink that leads nowhere.
func (f *Files) Remove(ctx context.Context, g capability.Grant, p allowlist.Path) error {
	return f.change(ctx, g, "remove", p, f.changing.RLocker(), fsroot.Path.Remove)
}

// A RenameOption changes what one call of [Files.Rename] may do.
type RenameOption struct{ replace bool }

// WithReplace lets Rename replace a file at the new name. That file is gone, with its
// owner and permissions; the one that moves keeps its own.
func WithReplace() RenameOption { return RenameOption{replace: true} }

// Rename moves a file or a directory within one Dir. It needs the permit to read as
// well as to write, since the new name could be one that another policy shows.
//
// If a file has the new name, the refusal matches [fs.ErrExist], unless [WithReplace]
// is given. A directory moves only if everything in it may be changed under both its
// names. A symlink moves only with a directory that it stays inside, since any other would
// then lead elsewhere.
func (f *Files) Rename(ctx context.Context, g capability.Grant, from, to allowlist.Path, opts ...RenameOption) error {
	return f.change(ctx, g, "rename", from, &f.changing, func(source fsroot.Path) error {
		err := g.Check(f.AllowRead(from.Policy()))
		if err != nil {
			return err
		}
		err = g.Check(f.AllowWrite(to.Policy()))
		if err != nil {
			return err
		}
		err = to.Writable()
		if err != nil {
			return err
		}

		lister, release := f.newLister(ctx, f.readCall(g, from))
		defer release()
		rename := fsroot.Rename{
			From:     source,
			To:       access.Read(to),
			Replace:  slices.Contains(opts, WithReplace()),
			MaxBytes: f.maxBytes,
			Lister:   lister,
		}
		return rename.Do()
	})
}
