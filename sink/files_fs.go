package sink

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// FS returns a read-only view of d, for libraries that take an [fs.FS]. Each use
// checks the name, the grant and ctx. A file that is over the limit does not open.
// Its errors are *fs.PathError values, which may wrap a Rejection.
func (f *Files) FS(ctx context.Context, g capability.Grant, d allowlist.Dir) fs.FS {
	return &view{ctx, f, g, d}
}

type view struct {
	ctx   context.Context
	files *Files
	grant capability.Grant
	dir   allowlist.Dir
}

// inView checks the grant before the name, since checking a name looks at the disk.
func inView[R any](v *view, op, name string, effect func(call, allowlist.Path) (R, error)) (R, error) {
	c := call{v.files.core, v.grant, v.files.AllowRead(v.dir), refuse.Clip(name, 200)}
	result, err := run(v.ctx, c, func() (none R, err error) {
		if !fs.ValidPath(name) {
			return none, fs.ErrInvalid
		}
		p, err := v.dir.Check("./" + name)
		if err != nil {
			return none, err
		}
		return effect(c, p)
	})
	if err != nil {
		err = &fs.PathError{Op: op, Path: c.subject, Err: withoutPath(err)}
	}
	return result, err
}

func (v *view) Stat(name string) (fs.FileInfo, error) {
	return inView(v, "stat", name, func(_ call, p allowlist.Path) (fs.FileInfo, error) { return stat(p) })
}

// Lstat and ReadLink make the view an [fs.ReadLinkFS], since its listings show links.
func (v *view) Lstat(name string) (fs.FileInfo, error) {
	return inView(v, "lstat", name, func(_ call, p allowlist.Path) (fs.FileInfo, error) {
		if p.Entry() == p.Target() {
			return stat(p)
		}
		at, err := locate(p.Policy(), p.Entry())
		if err != nil {
			return nil, err
		}
		defer at.folder.Close()
		return at.folder.Lstat(at.base)
	})
}

// ReadLink gives a relative name, since the link's own text can be a path of the host.
func (v *view) ReadLink(name string) (string, error) {
	return inView(v, "readlink", name, func(_ call, p allowlist.Path) (string, error) {
		if p.Entry() == p.Target() {
			return "", fs.ErrInvalid
		}
		target, err := filepath.Rel(path.Dir(p.Entry()), p.Target())
		return filepath.ToSlash(target), err
	})
}

func (v *view) Open(name string) (fs.File, error) {
	return inView(v, "open", name, func(c call, p allowlist.Path) (fs.File, error) {
		if p.IsDir() {
			info, err := stat(p)
			if err != nil {
				return nil, err
			}
			entries, err := v.files.readDir(v.ctx, c, p)
			if err != nil {
				return nil, err
			}
			return &viewFolder{info, entries}, nil
		}
		file, info, err := openFile(p)
		if err != nil {
			return nil, err
		}
		if info.Size() > v.files.maxBytes {
			_ = file.Close()
			return nil, v.files.tooLarge()
		}
		opened := &viewFile{file: file, info: namedInfo{info, path.Base(name)}, admit: func() error { return c.admit(v.ctx) }}
		opened.SectionReader = io.NewSectionReader(readerAtFunc(opened.readAt), 0, info.Size())
		return opened, nil
	})
}

// A viewFile hides the *os.File, which knows the host's path and can change the
// file's mode. It ends at the size that the file had when it was opened.
type viewFile struct {
	*io.SectionReader
	file  *os.File
	info  fs.FileInfo
	admit func() error
}

type readerAtFunc func([]byte, int64) (int, error)

func (f readerAtFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

func (f *viewFile) readAt(p []byte, offset int64) (int, error) {
	if err := f.admit(); err != nil {
		return 0, err
	}
	n, err := f.file.ReadAt(p, offset)
	return n, withoutPath(err)
}

func (f *viewFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *viewFile) Close() error               { return withoutPath(f.file.Close()) }

type viewFolder struct {
	info fs.FileInfo
	rest []fs.DirEntry
}

func (f *viewFolder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *viewFolder) Close() error               { return nil }

func (f *viewFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.Name(), Err: syscall.EISDIR}
}

func (f *viewFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.rest) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.rest) {
		n = len(f.rest)
	}
	batch := f.rest[:n:n]
	f.rest = f.rest[n:]
	return batch, nil
}
