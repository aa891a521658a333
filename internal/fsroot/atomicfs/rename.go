package atomicfs

import (
	"errors"
	"io/fs"
	"os"
	"path"
)

// A Rename moves a name from one open directory to another.
type Rename struct {
	Root     string // the absolute path that From and To are relative to
	From, To string // with slashes, and no symlink on the way

	// The directories that hold them.
	FromDirectory, ToDirectory *os.Root

	Replace bool
}

// Do returns an error that matches [fs.ErrExist] if To is taken and may not be replaced.
// Where the system can, looking and moving are one step.
func (r Rename) Do() error {
	if r.Replace {
		return r.replacing()
	}
	err := r.exclusively()
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	_, err = r.ToDirectory.Lstat(path.Base(r.To))
	switch {
	case err == nil:
		return fs.ErrExist
	case errors.Is(err, fs.ErrNotExist):
		return r.replacing()
	default:
		return err
	}
}
