package sink_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

// A terminal runs bash in a workspace.
type terminal struct {
	t    *testing.T
	ws   *sandbox.Workspace
	bash sandbox.Interpreter
	code *sink.Code
}

func workspaceForPrograms(t *testing.T, project string, opts ...sandbox.WorkspaceOption) *sandbox.Workspace {
	t.Helper()
	interpreter(t, "true")
	ws, err := sandbox.NewWorkspace(t.Context(), allowlist.MustDir(project), opts...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, ws.Close()) })
	return ws
}

func terminalIn(t *testing.T, ws *sandbox.Workspace, opts ...sandbox.Option) terminal {
	t.Helper()
	bash, err := sandbox.NewInterpreter("bash", append(opts, sandbox.WithWorkspace(ws))...)
	require.NoError(t, err)
	return terminal{t: t, ws: ws, bash: bash, code: sink.NewCode()}
}

func newTerminal(t *testing.T, opts ...sandbox.Option) terminal {
	t.Helper()
	return terminalIn(t, workspaceForPrograms(t, t.TempDir()), opts...)
}

func (term terminal) try(ctx context.Context, line string) (sink.Output, error) {
	return term.code.Run(ctx, capability.New(term.code.AllowRun(term.bash)), must.Get(term.bash.Check(line)))
}

// succeeds returns what the line printed.
func (term terminal) succeeds(line string) string {
	term.t.Helper()
	out, err := term.try(term.t.Context(), line)
	assert.NoError(term.t, err, line)
	assert.Zero(term.t, out.ExitCode, "%s\n%s%s", line, out.Stdout, out.Stderr)
	return string(out.Stdout)
}

// fails returns what the line printed on both streams.
func (term terminal) fails(line string) string {
	term.t.Helper()
	out, err := term.try(term.t.Context(), line)
	assert.NoError(term.t, err, line)
	assert.NotZero(term.t, out.ExitCode, "%s\n%s%s", line, out.Stdout, out.Stderr)
	return string(out.Stdout) + string(out.Stderr)
}

func needNamespaces(t *testing.T) {
	t.Helper()
	if out, err := exec.Command("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true").CombinedOutput(); err != nil {
		testenv.Missing(t, "bubblewrap does not run here: %v: %s", err, out)
	}
}

func needOnPath(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Missing(t, "%v", err)
		}
	}
}

// install makes a tree whose scripts can be run.
func install(t *testing.T, entries map[string]string) string {
	root := testenv.Tree(t, entries)
	for name, content := range entries {
		if strings.HasPrefix(content, "#!") {
			require.NoError(t, os.Chmod(filepath.Join(root, name), 0o700))
		}
	}
	return root
}

func putOnPath(t *testing.T, dirs ...string) {
	t.Setenv("PATH", strings.Join(append(dirs, os.Getenv("PATH")), ":"))
}

// withoutNamespaces has bubblewrap fail as it does in a default container.
func withoutNamespaces(t *testing.T) {
	putOnPath(t, install(t, map[string]string{"bwrap": "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1"}))
}

// bothWays runs a test with namespaces, and with Landlock alone.
func bothWays(t *testing.T, test func(t *testing.T, hasNamespaces bool)) {
	t.Run("namespaces", func(t *testing.T) {
		needNamespaces(t)
		test(t, true)
	})
	t.Run("Landlock", func(t *testing.T) {
		withoutNamespaces(t)
		test(t, false)
	})
}

var polyglotProject = map[string]string{
	"go.mod":        "module example.com/p\n\ngo 1.21\n",
	"sum.go":        "package p\n\nfunc Sum(a, b int) int { return a - b }\n",
	"sum_test.go":   "package p\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n",
	"package.json":  `{"name": "p", "version": "1.0.0", "scripts": {"test": "node --test web/a.test.js"}}`,
	"web/a.test.js": `require("node:test")("a", () => require("node:assert").ok(require("node:fs").existsSync("built")))`,
	"test_calc.py":  "import unittest\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(2, 1 + 1)\n",
	"c/main.c":      "int main(void) { return 7; }\n",
	"Makefile":      "built: c/main.c\n\tcc -o $@ $<\n",
}

