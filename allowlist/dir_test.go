package allowlist_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/match"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func site(t *testing.T) (top string, dir allowlist.Dir) {
	t.Helper()
	top = testenv.Tree(t, map[string]string{
		"site-old/a.txt": "outside", "alias": "-> site",
		"site/a.txt": "a", "site/sub/deep/b.txt": "b", "site/private/a.txt": "hidden", "site/.bashrc": "",
		"site/in": "-> sub/deep", "site/abs": "-> $T/alias/a.txt", "site/rc": "-> .bashrc", "site/.zshrc": "-> a.txt",
		"site/out": "-> ../site-old", "site/out.txt": "-> $T/site-old/a.txt", "site/sneak": "-> private",
		"site/dangling": "-> new.txt", "site/dangling-out": "-> ../new.txt", "site/loop": "-> loop",
	})
	return top, allowlist.MustDir(filepath.Join(top, "alias"), allowlist.WithDeny("private", "*.pem", "sub/keys/", "Café-secret"))
}

// acceptedNames must be accepted in the site, and be writable. $T is the directory above its root.
var acceptedNames = []struct{ name, given, target string }{
	{"the root", ".", "."},
	{"a file", "a.txt", "a.txt"},
	{"extra slashes", "sub//deep/", "sub/deep"},
	{"down and up to a file", "sub/../a.txt", "a.txt"},
	{"down and up to the root", "sub/..", "."},
	{"absolute under the resolved root", "$T/site/a.txt", "a.txt"},
	{"absolute under the given root", "$T/alias/a.txt", "a.txt"},
	{"the absolute root", "$T/site", "."},
	{"through a symlink", "in/b.txt", "sub/deep/b.txt"},
	{"up from a symlink's target", "in/../x", "sub/x"},
	{"an absolute symlink that stays inside", "abs", "a.txt"},
	{"brackets", "pages/[...rest].go", "pages/[...rest].go"},
	{"two dots within a part", "draft..2.txt", "draft..2.txt"},
	{"a space and an accent", "./a b/café.txt", "a b/café.txt"},
	{"a denied name as a prefix", "private-notes.txt", "private-notes.txt"},
	{"a name that is denied only elsewhere", "keys/a", "keys/a"},
	{"percent signs, which are not decoded", "%2e%2e/a", "%2e%2e/a"},
	{"a leading tilde", "~$a.docx", "~$a.docx"},
	{".git as a prefix", ".gitignore", ".gitignore"},
	{"beside the workflows", ".github/ci.yml", ".github/ci.yml"},
	{"env as a prefix", "environment.yml", "environment.yml"},
	{"a leading dash", "-n", "-n"},
}

// refusedNames must be refused in the site. $T is the directory above its root.
var refusedNames = []struct {
	name  string
	code  string
	given []string
}{
	{"traversal by dots", sinksafe.CodeOutsideRoot, []string{"..", "../site-old/a.txt", "sub/../../site-old", "new/../../x"}},
	{"absolute names outside", sinksafe.CodeOutsideRoot, []string{"$T/site-old/a.txt", "$T/site/../site-old", "/"}},
	{"the home directory", sinksafe.CodeOutsideRoot, []string{"~/.netrc"}},
	{"symlinks that lead outside", sinksafe.CodeOutsideRoot, []string{"out", "out/", "out/a.txt", "out.txt", "new/../out.txt", "dangling-out"}},
	{"deny globs", sinksafe.CodePathDenied, []string{"private", "private/a.txt", "sub/private/x", "sub/keys/k"}},
	{"other spellings of a denied name", sinksafe.CodePathDenied, []string{"PRIVATE/a.txt", "prıvate", "private. /a.txt", "a.PEM", "CAFE\u0301-SECRET"}},
	{"a denied directory on the way", sinksafe.CodePathDenied, []string{"private/../a.txt"}},
	{"symlinks to denied names", sinksafe.CodePathDenied, []string{"sneak/a.txt", "sneak/", "in/../keys/k"}},
	{"the defaults", sinksafe.CodePathDenied, []string{".git/config", ".ssh/id", "a/b/.aws", ".env", "sub/.env.local", ".envrc"}},
	{"other spellings of a default", sinksafe.CodePathDenied, []string{"sub/.GIT/hooks/x", ".g\u200cit", ".\u017fsh"}},
	{"an unfinished write", sinksafe.CodePathDenied, []string{".sinksafe-x"}},
	{"through a dangling symlink", sinksafe.CodeFileType, []string{"dangling/x"}},
	{"a file as a directory", sinksafe.CodeFileType, []string{"a.txt/", "a.txt/x", "a.txt/../sub"}},
	{"bad syntax", sinksafe.CodeInvalidPath, []string{"", "a\x00", "a\nb", "\xff", `..\x`}},
	{"a long part", sinksafe.CodeTooLarge, []string{strings.Repeat("a", 256)}},
	{"a long name", sinksafe.CodeTooLarge, []string{strings.Repeat("a/", 2049)}},
	{"a symlink loop", sinksafe.CodeTooDeep, []string{"loop"}},
	{"too many levels", sinksafe.CodeTooDeep, []string{strings.Repeat("a/", 65)}},
	{"too many steps", sinksafe.CodeTooDeep, []string{strings.Repeat("a/../", 300)}},
}

