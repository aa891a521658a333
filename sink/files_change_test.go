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
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func (s *site) remove(name string) error { return s.Remove(s.ctx, s.g, s.path(name)) }

func TestWhatOthersRunCannotBeChanged(t *testing.T) {
	s := newSite(t)
	testenv.Grow(t, s.host("."), map[string]string{
		"app/.github/workflows/ci.yml": "ci", "staged/workflows/ci.yml": "staged", "gh": "-> app/.github", "docker/config.json": "{}",
	})
	before := snapshot(t, s.top)
	for _, row := range []struct {
		name string
		err  error
	}{
		{"write", s.write("app/.github/workflows/ci.yml", "")},
		{"write through a symlink", s.write("gh/workflows/new.yml", "")},
		{"remove", s.remove("app/.github/workflows/ci.yml")},
		{"rename onto", s.rename("a.txt", ".mcp.json")},
		{"rename away", s.rename("app/.github/workflows/ci.yml", "ci.yml")},
		{"rename a parent into place", s.rename("staged", ".GitHub")},
		{"rename a parent away", s.rename("app/.github", "app/old")},
		{"rename a grandparent", s.rename("app", "old")},
		{"rename to a login's name", s.rename("docker", ".docker")},
	} {
		t.Run(row.name, func(t *testing.T) { testenv.Refused(t, row.err, sinksafe.CodePathDenied) })
	}
	assert.Equal(t, before, snapshot(t, s.top))

	assert.Equal(t, "ci", must.Get(s.read("app/.github/workflows/ci.yml")))
	require.NoError(t, s.MkdirAll(s.ctx, s.g, s.path(".github")))
	require.NoError(t, s.write(".github/CODEOWNERS", ""))
}

func TestAWriteCannotEnterADirectoryAsItIsRenamed(t *testing.T) {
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
		{"as many as before", "# see [REDACTED:a]\ntoken: abc\n", "token: [REDACTED:a]\n", sinksafe.CodeSensitive},
		{"a line once more", "token: [REDACTED:a]\ntoken: abc\n", "token: [REDACTED:a]\ntoken: [REDACTED:a]\n", sinksafe.CodeSensitive},
		{"another line changes", "# see [REDACTED:a]\nport: 1\n", "port: 2\n# see [REDACTED:a]", ""},
		{"the line endings change", "\ufeff# see [REDACTED:a]\r\n", "# see [REDACTED:a]\n", ""},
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

func TestRenameDoesNotAdviseRemovingWhatADraftWouldLose(t *testing.T) {
	for _, row := range []struct{ name, old, draft, code string }{
		{"a secret", "token: abc", "token: [REDACTED:github]", sinksafe.CodeSensitive},
		{"bytes", "caf\xe9", `caf\x{E9}`, sinksafe.CodeInvalidValue},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := newSite(t)
			require.NoError(t, s.write("settings", row.old))
			require.NoError(t, s.write("settings.new", row.draft))
			err := s.rename("settings.new", "settings")
			assert.NotContains(t, err.Error(), "remove it first")
			assert.ErrorIs(t, err, fs.ErrExist)
			testenv.Refused(t, err, row.code)
			testenv.Refused(t, s.Rename(s.ctx, s.g, s.path("settings.new"), s.path("settings"), sink.WithReplace()), row.code)
		})
	}
}

func TestAStandInIsNeverSavedOverBytes(t *testing.T) {
	for _, row := range []struct {
		name, old, content string
		refused            bool
	}{
		{"GBK as the gate shows it", "\xd6\xd0\xce\xc4=1", `\x{D6}\x{D0}\x{CE}\x{C4}=2`, true},
		{"Latin-1 as a string", "caf\xe9=1", "caf\ufffd=2", true},
		{"Latin-1 as JSON", "caf\xe9=1", `caf\ufffd=2`, true},
		{"UTF-16", "\xff\xfea\x00", "\ufffd\ufffdb\x00", true},
		{"one line of several", "caf\xe9=1\nth\xe9=1", "caf\xe9=1\nth\\x{e9}=2", true},
		{"its own bytes", "caf\xe9=1", "caf\xe9=2", false},
		{"the real characters", "caf\xe9=1", "café=2", false},
		{"an escape that it has", "# caf\xe9\n/\\x{E9}/", "# caf\xe9\n/\\x{E9}+/", false},
		{"an escape of ASCII", "caf\xe9", "caf\xe9 \\x{41}", false},
		{"over UTF-8", "café", "\ufffd \\x{E9}", false},
		{"binary over binary", "\x89PNG\x00", "\x89PNG\x00\xef\xbf\xbd", false},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := newSite(t)
			require.NoError(t, s.write("menu", row.old))
			err := s.write("menu", row.content)
			if row.refused {
				testenv.Refused(t, err, sinksafe.CodeInvalidValue)
				assert.Equal(t, row.old, must.Get(s.read("menu")))
				return
			}
			require.NoError(t, err)
			assert.Equal(t, row.content, must.Get(s.read("menu")))
		})
	}
}

