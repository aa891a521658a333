//go:build unix

package sink_test

import (
	"fmt"
	"io/fs"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func (s *site) remove(name string) error { return s.Remove(s.ctx, s.g, s.path(name)) }

func TestWhatOthersRunCannotBeChanged(t *testing.T) {
	s := newSite(t)
	testenv.Grow(t, s.host("."), map[string]string{
		"app/.github/workflows/ci.yml": "ci", "staged/workflows/ci.yml": "staged", "gh": "-> app/.github", "docker/config.json": "{}",
	})
	before := snapshot(t, s.top)
	for name, err := range map[string]error{
		"write":                      s.write("app/.github/workflows/ci.yml", ""),
		"write through a symlink":    s.write("gh/workflows/new.yml", ""),
		"remove":                     s.remove("app/.github/workflows/ci.yml"),
		"rename onto":                s.rename("a.txt", ".mcp.json"),
		"rename away":                s.rename("app/.github/workflows/ci.yml", "ci.yml"),
		"rename a parent into place": s.rename("staged", ".GitHub"),
		"rename a parent away":       s.rename("app/.github", "app/old"),
		"rename a grandparent":       s.rename("app", "old"),
		"rename to a login's name":   s.rename("docker", ".docker"),
	} {
		assert.Equal(t, sinksafe.CodePathDenied, sinksafe.Code(err), name)
	}
	assert.Equal(t, before, snapshot(t, s.top))

	assert.Equal(t, "ci", must.Get(s.read("app/.github/workflows/ci.yml")))
	require.NoError(t, s.MkdirAll(s.ctx, s.g, s.path(".github")))
	require.NoError(t, s.write(".github/CODEOWNERS", ""))
}

func TestAWriteCannotSlipIntoADirectoryAsItIsRenamed(t *testing.T) {
	s := newSite(t)
	for i := range 50 {
		parent := fmt.Sprint(i)
		require.NoError(t, os.MkdirAll(s.host(parent+"/staged/z"), 0o700))
		workflows := s.path(parent + "/staged/workflows/")
		var both sync.WaitGroup
		both.Go(func() { _ = s.rename(parent+"/staged", parent+"/.github") })
		both.Go(func() { _ = s.MkdirAll(s.ctx, s.g, workflows) })
		both.Wait()
		require.NoDirExists(t, s.host(parent+"/.github/workflows"))
	}
}

func TestAnUnfinishedWriteIsNotInTheWay(t *testing.T) {
	const leftover = ".sinksafe-ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	s := newSite(t)
	testenv.Grow(t, s.host("."), map[string]string{"left/" + leftover: "half", "mixed/" + leftover: "half"})
	require.NoError(t, s.rename("left", "right"))
	require.NoError(t, s.remove("right"))
	assert.NoDirExists(t, s.host("right"))

	require.Error(t, s.remove("mixed"))
	assert.FileExists(t, s.host("mixed/.env"))
}

func TestRenameDoesNotReplace(t *testing.T) {
	s := newSite(t)
	before := snapshot(t, s.top)
	err := s.rename("a.txt", "sub/a.txt")
	testenv.Refused(t, err, sinksafe.CodeFileType)
	assert.ErrorIs(t, err, fs.ErrExist)
	assert.Equal(t, before, snapshot(t, s.top))

	require.NoError(t, s.rename("a.txt", "sub/b.txt"))
	assert.Equal(t, "0123456789", must.Get(s.read("sub/b.txt")))
}

func TestRenameNeverFollowsASwappedSymlink(t *testing.T) {
	s := newSite(t)
	from := s.path("sub/a.txt")
	to := s.path("taken.txt")
	inner := must.Get(os.OpenRoot(s.host("sub"))) // for putting the file back, whatever its directory is called
	defer inner.Close()
	defer meanwhile(func() {
		for _, move := range [][2]string{{"sub", "aside"}, {"sneak", "sub"}, {"sub", "sneak"}, {"aside", "sub"}} {
			assert.NoError(t, os.Rename(s.host(move[0]), s.host(move[1])))
		}
	})()
	for range 2000 {
		if s.Rename(s.ctx, s.g, from, to) != nil {
			continue
		}
		require.FileExists(t, s.host("private/a.txt"))
		require.NoError(t, os.Remove(s.host("taken.txt")))
		require.NoError(t, inner.WriteFile("a.txt", nil, 0o600))
	}
}

func TestWritesOfOneNewFileAllSucceed(t *testing.T) {
	s := newSite(t)
	for i := range 10 {
		path := s.path(fmt.Sprint("new", i))
		var writers sync.WaitGroup
		for range 4 {
			writers.Go(func() { assert.NoError(t, s.WriteFile(s.ctx, s.g, path, []byte("tea"))) })
		}
		writers.Wait()
	}
}

func TestAMarkerIsNeverSavedOverASecret(t *testing.T) {
	for _, row := range []struct{ name, old, content, code string }{
		{"over a secret", "token: abc\nport: 1\n", "token: [REDACTED:github]\nport: 2\n", sinksafe.CodeSensitive},
		{"one more than before", "[REDACTED:a] abc", "[REDACTED:a] [REDACTED:a]", sinksafe.CodeSensitive},
		{"as many as before", "see [REDACTED:a]", "look at [REDACTED:a]", ""},
		{"fewer than before", "[REDACTED:a]", "gone", ""},
		{"only the word", "abc", "[REDACTED]", ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := newSite(t)
			require.NoError(t, s.write("settings.yml", row.old), "a new file may hold markers")
			err := s.write("settings.yml", row.content)
			assert.Equal(t, row.code, sinksafe.Code(err))
			want := row.content
			if row.code != "" {
				want = row.old
			}
			assert.Equal(t, want, must.Get(s.read("settings.yml")))
		})
	}
}

func TestAMarkerIsNeverMovedOverASecret(t *testing.T) {
	s := newSite(t)
	require.NoError(t, s.write("draft", "[REDACTED:github]"))
	testenv.Refused(t, s.Rename(s.ctx, s.g, s.path("draft"), s.path("a.txt"), sink.WithReplace()), sinksafe.CodeSensitive)
	assert.Equal(t, "0123456789", must.Get(s.read("a.txt")))
}
