//go:build unix

package sandbox_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/sink"
)

// shell runs a test's own line in a directory, as an agent's program would.
func shell(t testing.TB, directory, line string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", "umask 022; "+line)
	cmd.Dir = directory
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C"}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func changesOf(t testing.TB, ws *sandbox.Workspace) sandbox.Changes {
	t.Helper()
	changes, err := ws.Changes(t.Context())
	require.NoError(t, err)
	return changes
}

func apply(ctx context.Context, changes sandbox.Changes) error {
	files := sink.NewFiles()
	return files.Apply(ctx, capability.New(files.AllowWrite(changes.Policy())), changes)
}

func listed(changes sandbox.Changes) string {
	var list []string
	for _, change := range changes.List() {
		list = append(list, fmt.Sprint(change.Kind, " ", change.Name))
	}
	return strings.Join(list, ", ")
}

func namesOf(omissions []sandbox.Omission) string {
	var names []string
	for _, omission := range omissions {
		names = append(names, omission.Name)
	}
	return strings.Join(names, ", ")
}

var project = tree{
	"a.txt": "one\n", "src/main.go": "package main\n", "src/__pycache__/old.pyc": "pyc", "conf/app.ini": "x=1\n", "conf/.env": "SECRET=1",
	".github/workflows/ci.yml": "on: push\n", ".gitignore": "*.log\n/out/\n", "kept.log": "log\n", "out/app": "built",
	"deep/er/": "", "hop": "-> deep/er", "through": "-> hop/../../a.txt", "etc": "-> /etc",
}

func TestWhatComesBack(t *testing.T) {
	for _, test := range []struct{ name, line, changes, leftOut string }{
		{"nothing", "true", "", ""},
		{"a touch", "touch a.txt; cp -p src/main.go x; mv x src/main.go", "", ""},
		{"an edit", "echo two >>a.txt", "changed a.txt", ""},
		{"an edit with a forged time", "cp -p a.txt x; echo eno >a.txt; touch -r x a.txt; rm x", "changed a.txt", ""},
		{"a new file and directory", "mkdir -p n/e/w empty; echo 1 >n/e/w/f", "added empty, added n/e/w/f", ""},
		{"a rename", "mv a.txt b.txt", "renamed b.txt", ""},
		{"modes", "chmod +x a.txt; chmod 700 src", "changed a.txt, changed src", ""},
		{"a file becomes a directory", "rm a.txt; mkdir a.txt; echo 1 >a.txt/f", "removed a.txt, added a.txt/f", ""},
		{"a directory becomes a file", "rm -r src; echo 1 >src", "added src, removed src/__pycache__/old.pyc, removed src/main.go", ""},
		{"a directory with a denied file goes", "rm -r conf", "removed conf/app.ini", "conf/"},
		{"a directory with a denied file becomes a symlink", "rm -r conf; ln -s src conf", "removed conf/app.ini", "conf/"},

		{"denied names", "echo 1 | tee .env conf/.env src/ID_RSA; mkdir -p docs/private; echo 1 >docs/private/x", "", ".env, conf/.env, docs/private/, src/ID_RSA"},
		{"templates", "echo 1 >.env.example", "added .env.example", ""},
		{"a move to a denied name", "mv a.txt prod.env", "", "a.txt, prod.env"},
		{"read-only names", "echo 1 | tee .github/workflows/ci.yml .mcp.json .github/CODEOWNERS", "added .github/CODEOWNERS", ".github/workflows/ci.yml, .mcp.json"},
		{"their removal", "rm -r .github", "", ".github/, .github/workflows/"},
		{".git", "mkdir -p .git/hooks src/.GIT; echo 1 | tee .git/hooks/x src/.GIT/config conf/.Git git~1", "", ".git/, conf/.Git, git~1, src/.GIT/"},
		{"names like .git", "echo 1 >.gitattributes", "added .gitattributes", ""},
		{"a journal", "echo 1 >.sinksafe-apply-done", "", ".sinksafe-apply-done"},
		{"odd names", `echo 1 | tee $'a\nb' $'\e[2J' 'é "x"'`, `added é "x"`, "\x1b[2J, a\nb"},
		{"a FIFO", "rm a.txt; mkfifo a.txt", "", "a.txt"},
		{"setuid", "chmod u+s a.txt; echo 1 >n; chmod g+xs n", "", "a.txt, n"},
		{"a huge sparse file", "truncate -s 1T huge", "", "huge"},

		{"symlinks that stay inside", `ln -s ../a.txt src/l; ln -s src dir; ln -s later soon; ln -s "$PWD/a.txt" conf/abs`, "added conf/abs, added dir, added soon, added src/l", ""},
		{"symlinks that lead outside", "ln -s /etc/passwd a; ln -s ../.. src/b; ln -s loop loop", "", "a, loop, src/b"},
		{"symlinks to denied names", "ln -s conf/.env a; ln -s .git/hooks b", "", "a, b"},
		{"by way of another new one", "ln -s .. src/up; ln -s src/up/.. out1", "added src/up", "out1"},
		{"by way of one that was not copied", "ln -s etc/passwd a", "", "a"},
		{"one that sends an old one outside", "rm hop; ln -s src hop", "", "hop"},
		{"a directory that sends an old one outside", "rm hop; mkdir hop", "", "hop/"},
		{"symlinks that give files guarded names", "ln -s src .docker; ln -s src docs; ln -s src .config", "", ".config, .docker, docs"},

		{"what a build leaves", "mkdir -p node_modules/x t/__pycache__; echo 1 | tee node_modules/x/i.js t/__pycache__/a.pyc src/__pycache__/old.pyc new.log out/app out/b", "", "new.log, node_modules/, out/, src/__pycache__/, t/__pycache__/"},
		{"an ignored file that was there", "echo 2 >>kept.log", "changed kept.log", ""},
		{"what the application keeps", "echo 1 | tee out/report.html out/junk", "added out/report.html", "out/"},
		{"a new .gitignore", "echo '*.go' >src/.gitignore; echo 1 | tee src/main.go src/new.go", "added src/.gitignore, changed src/main.go", "src/new.go"},
	} {
		t.Run(test.name, func(t *testing.T) {
			root := project.writeTo(t, t.TempDir())
			ws := openWorkspace(t, allowlist.MustDir(root, allowlist.WithDeny("docs/private")), sandbox.WithKept("/out/report.html"))
			shell(t, ws.Dir().Root(), test.line)

			changes := changesOf(t, ws)

			assert.Equal(t, test.changes, listed(changes))
			assert.Equal(t, test.leftOut, namesOf(changes.LeftOut()))
			require.NoError(t, apply(t.Context(), changes))
			assert.Empty(t, listed(changesOf(t, ws)), "after Apply")
			after := readTree(t, root)
			for _, left := range changes.LeftOut() {
				if !strings.HasSuffix(left.Name, "/") {
					assert.Equal(t, project[left.Name], after[left.Name], left.Name)
				}
			}
			assert.Equal(t, "SECRET=1", after["conf/.env"])
			assert.Equal(t, "on: push\n", after[".github/workflows/ci.yml"])
		})
	}
}