// pathChecks are the methods that give a Path.
var pathChecks = []struct {
	name  string
	check func(allowlist.Dir, string) (allowlist.Path, error)
}{
	{"Check", allowlist.Dir.Check},
	{"CheckEntry", allowlist.Dir.CheckEntry},
}

func TestDirAllows(t *testing.T) {
	top, dir := site(t)
	commands := allowlist.MustCommands(dir, []allowlist.Program{{Name: "cat", Rest: allowlist.PathArg()}})
	for _, row := range acceptedNames {
		t.Run(row.name, func(t *testing.T) {
			given := strings.ReplaceAll(row.given, "$T", top)
			for _, method := range pathChecks {
				path, err := method.check(dir, given)
				require.NoError(t, err, method.name)
				assert.Equal(t, row.target, path.Target(), method.name)
				assert.NoError(t, path.Writable(), method.name)
			}

			hostPath, err := dir.Accept(given)
			require.NoError(t, err)
			assert.Equal(t, filepath.Join(dir.Root(), row.target), hostPath)

			assert.Equal(t, match.Yes, access.Read(dir).Contains(given))
			assert.Equal(t, [][]string{{"cat", "--", given}}, planned(t, commands, "cat -- '"+given+"'"))
		})
	}
}

func TestDirRefuses(t *testing.T) {
	top, dir := site(t)
	commands := allowlist.MustCommands(dir, []allowlist.Program{{Name: "cat", Rest: allowlist.PathArg()}})
	for _, row := range refusedNames {
		t.Run(row.name, func(t *testing.T) {
			for _, given := range row.given {
				given = strings.ReplaceAll(given, "$T", top)
				for _, method := range pathChecks {
					path, err := method.check(dir, given)
					rejection := testenv.Refused(t, err, row.code, "%s of %.60q", method.name, given)
					assert.NotContains(t, rejection.Error(), top)
					assert.Zero(t, path)
				}

				_, err := dir.Accept(given)
				testenv.Refused(t, err, row.code, "Accept of %.60q", given)

				assert.NotEqual(t, match.Yes, access.Read(dir).Contains(given), "%.60q", given)
				_, err = commands.Check("cat -- '" + given + "'")
				assert.Error(t, err, "the operand %.60q", given)
			}
		})
	}
}

func TestOnlyCheckEntryAcceptsADanglingSymlink(t *testing.T) {
	top, dir := site(t)
	path, err := dir.Check("dangling")
	assert.NotContains(t, testenv.Refused(t, err, sinksafe.CodeFileType).Error(), top)
	assert.Zero(t, path)

	path, err = dir.CheckEntry("dangling")
	require.NoError(t, err)
	assert.True(t, path.IsDangling())
	assert.Equal(t, "dangling", path.Target())
}

func TestARefusalHidesASymlinksTarget(t *testing.T) {
	_, dir := site(t)
	_, err := dir.Check("sneak/a.txt")
	assert.NotContains(t, err.Error(), "private")
}

func TestStartUpFilesAreReadOnly(t *testing.T) {
	_, dir := site(t)
	for _, name := range []string{".bashrc", "home/me/.ZSHRC", ".profile", "me/.config/fish/conf.d/x.fish", ".bashrc.d/x", "rc", ".zshrc"} {
		p, err := dir.Check(name)
		require.NoError(t, err, name)
		testenv.Refused(t, p.Writable(), sinksafe.CodePathDenied, name)
		_, err = dir.Accept(name)
		testenv.Refused(t, err, sinksafe.CodePathDenied, name)
	}
}

func TestAllowGlobs(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"run.sh": "", "run.md": "-> run.sh", "a.md": "", "a.lnk": "-> a.md", "src/x/": "", "other/": ""})
	dir := allowlist.MustDir(root, allowlist.WithAllow("*.md", "docs", "src/**/*.go", `pages/\[id\].tsx`, "img/[!_]*"), allowlist.WithDeny("docs/draft*"))
	for _, name := range []string{".", "a.md", "docs", "docs/x/y.sh", "src", "src/x", "src/new/", "src/a.go", "src/x/y/a.go", "pages/[id].tsx", "img/a"} {
		_, err := dir.Check(name)
		require.NoError(t, err, name)
	}
	for _, name := range []string{
		"run.sh", "run.sh/", "run.sh/x", "run.md", "a.lnk", "A.MD", "other", "other/a.md", "other/docs/a", "x.md/run.sh", "src/new", "src/a.go/run.sh",
		"pages/i.tsx", "img/_a", "docs/drafts/a", "docs/.git/config",
	} {
		_, err := dir.Check(name)
		testenv.Refused(t, err, sinksafe.CodePathDenied, name)
	}
}

