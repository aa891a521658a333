package fsroot

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxEditAttempts allows for a program that takes no lock, and saves the file during an edit.
const maxEditAttempts = 10

var errOvertaken = errors.New("another program has changed the file")

// EditFile replaces the content of the file at p's target by what edit makes of it. No other write
// of this package comes in between. If another program's does, it starts again.
func (p Path) EditFile(ctx context.Context, edit func([]byte) ([]byte, error), limits WriteLimits) error {
	at, unlock, err := p.openToWrite(ctx, limits)
	if err != nil {
		return err
	}
	defer at.close()
	defer unlock()
	for range maxEditAttempts {
		err = at.editOnce(ctx, p, edit, limits.MaxBytes)
		if !errors.Is(err, errOvertaken) {
			return err
		}
	}
	return refuse.Changed()
}

func (at location) editOnce(ctx context.Context, p Path, edit func([]byte) ([]byte, error), maxBytes int64) error {
	file, info, err := at.openFile(p)
	if err != nil {
		return err
	}
	defer file.Close()
	before, err := readWhole(file, info.Size(), maxBytes)
	if err != nil {
		return err
	}
	after, err := edit(bytes.Clone(before))
	if err != nil {
		return err
	}
	if int64(len(after)) > maxBytes {
		return fileTooLarge(maxBytes)
	}
	checkNotOvertaken := func() error { return at.checkHolds(file, info, before) }
	return at.write(ctx, p, after, info.Mode().Perm(), maxBytes, checkNotOvertaken)
}

// checkHolds returns errOvertaken unless the name is still that of the open file, and that has the
// content. The time of the last change is too coarse to tell.
func (at location) checkHolds(file *os.File, opened fs.FileInfo, content []byte) error {
	size := int64(len(content))
	present, err := readAll(io.NewSectionReader(file, 0, size+1), size)
	if err != nil {
		return err
	}
	named, err := at.parent.Lstat(at.name)
	if err != nil || !os.SameFile(opened, named) || named.Size() != size || !bytes.Equal(present, content) {
		return errOvertaken
	}
	return nil
}
