package fsroot

import (
	"context"
	"path"
	"sync"
	"time"
)

// A write replaces a file by another, so a lock on the file would not outlast it. Writes and edits
// lock the file's directory instead: in this process by its path, and against other processes by
// flock(2), where the file system has that.

// lockRetry is how long a write waits before it asks again for a lock that another process holds.
const lockRetry = time.Millisecond

// turns has an entry for each directory that is being written in, through any Root.
var turns = struct {
	sync.Mutex
	byDirectory map[string]*turn
}{byDirectory: map[string]*turn{}}

type turn struct {
	taken chan struct{} // holds a value while it is someone's turn
	users int           // who have it or wait for it
}

// lock keeps other writes out of the directory that holds p's target, which is open as at.
func (at location) lock(ctx context.Context, p Path) (unlock func(), err error) {
	endTurn, err := awaitTurn(ctx, foldPart(path.Dir(path.Join(p.root.path, p.target))))
	if err != nil {
		return nil, err
	}
	directory, err := at.parent.Open(".")
	if err != nil {
		endTurn()
		return nil, err
	}
	unlock = func() {
		unlockDirectory(directory)
		_ = directory.Close()
		endTurn()
	}
	for !tryLockDirectory(directory) {
		select {
		case <-time.After(lockRetry):
		case <-ctx.Done():
			unlock()
			return nil, ctx.Err()
		}
	}
	return unlock, nil
}

func awaitTurn(ctx context.Context, directory string) (end func(), err error) {
	turns.Lock()
	t := turns.byDirectory[directory]
	if t == nil {
		t = &turn{taken: make(chan struct{}, 1)}
		turns.byDirectory[directory] = t
	}
	t.users++
	turns.Unlock()

	leave := func() {
		turns.Lock()
		defer turns.Unlock()
		t.users--
		if t.users == 0 {
			delete(turns.byDirectory, directory)
		}
	}
	select {
	case t.taken <- struct{}{}:
		return func() {
			<-t.taken
			leave()
		}, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}
