package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

const lockRetry = 5 * time.Millisecond

// lockToWrite keeps every other Apply, in any process, out of the root until release is called.
// It also shares the lock of each directory above, so that Applies to nested roots take turns.
// What a killed Apply has left is put right first.
func lockToWrite(ctx context.Context, root *fsroot.Root) (release func(), err error) {
	var releases []func()
	release = func() {
		for _, one := range slices.Backward(releases) {
			one()
		}
	}
	for _, above := range directoriesAbove(root.HostPath()) {
		one, err := lockDirectory(ctx, above, false)
		if err == nil { // this process need not be able to open it
			releases = append(releases, one)
		}
	}
	one, err := lockDirectory(ctx, root.HostPath(), true)
	if err == nil {
		releases = append(releases, one)
		err = recoverFrom(ctx, root)
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// directoriesAbove starts at the top. All locks are taken in that order, so none waits on another.
func directoriesAbove(hostPath string) []string {
	parent := filepath.Dir(hostPath)
	if parent == hostPath {
		return nil
	}
	return append(directoriesAbove(parent), parent)
}

// lockToRead returns once the root holds no part of an Apply, and keeps it so until release is called.
func lockToRead(ctx context.Context, root *fsroot.Root) (release func(), err error) {
	release, err = lockDirectory(ctx, root.HostPath(), false)
	if err != nil { // where there are no locks, there is no Apply either
		return func() {}, ctx.Err()
	}
	if !slices.ContainsFunc(phases, root.Has) {
		return release, nil
	}
	release()
	return lockToWrite(ctx, root)
}

// lockDirectory waits for a lock, which the kernel releases if this process dies.
func lockDirectory(ctx context.Context, hostPath string, isExclusive bool) (release func(), err error) {
	directory, err := os.Open(hostPath + string(filepath.Separator)) //nolint:gosec // the slash keeps it from opening a FIFO
	if err != nil {
		return nil, err
	}
	for {
		isHeld, err := tryLock(directory, isExclusive)
		if isHeld {
			return func() { unlock(directory) }, nil
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			_ = directory.Close()
			return nil, err
		}
		time.Sleep(lockRetry)
	}
}
