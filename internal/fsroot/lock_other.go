//go:build !unix || aix

package fsroot

import "os"

// tryLockDirectory has nobody to wait for, since this system has no flock.
func tryLockDirectory(*os.File) bool { return true }

func unlockDirectory(*os.File) {}
