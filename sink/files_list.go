package sink

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// ReadDir lists a folder, sorted by name. It leaves out whatever the policy would
// refuse: denied names, special files, and links that lead to one or outside.
func (f *Files) ReadDir(ctx context.Context, g capability.Grant, p allowlist.Path) ([]fs.DirEntry, error) {
	c := f.reading(g, p)
	return run(ctx, c, func() ([]fs.DirEntry, error) { return f.readDir(ctx, c, p) })
}

func (f *Files) readDir(ctx context.Context, c call, p allowlist.Path) ([]fs.DirEntry, error) {
	var entries []fs.DirEntry
	err := f.walk(ctx, c, p, func(e entry) error {
		if e.refusal == nil {
			entries = append(entries, e.DirEntry)
		}
		if e.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return entries, nil
}

// Walk calls visit for each entry below the folder that ReadDir would show, depth
// first. It does not enter links, or folders that this process may not read. As
// with [fs.WalkDir], visit can return [fs.SkipDir] or [fs.SkipAll]; any other
// error ends the walk.
func (f *Files) Walk(ctx context.Context, g capability.Grant, p allowlist.Path, visit func(allowlist.Path, fs.DirEntry) error) error {
	c := f.reading(g, p)
	return do(ctx, c, func() error {
		return f.walk(ctx, c, p, func(e entry) error {
			if e.refusal == nil {
				return visit(e.path, e.DirEntry)
			}
			return nil
		})
	})
}

// An entry has either a proof, or the reason why the policy gave none.
type entry struct {
	fs.DirEntry
	name    string // relative to where the walk began
	path    allowlist.Path
	refusal error
}

// walk visits every entry below top, but does not enter those that are refused.
func (f *Files) walk(ctx context.Context, c call, top allowlist.Path, visit func(entry) error) error {
	ctx, cancel := context.WithTimeout(ctx, f.core.timeout)
	defer cancel()
	w := walker{call: c, limit: f.maxEntries, visit: visit}
	entries, err := w.list(top)
	if err != nil {
		return pathError("list", top, err)
	}
	if err := w.each(ctx, top, ".", entries); !errors.Is(err, fs.SkipAll) {
		return err
	}
	return nil
}

type walker struct {
	call
	limit, seen int
	visit       func(entry) error
}

func (w *walker) each(ctx context.Context, p allowlist.Path, name string, entries []fs.DirEntry) error {
	for _, found := range entries {
		if err := w.admit(ctx); err != nil {
			return err
		}
		e := entry{DirEntry: found, name: path.Join(name, found.Name())}
		e.path, e.refusal = child(p, found.Name())
		err := w.visit(e)
		if err == nil && e.refusal == nil && e.IsDir() {
			err = w.descend(ctx, e)
		}
		switch {
		case errors.Is(err, fs.SkipDir) && !e.IsDir():
			return nil
		case err != nil && !errors.Is(err, fs.SkipDir):
			return err
		}
	}
	return nil
}

// descend takes a folder that is gone, or closed to this process, as refused, so
// that one such folder does not end the walk.
func (w *walker) descend(ctx context.Context, e entry) error {
	entries, err := w.list(e.path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
		e.refusal = err
		return w.visit(e)
	case err != nil:
		return pathError("list", e.path, err)
	}
	return w.each(ctx, e.path, e.name, entries)
}

// child checks a name inside a folder.
func child(folder allowlist.Path, name string) (allowlist.Path, error) {
	return folder.Policy().Check(inside(folder, name))
}

// inside does not clean the name that it makes, since link/../a need not be a.
func inside(folder allowlist.Path, name string) string {
	return "./" + folder.String() + "/" + name
}

func (w *walker) list(p allowlist.Path) ([]fs.DirEntry, error) {
	if info, err := stat(p); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, wrongType(p, "is not a folder")
	}
	folder, err := openFolder(p.Policy(), p.Target(), 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	file, err := folder.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var entries []fs.DirEntry
	for {
		batch, err := file.Readdir(256)
		for _, info := range batch {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
		switch w.seen += len(batch); {
		case w.seen > w.limit:
			return nil, refuse.New(sinksafe.CodeTooLarge, "there are more than %d entries; choose a smaller folder", w.limit)
		case errors.Is(err, io.EOF):
			slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
			return entries, nil
		case err != nil:
			return nil, err
		}
	}
}
