//go:build !unix && !windows

package atomicfs

import "os"

// copyAccess gives a file the mode of another.
func copyAccess(to, from *os.File) error {
	info, err := from.Stat()
	if err != nil {
		return err
	}
	return to.Chmod(info.Mode().Perm())
}
