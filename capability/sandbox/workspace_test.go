//go:build unix

package sandbox_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability/sandbox"
)

// A tree maps names to content. A name that ends in a slash is a directory, and content that
// starts with "-> " is a symlink's target.
type tree map[string]string

func (files tree) writeTo(t testing.TB, root string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		target, isSymlink := strings.CutPrefix(content, "-> ")
		switch {
		case strings.HasSuffix(name, "/"):
			require.NoError(t, os.MkdirAll(path, 0o755))
		case isSymlink:
			require.NoError(t, os.Symlink(target, path))
		default:
			require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
	return root
}

// readTree lists a directory only if it is empty.
func readTree(t testing.TB, root string) tree {
	t.Helper()
	files := tree{}
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := strings.TrimPrefix(path, root+"/")
		delete(files, filepath.Dir(name)+"/")
		switch {
		case entry.IsDir():
			files[name+"/"] = ""
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			files[name] = "-> " + target
			return err
		default:
			content, err := os.ReadFile(path)
			files[name] = string(content)
			return err
		}
		return nil
	}))
	return files
}

func openWorkspace(t testing.TB, from allowlist.Dir, opts ...sandbox.WorkspaceOption) *sandbox.Workspace {
	t.Helper()
	ws, err := sandbox.NewWorkspace(t.Context(), from, opts...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, ws.Close()) })
	return ws
}

func TestTheCopyHoldsWhatTheDirAccepts(t *testing.T) {
	outside := tree{"secret": "s", "bin/python3": "program", "bin/data": "s"}.writeTo(t, t.TempDir())
	require.NoError(t, os.Chmod(outside+"/bin/python3", 0o755))
	accepted := tree{
		"main.go": "package main", "empty/": "", "~/é \"x\".txt": "odd", "-rf": "", ".env.example": "A=",
		".github/workflows/ci.yml": "on: push", "node_modules/tool/cli.js": "js",
		"node_modules/.bin/tool": "-> ../tool/cli.js", "dangling": "-> not-built-yet",
		".venv/bin/python3": "-> " + outside + "/bin/python3", ".venv/bin/python": "-> python3",
	}
	root := accepted.writeTo(t, t.TempDir())
	tree{
		".env": "s", "node_modules/.NPMRC": "s", "Private/a": "s", ".git/config": "s", "line\nbreak": "s",
		"to-env": "-> .env", "to-private": "-> Private", "out": "-> " + outside + "/secret", "up": "-> ..",
		".venv/bin/data": "-> " + outside + "/bin/data", "node_modules/absolute": "-> " + root + "/main.go",
	}.writeTo(t, root)
	require.NoError(t, os.Link(root+"/.env", root+"/hard-env"))
	require.NoError(t, os.Link(root+"/main.go", root+"/hard.go"))
	require.NoError(t, syscall.Mkfifo(root+"/fifo", 0o644))

	ws := openWorkspace(t, allowlist.MustDir(root, allowlist.WithDeny("private"), allowlist.WithUnsafeExempt(".git")))

	accepted["hard.go"] = "package main"
	accepted["node_modules/absolute"] = "-> ../main.go"
	assert.Equal(t, accepted, readTree(t, ws.Dir().Root()))
	tree{"main.go": "edited"}.writeTo(t, ws.Dir().Root())
	assert.Equal(t, "package main", readFile(t, root+"/main.go"))
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestTheCopyHasTheRulesOfTheOriginal(t *testing.T) {
	root := tree{"a.md": "a", "b.txt": "b", "docs/c.md": "c", "docs/d.md": "d"}.writeTo(t, t.TempDir())
	ws := openWorkspace(t, allowlist.MustDir(root, allowlist.WithAllow("**/*.md"), allowlist.WithDeny("d.md")))

	assert.Equal(t, tree{"a.md": "a", "docs/c.md": "c"}, readTree(t, ws.Dir().Root()))
	for name, code := range map[string]string{"new.md": "", "b.txt": sinksafe.CodePathDenied, "d.md": sinksafe.CodePathDenied, root + "/a.md": sinksafe.CodeOutsideRoot} {
		_, err := ws.Dir().Check(name)
		assert.Equal(t, code, sinksafe.Code(err), name)
	}
}

func TestTheCopyKeepsModesAndTimesAndCloseRemovesIt(t *testing.T) {
	root := tree{"run.sh": "x", "frozen/a": "a", "setuid": "x"}.writeTo(t, t.TempDir())
	then := time.Date(2020, 1, 2, 3, 4, 5, 6000, time.UTC)
	modes := map[string]fs.FileMode{"run.sh": 0o775, "frozen/a": 0o444, "frozen": 0o555, "setuid": 0o755 | fs.ModeSetuid}
	for name, mode := range modes {
		require.NoError(t, os.Chmod(filepath.Join(root, name), mode))
		require.NoError(t, os.Chtimes(filepath.Join(root, name), then, then))
	}
	t.Cleanup(func() { assert.NoError(t, os.Chmod(root+"/frozen", 0o755)) })
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)

	ws := openWorkspace(t, allowlist.MustDir(root))

	for name, mode := range modes {
		info, err := os.Stat(filepath.Join(ws.Dir().Root(), name))
		require.NoError(t, err)
		assert.Equal(t, mode.Perm(), info.Mode()&^fs.ModeDir, name)
		assert.True(t, then.Equal(info.ModTime()), name)
	}
	require.NoError(t, os.Mkdir(ws.Dir().Root()+"/closed", 0))
	require.NoError(t, ws.Close())
	assert.Empty(t, readTree(t, temp))
}

func TestADirectoryOverALimitIsRefused(t *testing.T) {
	from := allowlist.MustDir(tree{"a": "12345", "d/b": "12345"}.writeTo(t, t.TempDir()))
	for _, test := range []struct {
		name   string
		option sandbox.WorkspaceOption
		code   string
	}{
		{"bytes at the limit", sandbox.WithMaxCopyBytes(10), ""},
		{"bytes over it", sandbox.WithMaxCopyBytes(9), sinksafe.CodeTooLarge},
		{"entries at the limit", sandbox.WithMaxCopyEntries(3), ""},
		{"entries over it", sandbox.WithMaxCopyEntries(2), sinksafe.CodeTooLarge},
	} {
		t.Run(test.name, func(t *testing.T) {
			temp := t.TempDir()
			t.Setenv("TMPDIR", temp)
			ws, err := sandbox.NewWorkspace(t.Context(), from, test.option)
			assert.Equal(t, test.code, sinksafe.Code(err))
			require.NoError(t, ws.Close())
			assert.Empty(t, readTree(t, temp))
		})
	}
}