// codingTask is run in order, so each line sees what the earlier ones have left.
var codingTask = []struct {
	line            string
	exitCode        int
	needsNamespaces bool
}{
	{line: `ls -la && find . -name '*.go' | xargs wc -l | awk '{print $1}'`},
	{line: `grep -rn nothing .`, exitCode: 1},
	{line: `nosuchprogram`, exitCode: 127},
	{line: `go test -vet=off .`, exitCode: 1},
	{line: `sed -i 's/a - b/a + b/' sum.go && go test -vet=off . && test -z "$(gofmt -l .)"`},
	{line: `npm test`, exitCode: 1},
	{line: `make -j2 && ./built`, exitCode: 7},
	{line: `npm test`},
	{line: `python3 -m unittest`},
	{line: "cat > run.sh <<'EOF'\n#!/usr/bin/env bash\nexit 3\nEOF\n./run.sh", exitCode: 126},
	{line: `chmod +x run.sh && ./run.sh`, exitCode: 3},
	{line: `d=$(mktemp -d) && tar --owner=77 -czf "$d/a.tgz" c && mkdir out && tar -xzf "$d/a.tgz" -C out && cp -a out "$d" && mv "$d/out" moved`},
	{line: `diff <(jq -r .name package.json) <(echo p) && echo ok > /dev/stderr && touch -d 2020-01-01 sum.go`},
	{line: `git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a && git diff --exit-code`},
	{line: `python3 -c 'from socket import *; a, b = socketpair(AF_UNIX, SOCK_SEQPACKET); a.send(b"x"); b.recv(1)'`}, // as cargo does
	{line: `timeout 0.1 sleep 5`, exitCode: 124},
	{line: `sleep 5 & kill $!; wait $!`, exitCode: 143},
	{line: `yes | head -1; exit ${PIPESTATUS[0]}`, exitCode: 141},
	{line: `python3 -c 'import multiprocessing as m; assert m.Pool(2).map(abs, [-1]) == [1]'`, needsNamespaces: true},
	{line: `python3 -c 'import pty; pty.spawn(["tty"])' | grep /dev/pts`, needsNamespaces: true},
	{line: `node -e 'const s = http.createServer((q, r) => r.end()).listen(0, "localhost", () => fetch("http://localhost:" + s.address().port).then(() => process.exit(5)))'`, exitCode: 5, needsNamespaces: true},
	{line: `python3 -c 'import socket; s = socket.socket(socket.AF_UNIX); s.bind("s"); s.listen(); socket.socket(socket.AF_UNIX).connect("s")'`, needsNamespaces: true},
	{line: `setsid -w true && id -u && test -r /proc/self/status && nproc`, needsNamespaces: true},
}

func TestWorkspaceRunsACodingTaskAsBashDoes(t *testing.T) {
	testenv.Long(t)
	needOnPath(t, "go", "npm", "python3", "make", "cc", "jq", "git")
	project := testenv.Tree(t, polyglotProject)
	bothWays(t, func(t *testing.T, hasNamespaces bool) {
		term := terminalIn(t, workspaceForPrograms(t, project))
		for _, step := range codingTask {
			if step.needsNamespaces && !hasNamespaces {
				continue
			}
			out, err := term.try(t.Context(), step.line)
			require.NoError(t, err, step.line)
			assert.Equal(t, step.exitCode, out.ExitCode, "%s\n%s%s", step.line, out.Stdout, out.Stderr)
		}
		assert.Equal(t, polyglotProject["sum.go"], string(must.Get(os.ReadFile(project+"/sum.go"))))
	})
	t.Run("plain bash", func(t *testing.T) {
		for _, step := range codingTask {
			bash := exec.Command("bash", "-c", step.line)
			bash.Dir = project
			bash.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
			out, _ := bash.CombinedOutput()
			assert.Equal(t, step.exitCode, bash.ProcessState.ExitCode(), "%s\n%s", step.line, out)
		}
	})
}

