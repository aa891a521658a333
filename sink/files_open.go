package sink

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// An os.Root keeps a name inside the root, but follows links within it, and such
// a link could lead to a denied file. The names in a Path have no links, so this
// file opens them a part at a time, and makes sure that what it opened is what it
// saw there.

func wrongType(p allowlist.Path, reason string) error {
	return refuse.New(sinksafe.CodeFileType, "%s %s", refuse.Quote(p.String()), reason)
}

// openFolder opens a folder of d by a name with no links. If perm is not zero, it
// makes the folders that are missing.
func openFolder(d allowlist.Dir, name string, perm fs.FileMode) (*os.Root, error) {
	folder, err := os.OpenRoot(d.Root())
	if err != nil || name == "." {
		return folder, err
	}
	for part := range strings.SplitSeq(name, "/") {
		parent := folder
		folder, err = enter(parent, part, perm)
		_ = parent.Close()
		if err != nil {
			return nil, err
		}
	}
	return folder, nil
}

func enter(parent *os.Root, part string, perm fs.FileMode) (*os.Root, error) {
	seen, err := parent.Lstat(part)
	if errors.Is(err, fs.ErrNotExist) && perm != 0 {
		if err = parent.Mkdir(part, perm); err == nil || errors.Is(err, fs.ErrExist) {
			seen, err = parent.Lstat(part)
		}
	}
	if err != nil {
		return nil, err
	}
	if !seen.IsDir() {
		return nil, refuse.Changed()
	}
	folder, err := parent.OpenRoot(part + "/.") // the suffix keeps it from opening a FIFO
	if err != nil {
		return nil, err
	}
	if opened, err := folder.Stat("."); err != nil || !os.SameFile(seen, opened) {
		_ = folder.Close()
		return nil, refuse.Changed()
	}
	return folder, nil
}

// A place is a name in an open folder.
type place struct {
	folder *os.Root
	base   string
}

// locate opens the folder that holds name. The caller closes it.
func locate(d allowlist.Dir, name string) (place, error) {
	folder, err := openFolder(d, path.Dir(name), 0)
	return place{folder, path.Base(name)}, err
}

// lstat describes p's target, if that is still something that the proof covers.
func (at place) lstat(p allowlist.Path) (fs.FileInfo, error) {
	info, err := at.folder.Lstat(at.base)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir(), info.Mode().IsRegular() && !p.IsDir():
		return info, nil
	}
	return nil, refuse.Changed()
}

// openFile opens the regular file that p leads to. The root has no links either, so where the
// system can refuse them all there is no need to go by parts, except to learn what is wrong.
func openFile(p allowlist.Path) (*os.File, fs.FileInfo, error) {
	if file := openWithoutLinks(p.Policy().Root() + "/" + p.Target()); file != nil {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && !p.IsDir() {
			return file, info, nil
		}
		_ = file.Close()
	}
	return openByParts(p)
}

func openByParts(p allowlist.Path) (*os.File, fs.FileInfo, error) {
	at, err := locate(p.Policy(), p.Target())
	if err != nil {
		return nil, nil, err
	}
	defer at.folder.Close()
	return at.open(p)
}

// open opens p's target for reading, if that is still a regular file.
func (at place) open(p allowlist.Path) (*os.File, fs.FileInfo, error) {
	for range 100 { // an ordinary writer can replace the file between the two looks
		seen, err := at.lstat(p)
		if err != nil {
			return nil, nil, err
		}
		if seen.IsDir() {
			return nil, nil, wrongType(p, "is a folder; list it instead")
		}
		file, err := at.folder.OpenFile(at.base, openFlags, 0)
		if err != nil {
			return nil, nil, err
		}
		if opened, err := file.Stat(); err == nil && opened.Mode().IsRegular() && os.SameFile(seen, opened) {
			return file, opened, nil
		}
		_ = file.Close()
	}
	return nil, nil, refuse.Changed()
}
