//go:build !unix

package fsroot

import (
	"errors"
	"io/fs"
)

// HasOtherNames reports false, since a FileInfo has no count of links on this system.
func HasOtherNames(fs.FileInfo) bool { return false }

func inodeOf(string) (inode, error) { return inode{}, errors.ErrUnsupported }