func TestEveryWorkspaceTestAsAnOrdinaryUser(t *testing.T) {
	testenv.Long(t)
	needRoot(t)
	home := must.Get(os.MkdirTemp("", "user"))
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(home)) })
	const id = 60123
	require.NoError(t, os.WriteFile(home+"/tests", must.Get(os.ReadFile(must.Get(os.Executable()))), 0o755))
	require.NoError(t, os.Chown(home, id, id))
	tests := exec.Command(home+"/tests", "-test.run", "^TestWorkspace")
	tests.Dir = home
	tests.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "CI=" + os.Getenv("CI")}
	tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
	assertPasses(t, tests)
}

func TestWorkspaceKeepsFilesAndNothingElseBetweenCalls(t *testing.T) {
	bothWays(t, func(t *testing.T, _ bool) {
		term := newTerminal(t)
		root := term.ws.Dir().Root()
		term.succeeds(`mkdir sub; cd sub; export A=1; echo a > a; echo b > ~/b; echo c > $TMPDIR/c; (sleep 600 &)`)
		assert.Equal(t, root+"\na\nb\nc\nsub\n", term.succeeds(`echo $PWD$A; cat sub/a ~/b $TMPDIR/c; ls -A`))

		printed := strings.TrimSpace(term.succeeds(`realpath sub/a`))
		files := sink.NewFiles()
		grant := capability.New(files.AllowRead(term.ws.Dir()))
		assert.Equal(t, "a\n", string(must.Get(files.ReadFile(t.Context(), grant, must.Get(term.ws.Dir().Check(printed))))))
	})
}

func TestWorkspaceOutlastsClearingItsTmp(t *testing.T) {
	needNamespaces(t)
	term := newTerminal(t)
	term.succeeds(`touch kept /tmp/only-inside; test "$TMPDIR" = /tmp && test "$(hostname)" = sandbox`)
	require.NoFileExists(t, "/tmp/only-inside")
	require.False(t, t.Failed(), "the next line is only for the workspace's own /tmp")
	term.succeeds(`rm -rf /tmp/*; test -e kept && test ! -e /tmp/only-inside`)
}

func TestWorkspaceReadsNothingPrivate(t *testing.T) {
	bothWays(t, func(t *testing.T, hasNamespaces bool) {
		const secret = "hunter2"
		host := install(t, map[string]string{
			"opt/bin/tool":             "#!/bin/sh\ncat \"${0%/*}/../lib/data\"",
			"opt/bin/.env":             secret,
			"opt/lib/data":             "data",
			"opt/lib/project/.env":     secret,
			"opt/lib/project/main.txt": "main",
			"opt/lib/alias":            "-> project",
			"opt/lib/home/notes":       secret,
			"opt/etc/npmrc":            secret,
		})
		t.Setenv("HOME", host+"/opt/lib/home")
		t.Setenv("API_KEY", secret)
		putOnPath(t, host+"/opt/bin", host+"/opt/lib/home")
		other := workspaceForPrograms(t, testenv.Tree(t, map[string]string{"theirs": secret}))
		term := terminalIn(t, workspaceForPrograms(t, host+"/opt/lib/project"))

		assert.Equal(t, "datamain", term.succeeds(`tool; cat main.txt`))
		for _, path := range []string{
			".env", host + "/opt/lib/project/.env", host + "/opt/lib/project/main.txt", host + "/opt/lib/alias/main.txt",
			host + "/opt/bin/.env", host + "/opt/etc/npmrc", host + "/opt/lib/home/notes", other.Dir().Root() + "/theirs",
			fmt.Sprintf("/proc/%d/environ", os.Getpid()),
		} {
			assert.NotContains(t, term.fails("cat "+path), secret)
		}
		assert.NotContains(t, term.succeeds(`env; grep -rs hunter `+host+`; true`), secret)
		term.fails(fmt.Sprintf("kill -0 %d", os.Getpid()))

		before := snapshot(t, host)
		term.fails("echo x > " + host + "/opt/lib/project/new")
		term.fails("echo x > " + host + "/opt/lib/data")
		term.fails("chmod 777 " + host + "/opt/lib/data")
		assert.Equal(t, before, snapshot(t, host))
		if hasNamespaces { // so that not even root changes a device's mode
			term.succeeds(`grep -E ' /dev/null ro,' /proc/self/mountinfo && grep 'CapEff:.0*$' /proc/self/status && test "$(stat -L -c %i /dev/stdin)" = "$(stat -c %i /dev/null)"`)
		}
	})
}

