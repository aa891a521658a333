//go:build !race

package whole

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/internal/workspace"
)

func newWorkspace(t *testing.T, original string, opts ...sandbox.WorkspaceOption) *sandbox.Workspace {
	ws, err := sandbox.NewWorkspace(t.Context(), allowlist.MustDir(original), opts...)
	require.NoError(t, err)
	t.Cleanup(func() { _ = ws.Close() })
	return ws
}

// hollow makes files of n bytes in all, which take no room on the disk.
func hollow(t *testing.T, directory string, n, each int) {
	for i := 0; n > 0; i++ {
		path := filepath.Join(directory, strconv.Itoa(i))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		require.NoError(t, os.Truncate(path, int64(min(n, each))))
		n -= each
	}
}

// ignoresLog returns errOver unless a .gitignore in the copy keeps a file called log from coming back.
func ignoresLog(t *testing.T, gitignore string) error {
	ws := newWorkspace(t, t.TempDir())
	testenv.Grow(t, ws.Dir().Root(), map[string]string{".gitignore": gitignore, "log": ""})
	changes, err := ws.Changes(t.Context())
	return overIf(err == nil && len(changes.LeftOut()) == 0, err)
}

// withholds gives the original a history in which a file once had content, and returns errOver if
// a workspace's history still has it.
func withholds(t *testing.T, original, content string) error {
	git(t, original, "", "init", "--initial-branch=main")
	git(t, original, fmt.Sprintf("%sM 644 inline old\ndata %d\n%s\n%[1]sD old\n", commitHeader, len(content), content), "fast-import")
	ws := newWorkspace(t, original, sandbox.WithGit())
	return overIf(len(git(t, ws.Dir().Root(), "", "ls-tree", "HEAD^")) > 0, nil)
}

func workspaceSizeProbes() map[string]probe {
	return map[string]probe{
		"The files that are copied": func(t *testing.T, n int) error {
			if n <= 4<<30 {
				n = min(n, testenv.Rounds(150<<20)) // the copy does take room
			}
			original := t.TempDir()
			hollow(t, original, n, 1<<30)
			ws, err := sandbox.NewWorkspace(t.Context(), allowlist.MustDir(original))
			if err != nil {
				return err
			}
			return ws.Close()
		},
		"One changed file": func(t *testing.T, n int) error {
			ws := newWorkspace(t, t.TempDir())
			hollow(t, ws.Dir().Root(), n, n)
			changes, err := ws.Changes(t.Context())
			return overIf(err == nil && len(changes.LeftOut()) == 1 && changes.IsEmpty(), err)
		},
		"All changed files": func(t *testing.T, n int) error {
			ws := newWorkspace(t, t.TempDir())
			hollow(t, ws.Dir().Root(), n, 16<<20)
			return errOf(ws.Changes(t.Context()))
		},
		"The diff of the changes": func(t *testing.T, n int) error {
			ws := newWorkspace(t, t.TempDir())
			testenv.Grow(t, ws.Dir().Root(), map[string]string{"a": pad("", strings.Repeat("a", 99)+"\n", "", n)})
			changes, err := ws.Changes(t.Context())
			require.NoError(t, err)
			diff, isWhole := changes.Diff()
			return overIf(!isWhole && strings.HasPrefix(diff, "INCOMPLETE"), nil)
		},
		"All `.gitignore` files of the copy": func(t *testing.T, n int) error {
			return ignoresLog(t, pad(strings.Repeat(strings.Repeat("[!a]", 100)+"\n", testenv.Rounds(80))+"#", "a", "\nlog\n", n))
		},
		"Lines in one of them": func(t *testing.T, n int) error { return ignoresLog(t, strings.Repeat("?\n", n)+"log\n") },
		"Denied entries that are looked for in the history": func(t *testing.T, n int) error {
			original := testenv.Tree(t, map[string]string{".ssh/key": "a secret"})
			crowd(t, filepath.Join(original, ".ssh"), min(n, testenv.Rounds(21_000))-1, strconv.Itoa)
			return withholds(t, original, "a secret")
		},
		"One such file": func(t *testing.T, n int) error {
			content := strings.Repeat("a", min(n, testenv.Rounds(17<<20)))
			return withholds(t, testenv.Tree(t, map[string]string{".env": content}), content)
		},
		"New commits": func(t *testing.T, n int) error {
			if _, err := sandbox.NewJail(); err != nil {
				testenv.Missing(t, "%v", err)
			}
			original := t.TempDir()
			git(t, original, "", "init", "--initial-branch=main")
			ws := newWorkspace(t, original, sandbox.WithGit())

			addCommits(t, ws.Dir().Root(), n)
			return errOf(ws.Patches(t.Context()))
		},
	}
}

