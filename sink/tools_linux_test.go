package sink_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

func TestJailRunsOrdinaryTools(t *testing.T) {
	bash := interpreter(t, "bash")
	for _, row := range []struct{ name, needs, script, want string }{
		{"make", "make", `printf 'all: a b\n\t@cat a b\na b:\n\t@echo $@ > $@\n' > Makefile; make -j2`, "a\nb\n"},
		{"make with a shell function", "make", `printf 'all:\n\t@echo $(shell echo a)\n' > Makefile; make`, "a\n"},
		{"make after touch", "make", `printf 'b: a\n\t@echo made; touch b\n' > Makefile; touch -d 2001-01-01 b; touch -d 2002-01-01 a; make; make -s`, "made\n"},
		{"ninja", "ninja", `printf 'rule r\n command = echo a > $out\nbuild a: r\n' > build.ninja; ninja > log; cat a`, "a\n"},
		{"flock", "flock", `flock -n . echo a`, "a\n"},
		{"gcc", "gcc", `echo 'int puts(const char *); int main() { puts("a"); }' > a.c; gcc a.c -o a; ./a`, "a\n"},
		{"git", "git", `git init -q -b main; echo a > a; git add a; git -c user.name=a -c user.email=a@example.com commit -qm first; git log --format=%s`, "first\n"},
		{"tar", "tar", `mkdir in out; echo a > in/a; ln -s a in/l; chmod 750 in/a; touch -d @1000 in/a; tar -C in -czf a.tgz .; tar -C out -xpf a.tgz; stat -Lc '%a %Y' out/l`, "750 1000\n"},
		{"gzip", "gzip", `echo a > a; gzip a; gunzip a.gz; cat a`, "a\n"},
		{"cp and install", "install", `echo 'echo a' > a; cp -p a b; install b c; ./c`, "a\n"},
		{"xargs", "xargs", `echo a | xargs -P2 -n1 echo`, "a\n"},
		{"awk", "awk", `awk 'BEGIN { system("echo a"); "echo b" | getline b; print b }'`, "a\nb\n"},
		{"perl", "perl", `perl -e '$> = $<; $! and die $!; print qx(echo a); system "echo", "b"'`, "a\nb\n"},
		{"nice", "nice", `nice -n 19 nice`, "19\n"},
		{"posix_spawn", "python3", `python3 -c 'import os; os.waitpid(os.posix_spawnp("echo", ["echo", "a"], os.environ, resetids=True), 0)'`, "a\n"},
		{"subprocess with its own ids", "python3", `python3 -c 'import os, subprocess; subprocess.run(["echo", "a"], user=os.getuid(), group=os.getgid())'`, "a\n"},
		{"shutil", "python3", `mkdir d; echo a > d/a; python3 -c 'import shutil; shutil.copytree("d", "e"); shutil.copy("e/a", "b")'; cat b`, "a\n"},
		{"uutils", "coreutils", `echo a > a; coreutils cp -a a b; coreutils cat b | coreutils sort | coreutils wc -l; coreutils ls b`, "1\nb\n"},
	} {
		t.Run(row.name, func(t *testing.T) {
			_, err := exec.LookPath("/usr/bin/" + row.needs)
			if err != nil {
				testenv.Missing(t, "%v", err)
			}
			out, err := runScript(t, bash, "set -e; "+row.script)
			require.NoError(t, err)
			assert.Empty(t, string(out.Stderr))
			assert.Equal(t, row.want, string(out.Stdout))
		})
	}
}

// Rust's rustix asks for the auxiliary vector this way, and otherwise needs /proc.
func TestJailAnswersPRGetAuxv(t *testing.T) {
	const source = `import ctypes; print(ctypes.CDLL(None).prctl(0x41555856, ctypes.create_string_buffer(512), 512, 0, 0))`
	python := interpreter(t, "python3")
	outside, err := exec.Command(python.String(), "-c", source).Output()
	require.NoError(t, err)
	assert.Equal(t, string(outside), printed(t, python, source))
}