// countingServer returns a server on the host's loopback, and how many connections it has had.
func countingServer(t *testing.T, handler http.Handler) (*httptest.Server, *atomic.Int32) {
	connections := new(atomic.Int32)
	server := httptest.NewUnstartedServer(handler)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	t.Cleanup(server.Close)
	return server, connections
}

func TestWorkspaceReachesNoSocketOfTheHost(t *testing.T) {
	needOnPath(t, "curl")
	bothWays(t, func(t *testing.T, _ bool) {
		server, connections := countingServer(t, http.NotFoundHandler())
		server.Start()
		named, namedConnections := countingServer(t, http.NotFoundHandler())
		path := filepath.Join(must.Get(os.MkdirTemp("", "")), "socket") // t.TempDir is too long for one
		defer os.RemoveAll(filepath.Dir(path))
		require.NoError(t, named.Listener.Close())
		named.Listener = must.Get(net.Listen("unix", path))
		named.Start()

		term := newTerminal(t)
		term.fails("curl -sS " + server.URL)
		term.fails("curl -sS --unix-socket " + path + " http://localhost")
		const abiForSockets = 9
		if abi, _, _ := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); abi >= abiForSockets {
			newTerminal(t, sandbox.WithReadable(filepath.Dir(path))).fails("curl -sS --unix-socket " + path + " http://localhost")
		}
		assert.Zero(t, connections.Load()+namedConnections.Load())
	})
}

func TestWorkspaceFindsToolchainsUnderAHome(t *testing.T) {
	const printsOwn = "#!/bin/sh\ncat \"$(dirname \"$(realpath \"$0\")\")\"/"
	bothWays(t, func(t *testing.T, _ bool) {
		home := install(t, map[string]string{
			".nvm/versions/node/v1/bin/fromnvm":               "-> ../lib/node_modules/a/cli.js",
			".nvm/versions/node/v1/lib/node_modules/a/cli.js": printsOwn + "../b/name",
			".nvm/versions/node/v1/lib/node_modules/b/name":   "nvm ",
			".nvm/current":                          "-> versions/node/v1",
			".rbenv/shims/fromshim":                 printsOwn + "../versions/1/name",
			".rbenv/versions/1/name":                "shim ",
			".cargo/bin/rustup":                     "#!/bin/sh\nmkdir -p $RUSTUP_HOME/update-hashes && cat $RUSTUP_HOME/toolchains/name",
			".rustup/update-hashes/":                "",
			".rustup/toolchains/name":               "rustup ",
			".local/bin/frompipx":                   "-> $T/.local/share/pipx/venvs/a/bin/a",
			".local/share/pipx/venvs/a/bin/a":       printsOwn + "../lib/name",
			".local/share/pipx/venvs/a/lib/name":    "pipx ",
			"conda/bin/fromconda":                   printsOwn + "../ssl/name",
			"conda/conda-meta/":                     "",
			"conda/ssl/name":                        "conda ",
			"project/node_modules/.bin/fromproject": "#!/bin/sh\nprintf project",
			".local/bin/notes":                      "-> ../../notes",
			"notes":                                 "secret",
			".npmrc":                                "secret",
			".nvm/versions/node/v1/etc/npmrc":       "secret",
			".cargo/credentials.toml":               "secret",
			".local/share/keyrings/login":           "secret",
			"conda/.condarc":                        "secret",
		})
		t.Setenv("HOME", home)
		t.Setenv("RUSTUP_HOME", "")
		for _, dir := range []string{".nvm/current/bin", ".rbenv/shims", ".cargo/bin", ".local/bin", "conda/bin", "project/node_modules/.bin"} {
			putOnPath(t, filepath.Join(home, dir))
		}
		term := terminalIn(t, workspaceForPrograms(t, home+"/project"))
		assert.Equal(t, "nvm shim rustup pipx conda project", term.succeeds(`fromnvm; fromshim; rustup; frompipx; fromconda; fromproject`))
		for _, name := range []string{"notes", ".local/bin/notes", ".npmrc", ".nvm/current/etc/npmrc", ".cargo/credentials.toml", ".local/share/keyrings/login", "conda/.condarc"} {
			term.fails("cat " + filepath.Join(home, name))
		}
	})
}

