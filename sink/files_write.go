package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// WriteFile makes or replaces a file in a folder that exists. Readers see the old
// content or the new, never a part, also after a crash. A replaced file keeps its
// permissions, but is a new file that this process owns. One that its owner may
// not write is left alone.
func (f *Files) WriteFile(ctx context.Context, g capability.Grant, p allowlist.Path, data []byte) error {
	return f.write(ctx, g, "write", p, func() error {
		if int64(len(data)) > f.maxBytes {
			return f.tooLarge()
		}
		at, err := locate(p.Policy(), p.Target())
		if err != nil {
			return err
		}
		defer at.folder.Close()
		old, err := at.replaceable(p)
		if err != nil {
			return err
		}
		if p.IsDir() {
			return wrongType(p, "is a folder's name")
		}

		perm := f.mode
		if old != nil {
			perm = old.Mode().Perm()
		}
		temp := ".sinksafe-" + rand.Text() // every Dir denies this name
		file, err := at.folder.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		if err == nil && old != nil {
			err = file.Chmod(perm) // undoes the umask
		}
		if err = cmp.Or(err, file.Sync(), file.Close(), ctx.Err()); err == nil {
			err = at.folder.Rename(temp, at.base)
		}
		if err != nil {
			_ = at.folder.Remove(temp)
		}
		return err
	})
}

// replaceable describes the file at p's target, or returns nil if there is none.
func (at place) replaceable(p allowlist.Path) (fs.FileInfo, error) {
	old, err := at.lstat(p)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case old.IsDir():
		return nil, wrongType(p, "is a folder")
	case old.Mode()&0o200 == 0:
		return nil, fs.ErrPermission
	}
	return old, nil
}

// MkdirAll makes a folder and any that lead to it, unless it exists.
func (f *Files) MkdirAll(ctx context.Context, g capability.Grant, p allowlist.Path) error {
	return f.write(ctx, g, "mkdir", p, func() error {
		if info, err := stat(p); err == nil && !info.IsDir() {
			return wrongType(p, "is a file")
		}
		folder, err := openFolder(p.Policy(), p.Target(), 0o700|f.mode|f.mode&0o044>>2)
		if err != nil {
			return err
		}
		return folder.Close()
	})
}

// Remove deletes a file or an empty folder. Given a link, it deletes the link and
// not what that leads to.
func (f *Files) Remove(ctx context.Context, g capability.Grant, p allowlist.Path) error {
	return f.write(ctx, g, "remove", p, func() error {
		if p.Entry() == "." {
			return errTopFolder()
		}
		if _, err := stat(p); err != nil {
			return err
		}
		at, err := locate(p.Policy(), p.Entry())
		if err != nil {
			return err
		}
		defer at.folder.Close()
		return at.folder.Remove(at.base)
	})
}

func errTopFolder() error {
	return refuse.New(sinksafe.CodePathDenied, "the top folder cannot be removed or renamed")
}