// addCommits makes n commits. The first adds a denied file, so that a workspace has to rewrite them all.
func addCommits(t *testing.T, directory string, n int) {
	var commits strings.Builder
	for i := range n {
		fmt.Fprintf(&commits, "%sM 644 inline a\ndata 8\n%08d\n", commitHeader, i)
		if i == 0 {
			commits.WriteString("M 644 inline .env\ndata 4\nA=1\n")
		}
	}
	git(t, directory, commits.String(), "fast-import")
}

const commitHeader = "commit refs/heads/main\ncommitter Ann <ann@shop.example> 1 +0000\ndata 1\nm\n"

func git(t *testing.T, directory, input string, args ...string) []byte {
	cmd := exec.Command("git", args...)
	cmd.Dir = directory
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return out
}

// countScale is what the limits on counts are divided by, since it takes minutes to make that many files.
func countScale() int {
	if testenv.Rounds(1) >= fullSizeRounds {
		return 1
	}
	return 1000
}

// scaled divides a probe's sizes by countScale, and rounds up. It stops at twice what the copy
// may hold, as a file system has only so many inodes.
func scaled(try probe) probe {
	return func(t *testing.T, n int) error { return try(t, (min(n, 2_000_000)+countScale()-1)/countScale()) }
}

// newScaledWorkspace divides the default limits on counts by countScale.
func newScaledWorkspace(t *testing.T, original string, withGit bool) (*workspace.Workspace, error) {
	settings := workspace.DefaultSettings()
	settings.MaxEntries /= countScale()
	settings.MaxCommits /= countScale()
	settings.MaxChangedNames /= countScale()
	settings.Git = withGit
	return workspace.New(t.Context(), access.Read(allowlist.MustDir(original)).Root, settings)
}

// useScaledWorkspace has the workspace and its original removed at once, to leave room for the next.
func useScaledWorkspace(t *testing.T, original string, withGit bool, use func(*workspace.Workspace) error) error {
	defer os.RemoveAll(original)
	ws, err := newScaledWorkspace(t, original, withGit)
	if err != nil {
		return err
	}
	defer ws.Close()
	return use(ws)
}

// withEmptyFiles makes n files in a directory, and returns it.
func withEmptyFiles(t *testing.T, directory string, n int, suffix string) string {
	for i := range n {
		require.NoError(t, os.WriteFile(filepath.Join(directory, strconv.Itoa(i)+suffix), nil, 0o600))
	}
	return directory
}

func workspaceCountProbes() map[string]probe {
	nothing := func(*workspace.Workspace) error { return nil }
	return map[string]probe{
		"Entries in the original": scaled(func(t *testing.T, n int) error {
			return useScaledWorkspace(t, withEmptyFiles(t, t.TempDir(), n, ""), false, nothing)
		}),
		"Entries in the copy": scaled(func(t *testing.T, n int) error {
			return useScaledWorkspace(t, t.TempDir(), false, func(ws *workspace.Workspace) error {
				testenv.Grow(t, ws.Copy, map[string]string{".gitignore": "*.o"})
				withEmptyFiles(t, ws.Copy, n-1, ".o")
				return errOf(ws.Changes(t.Context()))
			})
		}),
		"Changed names": scaled(func(t *testing.T, n int) error {
			return useScaledWorkspace(t, t.TempDir(), false, func(ws *workspace.Workspace) error {
				withEmptyFiles(t, ws.Copy, n, "")
				return errOf(ws.Changes(t.Context()))
			})
		}),
		"Removed names": scaled(func(t *testing.T, n int) error {
			n = min(n, workspace.DefaultSettings().MaxEntries/countScale())
			return useScaledWorkspace(t, withEmptyFiles(t, t.TempDir(), n, ""), false, func(ws *workspace.Workspace) error {
				require.NoError(t, os.RemoveAll(ws.Copy))
				require.NoError(t, os.Mkdir(ws.Copy, 0o700))
				return errOf(ws.Changes(t.Context()))
			})
		}),
		"Changed names in all new commits": scaled(func(t *testing.T, n int) error {
			original := t.TempDir()
			git(t, original, "", "init", "--initial-branch=main")
			return useScaledWorkspace(t, original, true, func(ws *workspace.Workspace) error {
				var commit strings.Builder
				for i := range n {
					fmt.Fprintf(&commit, "M 644 inline %d/%d\ndata 0\n", i/1000, i)
				}
				git(t, ws.Copy, commitHeader+commit.String(), "fast-import")
				return errOf(ws.Patches(t.Context(), func(input string, args ...string) ([]byte, error) {
					return git(t, ws.Copy, input, args...), nil
				}))
			})
		}),
		"Commits in the history": scaled(func(t *testing.T, n int) error {
			original := t.TempDir()
			git(t, original, "", "init", "--initial-branch=main")
			addCommits(t, original, n)
			return useScaledWorkspace(t, original, true, nothing)
		}),
	}
}