func TestWorkspaceHasGosModulesAndAProjectsVirtualEnvironment(t *testing.T) {
	needOnPath(t, "go", "python3")
	cache := testenv.Tree(t, map[string]string{
		"cache/download/example.com/m/@v/v1.0.0.mod":  "module example.com/m\n",
		"cache/download/example.com/m/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"cache/vcs/clone/config":                      "secret",
	})
	t.Setenv("GOMODCACHE", cache)
	project := t.TempDir()
	require.NoError(t, exec.Command("python3", "-m", "venv", "--without-pip", project+"/.venv").Run())
	tool := "#!" + project + "/.venv/bin/python\nimport os, sys; print(os.path.realpath(sys.prefix))"
	require.NoError(t, os.WriteFile(project+"/.venv/bin/tool", []byte(tool), 0o755))

	bothWays(t, func(t *testing.T, hasNamespaces bool) {
		term := terminalIn(t, workspaceForPrograms(t, project))
		term.succeeds(`go list -m example.com/m@v1.0.0`)
		term.fails("cat " + cache + "/cache/vcs/clone/config")
		inCopy := term.ws.Dir().Root() + "/.venv\n"
		assert.Equal(t, inCopy, term.succeeds(`.venv/bin/python .venv/bin/tool`))
		if hasNamespaces {
			assert.Equal(t, inCopy, term.succeeds(`source .venv/bin/activate; tool`))
		}
	})
}

func TestWorkspaceOverItsDiskLimitCanBeCleanedUp(t *testing.T) {
	bothWays(t, func(t *testing.T, _ bool) {
		term := newTerminal(t, sandbox.WithMaxScratchBytes(4<<20))
		term.succeeds(`head -c 3M /dev/zero > a`)
		_, err := term.try(t.Context(), `head -c 3M /dev/zero > ~/b; sleep 60`)
		assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeTooLarge).Reason, "remove files")
		term.fails(`head -c 1M /dev/zero > c`)
		term.succeeds(`sleep 0.1; du -sh . ~; rm ~/b c`)
		term.succeeds(`head -c 500K /dev/zero > c`)
	})
}

