//go:build linux || darwin

package atomicfs

import (
	"errors"
	"path"

	"golang.org/x/sys/unix"
)

func (r Rename) replacing() error { return r.byDescriptors(unix.Renameat) }

func (r Rename) exclusively() error {
	err := r.byDescriptors(renameNoReplace)
	if errors.Is(err, unix.EINVAL) { // as NFS answers to the flag
		return errors.ErrUnsupported
	}
	return err
}

// byDescriptors names the directories by their open files, so that no symlink can misdirect it.
func (r Rename) byDescriptors(renameat func(fromFD int, from string, toFD int, to string) error) error {
	from, err := r.FromDirectory.Open(".")
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := r.ToDirectory.Open(".")
	if err != nil {
		return err
	}
	defer to.Close()
	return renameat(int(from.Fd()), path.Base(r.From), int(to.Fd()), path.Base(r.To))
}
