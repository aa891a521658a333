//go:build !unix

package fsroot

import (
	"errors"
	"io/fs"
	"os"
)

const readFlags = os.O_RDONLY

// hasHardLinks reports false, since a FileInfo has no count of hard links on this system.
func hasHardLinks(fs.FileInfo) bool { return false }

func inodeOf(string) (inode, error) { return inode{}, errors.ErrUnsupported }