func TestWorkspaceLimitsACall(t *testing.T) {
	bothWays(t, func(t *testing.T, _ bool) {
		term := newTerminal(t, sandbox.WithMaxProcesses(20), sandbox.WithMaxMemoryBytes(64<<20))
		for line, says := range map[string]string{
			`for i in {1..30}; do sleep 60 & done; wait`:   "processes",
			`(head -c 100M /dev/zero; sleep 60) | tail -1`: "memory",
		} {
			_, err := term.try(t.Context(), line)
			assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeTooLarge).Reason, says)
		}
		term.succeeds(`for i in {1..10}; do sleep 0.1 & done; wait`)

		term.code = sink.NewCode(sink.WithTimeout(50 * time.Millisecond))
		_, err := term.try(t.Context(), `sleep 60`)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestWorkspaceRunsCallsAtOnceUntilItIsClosed(t *testing.T) {
	bothWays(t, func(t *testing.T, _ bool) {
		term := newTerminal(t)
		const calls = 8
		var running sync.WaitGroup
		for i := range calls {
			running.Go(func() {
				_, err := term.try(t.Context(), fmt.Sprintf(`touch %d; sleep 600`, i))
				assert.Equal(t, sinksafe.CodeUnavailable, sinksafe.Code(err))
			})
		}
		term.succeeds(fmt.Sprintf(`until [ $(ls | wc -l) = %d ]; do sleep 0.02; done`, calls))
		require.NoError(t, term.ws.Close())
		running.Wait()
		_, err := term.try(t.Context(), `true`)
		testenv.Refused(t, err, sinksafe.CodeUnavailable)
	})
}

func TestWorkspaceRefusesWhatItCannotDo(t *testing.T) {
	project := testenv.Tree(t, map[string]string{"calc.py": "answer = 42"})
	ws := workspaceForPrograms(t, project)
	assert.Error(t, errOf(sandbox.NewInterpreter("bash", sandbox.WithWorkspace(nil))))
	assert.Error(t, errOf(sandbox.NewJail(sandbox.WithWorkspace(ws))))
	assert.ErrorContains(t, errOf(sandbox.NewInterpreter("bash", sandbox.WithWorkspace(ws), sandbox.WithReadable(project))), "original")

	python := interpreter(t, "python3", sandbox.WithWorkspace(ws))
	out, err := runScript(t, python, "import calc; print(calc.answer)")
	require.NoError(t, err)
	assert.Equal(t, "42\n", string(out.Stdout))
	_, err = runScript(t, python, "", sink.File{Name: "a"})
	testenv.Refused(t, err, sinksafe.CodeUnsupported)
}

func TestWorkspaceWhereTheKernelRefusesToMount(t *testing.T) {
	if !isHost() {
		assertPasses(t, asHost(t))
		return
	}
	runtime.LockOSThread() // the next setting is the thread's
	require.NoError(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	denySystemCall(t, unix.SYS_MOUNT)
	term := newTerminal(t)
	term.succeeds(`touch a; chmod +x a`)
	assert.Contains(t, term.bash.Describe(), "not even localhost")
	_, err := sandbox.NewWorkspace(t.Context(), term.ws.Dir(), sandbox.WithNetwork(allowlist.MustHosts("http://127.0.0.1:1")))
	assert.ErrorContains(t, err, "needs namespaces")
}

func TestFiftyWorkspacesEndWithTheirHost(t *testing.T) {
	const workspaces = 50
	bothWays(t, func(t *testing.T, _ bool) {
		if isHost() {
			project := t.TempDir()
			var running sync.WaitGroup
			for range workspaces {
				line := strings.ReplaceAll("(setsid sleep 600.$0 || sleep 600.$0) & "+twoSleepers, "$0", hostPID())
				running.Go(func() { terminalIn(t, workspaceForPrograms(t, project)).succeeds(line) })
			}
			running.Wait()
			return
		}
		project, temp := t.TempDir(), t.TempDir()
		t.Setenv("TMPDIR", temp)
		host := asHost(t)
		require.NoError(t, host.Start())
		assert.Eventually(t, func() bool { return len(sleepers(host)) == 3*workspaces }, 2*time.Minute, 100*time.Millisecond)
		require.NoError(t, host.Process.Kill())
		require.Error(t, host.Wait())
		assertNoSleeperIsLeft(t, host)

		left := func() []string { return must.Get(filepath.Glob(temp + "/*sinksafe*")) }
		require.Len(t, left(), workspaces)
		require.NoError(t, must.Get(sandbox.NewWorkspace(t.Context(), allowlist.MustDir(project))).Close())
		assert.Empty(t, left())
	})
}