func TestJailKeepsItsIdentity(t *testing.T) {
	assertAllFail(t, interpreter(t, "python3"), "other = 60003", `
		os.setuid(other)
		os.setgid(other)
		os.setreuid(-1, 0)
		os.setregid(other, -1)
		os.setresuid(-1, 0, -1)
		os.setresgid(-1, other, -1)
		os.setgroups([0])
		os.nice(1); os.setpriority(os.PRIO_PROCESS, 0, os.nice(0) - 1)
		os.setpriority(os.PRIO_USER, 0, 19)
		c(libc.prctl(4, 0, 0, 0, 0)) # PR_SET_DUMPABLE
		c(libc.prctl(0x59616d61, os.getppid(), 0, 0, 0)) # PR_SET_PTRACER`)
}

func TestJailChangesModesAndTimesOnlyInItsScratch(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"file": "a", "directory/": ""})
	t.Setenv("TMPDIR", top)
	held, err := os.Open(top + "/file")
	require.NoError(t, err)
	defer held.Close()
	before := statusChanges(t, top+"/file", top+"/directory")

	python := interpreter(t, "python3")
	assertAllFail(t, python, fmt.Sprintf(`top, held = %q, %d; os.symlink(top + "/file", "link"); os.symlink(top, "up"); fd = os.open(top, os.O_PATH)`, top, held.Fd()), `
		os.chmod("link", 0o777)
		os.chmod("up/directory", 0o777)
		os.chmod("..", 0o777)
		os.chmod("../file", 0o777)
		os.chmod("file", 0o777, dir_fd=fd)
		os.chmod(f"/proc/self/fd/{fd}/file", 0o777)
		os.chmod(f"/proc/self/fd/{held}", 0o777)
		os.chmod(f"/proc/{os.getppid()}/fd/{held}", 0o777)
		os.chmod("/dev/null", 0o666)
		os.chmod("absent", 0o777)
		os.chmod("", 0o777)
		os.chmod("a" * 5000, 0o777)
		c(libc.chmod(1, 0o777))
		os.fchmod(os.open("link", os.O_PATH | os.O_NOFOLLOW), 0o777); raise OSError # some kernels change the symlink's own mode
		os.fchmod(200, 0o777)
		os.utime("link")
		os.utime("../file", (1, 1))
		os.utime("directory", dir_fd=fd)
		os.chown("link", os.getuid(), os.getgid())
		os.lchown("link", 60003, -1)
		os.chown(".", -1, 60003)`)
	assert.Equal(t, before, statusChanges(t, top+"/file", top+"/directory"))

	assert.Equal(t, "0o640 2.0 3.0 0o700\n", printed(t, python, `
import os
open("a", "w"); os.symlink("a", "link"); os.mkdir("d")
os.chmod("../link", 0o4640, dir_fd=os.open("d", os.O_RDONLY))
os.utime(os.path.abspath("link"), (1, 2)); os.utime("link", (1, 3), follow_symlinks=False)
os.chmod(".", 0o777); os.chown("a", os.getuid(), -1); os.lchown("link", -1, os.getgid())
print(oct(os.stat("a").st_mode & 0o7777), os.stat("a").st_mtime, os.lstat("link").st_mtime, oct(os.stat(".").st_mode & 0o7777))`))
}

func statusChanges(t *testing.T, paths ...string) (times []unix.Timespec) {
	for _, path := range paths {
		var status unix.Stat_t
		require.NoError(t, unix.Stat(path, &status))
		times = append(times, status.Ctim)
	}
	return times
}

func printedByJailedCommand(t *testing.T, command param.Command, opts ...sink.ShellOption) string {
	t.Helper()
	interpreter(t, "true")
	shell := sink.NewShell(append(opts, sink.WithJail(sandbox.MustJail()))...)
	out, err := shell.Run(t.Context(), capability.New(shell.AllowRun(command)), must.Get(command.Bind()))
	require.NoError(t, err)
	assert.Empty(t, string(out.Stderr))
	return string(out.Stdout)
}

func TestJailRunsGitInTheWorkingDirectory(t *testing.T) {
	repository := t.TempDir()
	shellIn(t, repository, "git init -q; git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first")
	assert.Equal(t, "first\n", printedByJailedCommand(t, param.MustCommand("git log --format=%s HEAD --"), sink.WithWorkDir(repository)))
}

func TestJailLetsWithEnvReplaceAVariable(t *testing.T) {
	assert.Equal(t, "ann\nC\n1\n", printedByJailedCommand(t, param.MustCommand("printenv USER LANG OMP_NUM_THREADS"), sink.WithEnv("USER=ann", "LANG=C")))
}