func TestATrackedFileComesBackFromAnIgnoredDirectory(t *testing.T) {
	root := tree{".gitignore": "out/", "out/tracked": "1", "out/built": "1"}.writeTo(t, t.TempDir())
	shell(t, root, "git init -q; git add -f out/tracked")
	ws := openWorkspace(t, allowlist.MustDir(root))
	shell(t, ws.Dir().Root(), "echo 2 | tee out/*")

	changes := changesOf(t, ws)

	assert.Equal(t, "changed out/tracked", listed(changes))
	assert.Equal(t, "out/", namesOf(changes.LeftOut()))
}

func TestWhatWriteFileWouldRefuseIsLeftOut(t *testing.T) {
	root := tree{"linked": "1", "frozen": "1", "thawed": "1", "setuid": "1", "latin1": "caf\xe9", "plain": "1"}.writeTo(t, t.TempDir())
	shell(t, root, "ln linked other; chmod 444 frozen thawed; chmod 4755 setuid")
	ws := openWorkspace(t, allowlist.MustDir(root))
	shell(t, ws.Dir().Root(), `chmod u+w thawed; sed -i s/1/2/ linked frozen thawed setuid plain; echo 'caf\x{E9}' >latin1`)

	changes := changesOf(t, ws)

	assert.Equal(t, "changed plain, changed thawed", listed(changes))
	assert.Equal(t, "frozen, latin1, linked, setuid", namesOf(changes.LeftOut()))
}

