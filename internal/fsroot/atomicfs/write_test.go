//go:build unix

package atomicfs

import (
	"context"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
)

// sink's tests reach only the first way, on the file systems that they run on.
func TestBothWaysToWriteAgree(t *testing.T) {
	for _, row := range []struct {
		name string
		do   func(Write, context.Context) error
	}{
		{"the system's best", Write.Do},
		{"by a named file", func(w Write, ctx context.Context) error { return w.byNamedFile(ctx, temporaryPrefix+"A") }},
	} {
		t.Run(row.name, func(t *testing.T) {
			directory := must.Get(os.OpenRoot(t.TempDir()))
			defer directory.Close()
			write := Write{Directory: directory, Name: "a", Content: []byte("old"), Mode: privateMode}
			require.NoError(t, row.do(write, t.Context()))
			require.NoError(t, directory.Chmod("a", 0o764))

			write.Content = []byte("new")
			write.Old = must.Get(directory.Open("a"))
			defer write.Old.Close()
			require.NoError(t, row.do(write, t.Context()))
			assert.Equal(t, "new", string(must.Get(directory.ReadFile("a"))))
			assert.Equal(t, fs.FileMode(0o764), must.Get(directory.Stat("a")).Mode())
			assert.Len(t, must.Get(fs.ReadDir(directory.FS(), ".")), 1)
		})
	}
}

func TestACancelledWriteLeavesNothing(t *testing.T) {
	directory := must.Get(os.OpenRoot(t.TempDir()))
	defer directory.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := Write{Directory: directory, Name: "a", Mode: privateMode}.Do(ctx)
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, must.Get(fs.ReadDir(directory.FS(), ".")))
}
