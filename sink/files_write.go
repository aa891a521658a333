package sink

import (
	"context"
	"errors"
	"io/fs"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// WriteFile makes or replaces a file in a folder that exists. Readers see the old
// content or the new, never a part, also after a crash.
//
// A replaced file keeps its owner, group, mode, ACL and extended attributes. The write
// is refused if they cannot be kept, if the file has hard links or runs with
// privileges, or if its owner may not write it. It is also refused if data holds what a
// model was shown in place of the file's own content: a new or changed line with a
// redactor's marker, or \x{E9} or U+FFFD for a byte that is no UTF-8.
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

		write := fsroot.Write{Directory: at.folder, Name: at.base, Content: data, Mode: f.mode}
		if old != nil {
			write.Old, _, err = at.open(p)
			if err != nil {
				return err
			}
			defer write.Old.Close()
			err = f.checkStandIns(p, write.Old, data)
			if err != nil {
				return err
			}
		}
		return explainWrite(p, write.Do(ctx))
	})
}

// explainWrite turns the reasons why a file cannot be replaced into refusals.
func explainWrite(p allowlist.Path, err error) error {
	switch {
	case errors.Is(err, fsroot.ErrOtherNames):
		return wrongType(p, "has hard links, which would keep the old content; write a new file instead")
	case errors.Is(err, fsroot.ErrPrivileged):
		return wrongType(p, "is a program that runs with privileges, and cannot be replaced; write a new file instead")
	case errors.Is(err, fsroot.ErrAccessNotKept):
		refusal := refuse.New(sinksafe.CodePathDenied,
			"%s cannot be replaced without changing its owner or who may use it; write a new file instead", refuse.Quote(p.String()))
		refusal.Detail = err.Error()
		return refusal
	}
	return err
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
// not what that leads to. [allowlist.Dir.CheckEntry] accepts a link that leads nowhere.
func (f *Files) Remove(ctx context.Context, g capability.Grant, p allowlist.Path) error {
	return f.write(ctx, g, "remove", p, func() error {
		if p.Entry() == "." {
			return errTopFolder()
		}
		at, err := locate(p.Policy(), p.Entry())
		if err != nil {
			return err
		}
		defer at.folder.Close()
		err = at.stillHolds(p)
		if err != nil {
			return err
		}
		return fsroot.Remove(at.folder, at.base)
	})
}

// stillHolds returns an error unless p's entry is still something that the proof covers.
func (at place) stillHolds(p allowlist.Path) error {
	if !p.IsDangling() {
		_, err := stat(p)
		return err
	}
	info, err := at.folder.Lstat(at.base)
	if err != nil {
		return err
	}
	if info.Mode().Type() != fs.ModeSymlink {
		return refuse.Changed()
	}
	return nil
}

func errTopFolder() error {
	return refuse.New(sinksafe.CodePathDenied, "the top folder cannot be removed or renamed")
}