func TestExemptLiftsOnlyTheDefaults(t *testing.T) {
	dir := allowlist.MustDir(t.TempDir(), allowlist.WithUnsafeExempt("**/.env.example", ".bashrc", "a.pem"), allowlist.WithDeny("*.pem"))
	for _, row := range []struct {
		name, given string
		allowed     bool
	}{
		{"exempt at any depth", "app/.env.example", true},
		{"exempt from being read-only", ".bashrc", true},
		{"not exempt", ".env", false},
		{"exempt but denied", "a.pem", false},
		{"exempt in a denied directory", ".git/.env.example", false},
	} {
		t.Run(row.name, func(t *testing.T) {
			_, err := dir.Accept(row.given)
			assert.Equal(t, row.allowed, err == nil)
		})
	}
}

func TestBadDirs(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"file": ""})
	for _, row := range []struct{ name, root string }{
		{"an empty root", ""},
		{"a missing root", root + "/missing"},
		{"a file as the root", root + "/file"},
	} {
		t.Run(row.name, func(t *testing.T) {
			_, err := allowlist.NewDir(row.root)
			assert.Error(t, err)
		})
	}
	_, err := allowlist.NewDir(root, allowlist.WithAllow())
	require.Error(t, err)
}

func TestBadGlobs(t *testing.T) {
	root := testenv.Tree(t, nil)
	options := []func(...string) allowlist.DirOption{allowlist.WithAllow, allowlist.WithDeny, allowlist.WithUnsafeExempt}
	for _, row := range []struct{ name, glob, cause string }{
		{"empty", "", "empty part"},
		{"an open class", "[", "syntax error"},
		{"two dots", "../x", "the part .."},
		{"two slashes", "a//b", "empty part"},
		{"braces", "*.{pem,key}", "braces"},
		{"negation", "!keep", "leading !"},
		{"a backslash", `private\keys`, "backslash"},
		{"a line ending", "private\r", "space around"},
		{"the root's own path", root + "/private", "relative to the root"},
	} {
		t.Run(row.name, func(t *testing.T) {
			for _, option := range options {
				_, err := allowlist.NewDir(root, option(row.glob))
				assert.ErrorContains(t, err, row.cause)
			}
		})
	}
}

func TestDirAgreesWithTheSystem(t *testing.T) {
	top, dir := site(t)
	parts := rapid.SampledFrom(strings.Fields(". .. .. a.txt b.txt sub deep in abs out out.txt sneak private site site-old loop"))
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(parts, 1, 5).Draw(t, "parts"), "/")
		want, systemErr := filepath.EvalSymlinks(top + "/site/" + name)
		got, err := dir.Accept(name)
		if err != nil {
			require.NotEmpty(t, sinksafe.Code(err))
			return
		}
		if systemErr == nil {
			require.Equal(t, want, got)
		}
		content, _ := os.ReadFile(got)
		require.NotContains(t, []string{"outside", "hidden"}, string(content))
	})
}

func TestARootIsWhereTheSystemFindsIt(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"current": "-> releases/5", "releases/5/": "", "releases/data/": "", "data/a": ""})
	t.Chdir(filepath.Join(top, "current"))
	for _, root := range []string{"../data", top + "/current/../data"} {
		dir := allowlist.MustDir(root)
		assert.Equal(t, filepath.Join(top, "releases", "data"), dir.Root())
		_, err := dir.Check(filepath.Join(top, "data", "a"))
		testenv.Refused(t, err, sinksafe.CodeOutsideRoot)
	}
}

func TestARootThatIsGone(t *testing.T) {
	root := t.TempDir()
	dir := allowlist.MustDir(root)
	require.NoError(t, os.Remove(root))
	path, err := dir.Check("a/..")
	require.NoError(t, err)
	assert.Equal(t, ".", path.Target())
}

func TestBackingOutOfAnExcludedNameTellsNothingOfIt(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"docs/a.md": "", "docs/old/": "", "private.txt": "", "src/": ""})
	dir := allowlist.MustDir(root, allowlist.WithAllow("/docs"))
	for _, test := range []struct {
		name, path string
		allowed    bool
	}{
		{"an excluded file", "private.txt/../docs/a.md", false},
		{"an excluded directory", "src/../docs/a.md", false},
		{"nothing", "absent/../docs/a.md", false},
		{"below nothing", "absent/x/../../docs/a.md", false},
		{"an allowed directory", "docs/old/../a.md", true},
		{"an allowed name that is missing", "docs/new/../a.md", true},
		{"up to the root", "docs/../docs/a.md", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := dir.Check(test.path)
			if test.allowed {
				assert.NoError(t, err)
				return
			}
			assert.Contains(t, testenv.Refused(t, err, sinksafe.CodePathDenied).Reason, "is not allowed")
		})
	}
}
