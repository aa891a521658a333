//go:build !unix || aix

package workspace

import (
	"errors"
	"fmt"
	"os"
)

func tryLock(*os.File, bool) (isHeld bool, err error) {
	return false, fmt.Errorf("this system cannot lock a directory: %w", errors.ErrUnsupported)
}

func unlock(*os.File) {}
