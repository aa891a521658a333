//go:build unix && !linux && !darwin

package atomicfs

import "os"

// copyAccess gives a private file the owner and the mode of another.
func copyAccess(to, from *os.File) error {
	err := copyOwner(to, from)
	if err != nil {
		return err
	}
	return copyMode(to, from)
}
