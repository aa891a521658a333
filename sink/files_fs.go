package sink

import (
	"context"
	"io/fs"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxNameInSubject is how many bytes of an unchecked name are reported to observers.
const maxNameInSubject = 200

// FS returns a read-only view of d, for libraries that take an [fs.FS]. Each use
// checks the name, the grant and ctx. A file that is over the limit does not open.
// Its errors are *fs.PathError values, which may wrap a Rejection.
func (f *Files) FS(ctx context.Context, g capability.Grant, d allowlist.Dir) fs.FS {
	return &dirFS{ctx: ctx, files: f, grant: g, dir: d}
}

// A dirFS is also an [fs.StatFS], and an [fs.ReadLinkFS] since its listings show symlinks.
type dirFS struct {
	ctx   context.Context
	files *Files
	grant capability.Grant
	dir   allowlist.Dir
}

func (d *dirFS) Stat(name string) (fs.FileInfo, error) {
	return runOnName(d, "stat", name, fsroot.Path.Stat)
}

func (d *dirFS) Lstat(name string) (fs.FileInfo, error) {
	return runOnName(d, "lstat", name, fsroot.Path.Lstat)
}

func (d *dirFS) ReadLink(name string) (string, error) {
	return runOnName(d, "readlink", name, fsroot.Path.ReadLink)
}

func (d *dirFS) Open(name string) (fs.File, error) {
	return runOnName(d, "open", name, func(path fsroot.Path) (fs.File, error) {
		c := d.readCall(name)
		if path.IsDir() {
			lister, release := d.files.newLister(d.ctx, c)
			defer release()
			return path.OpenFSDirectory(lister)
		}
		admit := func() error { return c.admit(d.ctx) }
		return path.OpenFSFile(d.files.maxBytes, admit)
	})
}

func (d *dirFS) readCall(name string) call {
	return call{d.files.core, d.grant, d.files.AllowRead(d.dir), refuse.Clip(name, maxNameInSubject)}
}

// runOnName checks the grant and only then the name, since to check a name looks at the disk.
func runOnName[R any](d *dirFS, op, name string, effect func(fsroot.Path) (R, error)) (R, error) {
	var none R
	result, err := run(d.ctx, d.readCall(name), func() (R, error) {
		if !fs.ValidPath(name) {
			return none, fs.ErrInvalid
		}
		proof, err := d.dir.Check("./" + name)
		if err != nil {
			return none, err
		}
		return effect(access.Read(proof))
	})
	if err != nil {
		return none, fsroot.PathError(op, name, err)
	}
	return result, nil
}
