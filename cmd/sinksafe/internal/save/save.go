// Package save writes the files that the command makes.
package save

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/internal/fsroot/atomicfs"
)

// File puts content at an absolute path, whole or not at all, and through any symlink. A file that
// is replaced keeps its owner and mode. A new one, and any directory on its way, is the user's alone.
func File(ctx context.Context, path string, content []byte) error {
	parent, name := filepath.Split(settings.Resolved(path))
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	directory, err := os.OpenRoot(parent)
	if err != nil {
		return err
	}
	defer directory.Close()

	write := atomicfs.Write{Directory: directory, Name: name, Content: content, Mode: 0o600}
	old, err := directory.Open(name)
	switch {
	case err == nil:
		defer old.Close()
		write.Old = old
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return write.Do(ctx)
}
