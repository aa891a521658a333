package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability/sandbox"
)

// tenThousandFiles makes a project of files from 100 bytes to 8 KB, twenty to a directory.
func tenThousandFiles(b *testing.B) allowlist.Dir {
	root := b.TempDir()
	for i := range 10_000 {
		name := filepath.Join(root, fmt.Sprintf("module%d/package%d/source%d.go", i/500, i/20, i))
		require.NoError(b, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(b, os.WriteFile(name, []byte(strings.Repeat(fmt.Sprintf("%99d\n", i), 1+i%80)), 0o644))
	}
	return allowlist.MustDir(root)
}

func BenchmarkWorkspaceOpen(b *testing.B) {
	from := tenThousandFiles(b)
	open := func(int) error {
		ws, err := sandbox.NewWorkspace(b.Context(), from)
		b.Cleanup(func() { require.NoError(b, ws.Close()) })
		return err
	}
	inTurns(b, 1, open, func(int) error { return exec.Command("cp", "-a", from.Root(), b.TempDir()).Run() })
}

func BenchmarkWorkspaceChanges(b *testing.B) {
	from := tenThousandFiles(b)
	const commit = "git init -q && git add -A && git -c gc.auto=0 -c user.name=b -c user.email=b@example.com commit -qm all && sleep 1 && git status"
	setUp := exec.Command("sh", "-c", commit) // the pause lets git trust its index
	setUp.Dir = from.Root()
	require.NoError(b, setUp.Run())
	ws, err := sandbox.NewWorkspace(b.Context(), from)
	require.NoError(b, err)
	defer ws.Close()
	const edited = "module0/package0/source0.go"
	require.NoError(b, os.WriteFile(filepath.Join(ws.Dir().Root(), edited), []byte("edited\n"), 0o644))
	require.NoError(b, os.WriteFile(filepath.Join(from.Root(), "module0/package0/source1.go"), []byte("edited\n"), 0o644))

	inTurns(b, 5, func(int) error {
		changes, err := ws.Changes(b.Context())
		require.Len(b, changes.List(), 1)
		return err
	}, plainExec("git", "-C", from.Root(), "status", "--porcelain"))
}