func TestADirectoryMovesWithTheSymlinksThatStayInIt(t *testing.T) {
	for _, row := range []struct{ name, target, code string }{
		{"to a file", "../x/c.js", ""},
		{"to a directory", "./../x/", ""},
		{"to nothing", "../x/gone.js", ""},
		{"through another", "top/x/c.js", ""},
		{"out of it", "../../a.txt", sinksafe.CodePathDenied},
		{"out and back", "../../modules/x/c.js", sinksafe.CodePathDenied},
		{"out through another", "top/../a.txt", sinksafe.CodePathDenied},
		{"absolute", "$T/modules/x/c.js", sinksafe.CodePathDenied},
		{"to a denied name", "../.env", sinksafe.CodePathDenied},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := newSite(t)
			testenv.Grow(t, s.host("."), map[string]string{"modules/x/c.js": "c", "modules/.bin/top": "-> ..", "modules/.bin/c": "-> " + row.target})
			err := s.rename("modules", "sub/old")
			if row.code != "" {
				testenv.Refused(t, err, row.code)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, row.target, must.Get(os.Readlink(s.host("sub/old/.bin/c"))))
		})
	}
}

func TestADanglingSymlinkCanOnlyBeRemoved(t *testing.T) {
	s := newSite(t)
	testenv.Grow(t, s.host("."), map[string]string{"gone": "-> new.txt", "swapped": "-> new.txt", ".zshrc": "-> new.txt", "peek": "-> private/new"})
	link := must.Get(s.dir.CheckEntry("gone"))
	before := snapshot(t, s.top)
	require.Error(t, s.WriteFile(s.ctx, s.g, link, nil))
	require.Error(t, s.MkdirAll(s.ctx, s.g, link))
	require.Error(t, errOf(s.ReadFile(s.ctx, s.g, link)))
	testenv.Refused(t, s.Rename(s.ctx, s.g, link, s.path("other")), sinksafe.CodeFileType)
	testenv.Refused(t, s.Remove(s.ctx, s.g, must.Get(s.dir.CheckEntry(".zshrc"))), sinksafe.CodePathDenied)
	for _, name := range []string{"gone/x", "gone/", "peek", "out", "sneak"} {
		require.Error(t, errOf(s.dir.CheckEntry(name)), name)
	}
	assert.Equal(t, before, snapshot(t, s.top))

	require.NoError(t, s.Remove(s.ctx, s.g, link))
	assert.ErrorIs(t, errOf(os.Lstat(s.host("gone"))), fs.ErrNotExist)

	swapped := must.Get(s.dir.CheckEntry("swapped"))
	require.NoError(t, os.Rename(s.host("a.txt"), s.host("swapped")))
	testenv.Refused(t, s.Remove(s.ctx, s.g, swapped), sinksafe.CodePathChanged)
}

// A model can remove a symlink between the check of a name that goes through it and its use.
func TestADirectoryIsJudgedWhereItsNameLed(t *testing.T) {
	for _, row := range []struct {
		name string
		test func(t *testing.T, s *site, viaSymlink allowlist.Path)
	}{
		{"ReadDir", func(t *testing.T, s *site, viaSymlink allowlist.Path) {
			assert.Empty(t, must.Get(s.ReadDir(s.ctx, s.g, viaSymlink)))
		}},
		{"Walk", func(t *testing.T, s *site, viaSymlink allowlist.Path) {
			err := s.Walk(s.ctx, s.g, viaSymlink, visitNothing)
			testenv.Refused(t, err, sinksafe.CodePathChanged)
		}},
		{"Rename from it", func(t *testing.T, s *site, viaSymlink allowlist.Path) {
			testenv.Refused(t, s.Rename(s.ctx, s.g, viaSymlink, s.path("open")), sinksafe.CodePathDenied)
		}},
		{"Rename onto it", func(t *testing.T, s *site, viaSymlink allowlist.Path) {
			require.NoError(t, os.RemoveAll(s.host(".config/gh")))
			testenv.Refused(t, s.Rename(s.ctx, s.g, s.path("staged"), viaSymlink), sinksafe.CodePathDenied)
		}},
	} {
		t.Run(row.name, func(t *testing.T) {
			s := newSite(t)
			testenv.Grow(t, s.host("."), map[string]string{"settings": "-> .config", ".config/gh/tokens": "hidden", "staged/tokens": ""})
			s.dir = allowlist.MustDir(s.host("."), allowlist.WithDeny("/.config/gh/tokens"))
			s.g = capability.New(s.AllowRead(s.dir), s.AllowWrite(s.dir))
			viaSymlink := s.path("settings/gh")
			require.NoError(t, s.remove("settings"))
			row.test(t, s, viaSymlink)
		})
	}
}
