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

func TestDirAllows(t *testing.T) {
	top, dir := site(t)
	for name, target := range map[string]string{
		".": ".", "a.txt": "a.txt", "sub//deep/": "sub/deep", "sub/../a.txt": "a.txt", "sub/..": ".",
		top + "/site/a.txt": "a.txt", top + "/alias/a.txt": "a.txt", top + "/site": ".",
		"in/b.txt": "sub/deep/b.txt", "in/../x": "sub/x", "abs": "a.txt",
		"pages/[...rest].go": "pages/[...rest].go", "draft..2.txt": "draft..2.txt", "./a b/café.txt": "a b/café.txt",
		"private-notes.txt": "private-notes.txt", "keys/a": "keys/a", "%2e%2e/a": "%2e%2e/a", "~$a.docx": "~$a.docx",
		".gitignore": ".gitignore", ".github/ci.yml": ".github/ci.yml", "environment.yml": "environment.yml", "-n": "-n",
	} {
		p, err := dir.Check(name)
		require.NoError(t, err, name)
		assert.Equal(t, target, p.Target())
		assert.NoError(t, p.Writable())
	}
}

func TestDirRefuses(t *testing.T) {
	top, dir := site(t)
	for code, names := range map[string][]string{
		sinksafe.CodeOutsideRoot: {
			"..", "../site-old/a.txt", "sub/../../site-old", "new/../../x", top + "/site-old/a.txt", top + "/site/../site-old", "/", "~/.netrc",
			"out", "out/", "out/a.txt", "out.txt", "new/../out.txt", "dangling-out",
		},
		sinksafe.CodePathDenied: {
			"private", "private/a.txt", "PRIVATE/a.txt", "prıvate", "sub/private/x", "private/../a.txt", "private. /a.txt", "sneak/a.txt", "sneak/",
			"a.PEM", "sub/keys/k", "in/../keys/k", "CAFE\u0301-SECRET",
			".git/config", "sub/.GIT/hooks/x", ".g\u200cit", ".ssh/id", ".\u017fsh", "a/b/.aws", ".env", "sub/.env.local", ".envrc", ".sinksafe-x",
		},
		sinksafe.CodeFileType:    {"dangling", "dangling/x", "a.txt/", "a.txt/x", "a.txt/../sub"},
		sinksafe.CodeInvalidPath: {"", "a\x00", "a\nb", "\xff", `..\x`},
		sinksafe.CodeTooLarge:    {strings.Repeat("a", 256), strings.Repeat("a/", 2049)},
		sinksafe.CodeTooDeep:     {"loop", strings.Repeat("a/", 65), strings.Repeat("a/../", 300)},
	} {
		for _, name := range names {
			p, err := dir.Check(name)
			assert.NotContains(t, testenv.Refused(t, err, code, "%.60s", name).Error(), top)
			assert.Zero(t, p)
		}
	}
	_, err := dir.Check("sneak/a.txt")
	assert.NotContains(t, err.Error(), "private", "a link's hidden target stays hidden")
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
	for name, allowed := range map[string]bool{"app/.env.example": true, ".bashrc": true, ".env": false, "a.pem": false, ".git/.env.example": false} {
		_, err := dir.Accept(name)
		assert.Equal(t, allowed, err == nil, name)
	}
}

func TestBadDirs(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"file": ""})
	for _, bad := range []string{"", root + "/missing", root + "/file"} {
		_, err := allowlist.NewDir(bad)
		require.Error(t, err, bad)
	}
	for _, glob := range []string{"", "[", "../x", "a//b", "*.{pem,key}", "!keep", `private\keys`, "private\r", root + "/private"} {
		_, err := allowlist.NewDir(root, allowlist.WithDeny(glob))
		require.Error(t, err, glob)
	}
	_, err := allowlist.NewDir(root, allowlist.WithAllow())
	require.Error(t, err)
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