func TestLimitsOnChanges(t *testing.T) {
	root := tree{"video": "123456789"}.writeTo(t, t.TempDir())
	ws := openWorkspace(t, allowlist.MustDir(root), sandbox.WithMaxChangedFileBytes(4), sandbox.WithMaxChangeBytes(8))
	shell(t, ws.Dir().Root(), "cp video film; rm video; printf 1234 | tee a b")
	changes := changesOf(t, ws)
	assert.Equal(t, "added a, added b", listed(changes))
	assert.Equal(t, "film, video", namesOf(changes.LeftOut()), "a file that is too large to move stays")

	shell(t, ws.Dir().Root(), "printf 1 >c")
	_, err := ws.Changes(t.Context())
	assert.Equal(t, sinksafe.CodeTooLarge, sinksafe.Code(err))
}

func TestTheDiffHidesNothing(t *testing.T) {
	root := tree{"a.txt": "one\ntwo\n", "old": "moved\n", "image": "\x00\x01"}.writeTo(t, t.TempDir())
	ws := openWorkspace(t, allowlist.MustDir(root))
	tree{"a.txt": "one\n\x1b[2Jé\u202e\xff\r\n", "image": "\x00\x02", "x\u200by": "no newline", "bad\x1bname": ""}.writeTo(t, ws.Dir().Root())
	shell(t, ws.Dir().Root(), "mv old new; chmod +x new; ln -s new link")

	assert.Equal(t, `2 added, 2 changed, 0 removed, 1 renamed, 1 left out
  changed a.txt
  changed image
  added   link -> new
  renamed new from old (mode 644 to 755)
  added   "x\342\200\213y"
Left out (the name is too deep, or has a control character, a backslash or invalid UTF-8):
  "bad\033name"

diff --git a/a.txt b/a.txt
--- a/a.txt
+++ b/a.txt
@@ -1,2 +1,2 @@
 one
-two
+\u{1B}[2Jé\u{202E}\x{FF}\r
diff --git a/image b/image
Binary files a/image and b/image differ (2 bytes before, 2 after)
diff --git a/link b/link
new file mode 120000
--- /dev/null
+++ b/link
@@ -0,0 +1 @@
+new
\ No newline at end of file
diff --git a/old b/new
old mode 100644
new mode 100755
similarity index 100%
rename from old
rename to new
diff --git "a/x\342\200\213y" "b/x\342\200\213y"
new file mode 100644
--- /dev/null
+++ "b/x\342\200\213y"
@@ -0,0 +1 @@
+no newline
\ No newline at end of file
`, changesOf(t, ws).String())
}

func TestALongDiffSaysWhatItDoesNotShow(t *testing.T) {
	ws := openWorkspace(t, allowlist.MustDir(t.TempDir()))
	tree{"a-padding": strings.Repeat("x\n", 1<<20), "b-payload": "wanted\n"}.writeTo(t, ws.Dir().Root())

	diff, isWhole := changesOf(t, ws).Diff()

	assert.False(t, isWhole)
	assert.True(t, strings.HasPrefix(diff, "INCOMPLETE: 1 of"), diff)
	assert.Contains(t, diff, "NOT SHOWN")
	assert.Contains(t, diff, "+wanted")
}

func TestChangesReadsNothingOutsideWhileTheCopyChanges(t *testing.T) {
	outside := tree{"f": "SECRET"}.writeTo(t, t.TempDir())
	ws := openWorkspace(t, allowlist.MustDir(t.TempDir()))
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		name := filepath.Join(ws.Dir().Root(), "d")
		for ctx.Err() == nil { // each step may fail, and the next goes on
			_ = os.Mkdir(name, 0o755)
			_ = os.WriteFile(name+"/f", []byte("plain"), 0o644)
			_ = os.Remove(name + "/f")
			_ = os.Symlink(outside+"/f", name+"/f")
			_ = os.RemoveAll(name)
			_ = os.Symlink(outside, name)
			_ = os.Remove(name)
		}
	}()
	defer func() { stop(); <-stopped }()
	for range 1000 {
		assert.NotContains(t, changesOf(t, ws).String(), "SECRET")
	}
}

func TestAClosedOrZeroWorkspaceHasNoChanges(t *testing.T) {
	ws := openWorkspace(t, allowlist.MustDir(t.TempDir()))
	require.NoError(t, ws.Close())
	_, err := ws.Changes(t.Context())
	require.ErrorContains(t, err, "closed")

	_, err = new(sandbox.Workspace).Changes(t.Context())
	assert.Equal(t, sinksafe.CodeNoProof, sinksafe.Code(err))
	_, err = sandbox.NewWorkspace(t.Context(), allowlist.Dir{})
	assert.Equal(t, sinksafe.CodeNoProof, sinksafe.Code(err))
	assert.Equal(t, sinksafe.CodeNoProof, sinksafe.Code(apply(t.Context(), sandbox.Changes{})))
}
