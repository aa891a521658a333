//go:build !linux && !darwin

package atomicfs

import (
	"errors"
	"os"
)

// replacing goes by name, and so stays within the root but not within the open directories.
func (r Rename) replacing() error {
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.Rename(r.From, r.To)
}

func (Rename) exclusively() error { return errors.ErrUnsupported }
