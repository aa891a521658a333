package sink_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

func runScript(t *testing.T, i sandbox.Interpreter, source string, inputs ...sink.File) (sink.Output, error) {
	code := sink.NewCode()
	return code.Run(t.Context(), capability.New(code.AllowRun(i)), must.Get(i.Check(source)), inputs...)
}

func printed(t *testing.T, i sandbox.Interpreter, source string) string {
	t.Helper()
	out, err := runScript(t, i, source)
	require.NoError(t, err)
	require.Zero(t, out.ExitCode, "%s", out.Stderr)
	return string(out.Stdout)
}

// assertAllFail runs Python statements, of which each must be stopped by the system.
func assertAllFail(t *testing.T, python sandbox.Interpreter, setUp, statements string) {
	t.Helper()
	assert.Empty(t, printed(t, python, fmt.Sprintf(`
import ctypes, fcntl, mmap, os, resource, socket
libc = ctypes.CDLL(None, use_errno=True)
def c(result):
    if result == -1: raise OSError(ctypes.get_errno())
%s
for statement in %q.strip().splitlines():
    try: exec(statement.strip()); print(statement)
    except (OSError, MemoryError): pass
`, setUp, statements)))
}

func TestJailRunsOrdinaryScripts(t *testing.T) {
	out, err := runScript(t, interpreter(t, "python3"), `
import asyncio, csv, json, mimetypes, os, sqlite3, statistics, subprocess, tempfile, threading
rows = list(csv.DictReader(open("data/sales.csv")))
os.makedirs("out"); os.mkdir(b"\xff")
json.dump({"mean": statistics.mean(int(r["cents"]) for r in rows)}, open("out/result.json", "w"))
open("log.txt", "a").write("茶")
with tempfile.TemporaryDirectory() as d: sqlite3.connect(d + "/db").execute("CREATE TABLE t(n)")
asyncio.run(asyncio.to_thread(mimetypes.init))
child = subprocess.Popen(["sleep", "600"]); child.kill(); child.wait()
print(subprocess.check_output("echo done", shell=True, text=True), end="")
os.symlink("/usr/bin/env", "link"); os.symlink("/usr/share", "folder"); os.mkfifo("fifo")
raise SystemExit(3)`, sink.File{Name: "data/sales.csv", Data: []byte("cents\n1\n4\n")}, sink.File{Name: "log.txt", Data: []byte("a")})
	require.NoError(t, err)
	assert.Equal(t, sink.Output{Stdout: []byte("done\n"), ExitCode: 3, Files: []sink.File{
		{Name: "log.txt", Data: []byte("a茶")}, {Name: "out/result.json", Data: []byte(`{"mean": 2.5}`)},
	}}, out, "%s", out.Stderr)

	assert.Equal(t, "a\nb\nc\n124\n", printed(t, interpreter(t, "bash"), `set -e
		touch a; cp a b; mv b d; rm d; cat <(echo a) > /dev/stdout; sort <<< b | uniq 2>/dev/null; echo x > e; sed -i s/x/c/ e; cat e; ls -l > /dev/null
		timeout 0.1 sleep 20 || echo $?`))
	assert.Equal(t, "hi\n", printed(t, interpreter(t, "node", sandbox.WithScriptName("main.mjs"), sandbox.WithArgs("--no-warnings")), `
		import fs from "fs/promises"; import { execSync } from "child_process";
		await fs.writeFile("a", "hi"); console.log(String(execSync("cat a")))`))
}

func TestJailInputs(t *testing.T) {
	bash := interpreter(t, "bash", sandbox.WithMaxScratchBytes(100))
	for _, name := range []string{"", ".", "../a", "/a", "a/../../b", ".script"} {
		t.Run("named "+strconv.Quote(name), func(t *testing.T) {
			testenv.Refused(t, errOf(runScript(t, bash, "", sink.File{Name: name})), sinksafe.CodeInvalidPath)
		})
	}
	testenv.Refused(t, errOf(runScript(t, bash, "", sink.File{Name: "a", Data: make([]byte, 101)})), sinksafe.CodeTooLarge)
	testenv.Refused(t, errOf(bash.Check(strings.Repeat("#", 1<<20+1))), sinksafe.CodeTooLarge)
}

func TestJailRefusesBadSettings(t *testing.T) {
	interpreter(t, "true")
	for _, row := range []struct {
		name string
		err  error
		says string
	}{
		{"an absent program", errOf(sandbox.NewInterpreter("absent")), "not found"},
		{"a program that fails", errOf(sandbox.NewInterpreter("false")), "does not work in a jail"},
		{"no processor time", errOf(sandbox.NewInterpreter("bash", sandbox.WithMaxCPU(0))), "sandbox: "},
		{"a script outside", errOf(sandbox.NewInterpreter("bash", sandbox.WithScriptName("../a"))), "plain file"},
		{"a script like an option", errOf(sandbox.NewInterpreter("bash", sandbox.WithScriptName("-c"))), "option"},
		{"an absent path to read", errOf(sandbox.NewJail(sandbox.WithReadable("/absent"))), "no such file"},
		{"arguments for a Jail", errOf(sandbox.NewJail(sandbox.WithArgs("a"))), "WithArgs"},
		{"a script for a Jail", errOf(sandbox.NewJail(sandbox.WithScriptName("a"))), "WithScriptName"},
	} {
		t.Run(row.name, func(t *testing.T) {
			assert.ErrorContains(t, row.err, row.says)
		})
	}
}

func TestJailKeepsFilesOut(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"private": "private", "shared/data": "data"})
	data := filepath.Join(top, "shared/data")
	require.NoError(t, os.Chmod(data, 0o666))
	before := must.Get(os.Stat(data))
	python := interpreter(t, "python3", sandbox.WithReadable(filepath.Dir(data)))
	assertAllFail(t, python, fmt.Sprintf("top, data = %q, %q; fd = os.open(data, os.O_RDONLY); assert os.read(fd, 9) == b'data'", top, data), `
		open(top + "/private")
		os.symlink(top + "/private", "link"); open("link")
		os.listdir(top)
		os.listdir("..")
		open("/etc/passwd")
		open("/proc/self/status")
		open(data, "a")
		open(data + "2", "w")
		os.open(data, os.O_RDONLY | os.O_TRUNC)
		os.truncate(data, 0)
		os.remove(data)
		os.rename(data, "mine")
		os.link(data, "mine")
		os.mkdir(top + "/new")
		os.chmod(data, 0o600)
		os.fchmod(fd, 0o600)
		os.chown(data, -1, os.getgid())
		os.utime(data)
		os.utime(fd, (1, 1))
		os.setxattr(data, "user.a", b"a")
		fcntl.ioctl(fd, 0x40086602, bytes(8))`)
	printed(t, python, fmt.Sprintf("import os; os.utime(os.open(%q, os.O_RDONLY))", data))
	after := must.Get(os.Stat(data))
	assert.Equal(t, before.Sys().(*syscall.Stat_t).Ctim, after.Sys().(*syscall.Stat_t).Ctim)
	assert.Equal(t, map[string]string{"private": "private", "shared/": "", "shared/data": "data"}, snapshot(t, top))
}

func TestJailHasNoNetwork(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	tcp, udp, local := must.Get(net.Listen("tcp", "127.0.0.1:0")), must.Get(net.ListenPacket("udp", "127.0.0.1:0")), must.Get(net.ListenPacket("unixgram", path))
	defer tcp.Close()
	defer udp.Close()
	defer local.Close()
	assertAllFail(t, interpreter(t, "python3"), fmt.Sprintf("tcp, udp, path = %d, %d, %q", tcp.Addr().(*net.TCPAddr).Port, udp.LocalAddr().(*net.UDPAddr).Port, path), `
		socket.create_connection(("127.0.0.1", tcp))
		socket.socket(type=socket.SOCK_DGRAM).sendto(b"a", ("127.0.0.1", udp))
		socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b"a", path)
		socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"a", path)
		socket.socket(socket.AF_INET6)
		socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)
		c(libc.syscall(425, 1, bytes(120))) # io_uring_setup`)
}

func TestJailHasNoReachIntoProcesses(t *testing.T) {
	t.Setenv("API_KEY", "private")
	inherited := must.Get(syscall.Dup(0)) // open across exec, as a C library might leave it
	defer syscall.Close(inherited)
	other := exec.Command("sleep", "600")
	require.NoError(t, other.Start())
	defer func() { _, _ = other.Process.Kill(), other.Wait() }()

	python := interpreter(t, "python3")
	assert.Equal(t, "GIT_ATTR_NOSYSTEM GIT_CONFIG_NOSYSTEM GIT_CONFIG_PARAMETERS HOME LANG OMP_NUM_THREADS PATH TMPDIR USER\n", printed(t, python, "import os; assert os.getuid(); print(*sorted(os.environ))"))
	assertAllFail(t, python, fmt.Sprintf("other, inherited = %d, %d", other.Process.Pid, inherited), `
		os.fstat(inherited)
		os.kill(other, 0)
		os.kill(os.getppid(), 0)
		open(f"/proc/{os.getppid()}/environ")
		os.readlink(f"/proc/{other}/cwd")
		c(libc.ptrace(0x4206, other, 0, 0)) # PTRACE_SEIZE
		c(libc.process_vm_readv(other, None, 0, None, 0, 0))
		os.pidfd_open(other)
		resource.prlimit(other, resource.RLIMIT_NOFILE)
		os.setpriority(os.PRIO_PROCESS, other, 1)
		os.sched_setaffinity(other, {0})
		fcntl.fcntl(1, fcntl.F_SETOWN, other)
		c(libc.semctl(0, 0, 3, bytes(64))) # IPC_INFO
		c(libc.unshare(0x10000000)) # CLONE_NEWUSER
		os.setuid(0)`)
}

func TestJailLimits(t *testing.T) {
	python := interpreter(t, "python3", sandbox.WithMaxCPU(time.Second), sandbox.WithMaxMemoryBytes(100<<20), sandbox.WithMaxScratchBytes(1<<20), sandbox.WithMaxProcesses(8))
	assertAllFail(t, python, "bytearray(50 << 20); open('a', 'wb').write(bytes(500_000))", `
		bytearray(200 << 20)
		mmap.mmap(-1, 200 << 20)
		os.memfd_create("a")
		os.truncate("a", 2 << 20)
		c(libc.setrlimit(resource.RLIMIT_DATA, b"\xff" * 16))`)

	// Each of these ends by itself if the limit does not end it.
	const children = "import os, time\nfor _ in range(%d):\n  if os.fork() == 0: a = b'a' * %d; time.sleep(20); os._exit(0)\ntime.sleep(20)"
	const deletedFiles = "import tempfile, time\nfiles = [tempfile.TemporaryFile() for _ in range(8)]\nfor f in files: f.write(bytes(500_000))\ntime.sleep(20)"
	byDefault := interpreter(t, "python3")
	for _, row := range []struct {
		name         string
		python       sandbox.Interpreter
		source, says string
	}{
		{"a busy loop", python, "import time\nwhile time.process_time() < 10: pass", "processor time"},
		{"files that add up", python, "for i in range(8): open(str(i), 'wb').write(bytes(500_000))", "scratch space"},
		{"sparse files", python, "import time\nfor i in range(8): open(str(i), 'wb').truncate(500_000)\ntime.sleep(20)", "scratch space"},
		{"deleted files", python, deletedFiles, "scratch space"},
		{"many files", byDefault, "for i in range(10_001): open(str(i), 'w')", "files"},
		{"deep directories", byDefault, "import os\nfor _ in range(3000): os.mkdir('d'); os.chdir('d')", "levels"},
		{"a flood of output", python, "for _ in range(100): print('a' * (1 << 20))", "output"},
		{"children that add up", python, fmt.Sprintf(children, 4, 50<<20), "memory"},
	} {
		t.Run(row.name, func(t *testing.T) {
			out, err := runScript(t, row.python, row.source)
			assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeTooLarge).Error(), row.says)
			assert.Empty(t, out.Files)
		})
	}

	// A deleted file counts once, however many descriptors and processes hold it.
	printed(t, python, "import os, tempfile, time\nf = tempfile.TemporaryFile(); f.write(bytes(600_000)); os.dup(f.fileno()); os.fork(); time.sleep(0.3)")

	// A process whose first thread has ended still counts.
	_, err := runScript(t, python, `
import ctypes, os, threading, time
def hold(): time.sleep(0.2); a = b"a" * (50 << 20); time.sleep(20); os._exit(0)
for _ in range(3):
    if os.fork() == 0: threading.Thread(target=hold).start(); ctypes.CDLL(None).pthread_exit(0)
time.sleep(20)`)
	assert.ErrorContains(t, err, "memory")

	if out, err := runScript(t, python, fmt.Sprintf(children, 20, 0)); os.Geteuid() == 0 && err == nil {
		assert.Contains(t, string(out.Stderr), "BlockingIOError")
	} else {
		assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeTooLarge).Error(), "processes")
	}
	code := sink.NewCode(sink.WithTimeout(100 * time.Millisecond))
	assert.ErrorIs(t, errOf(code.Run(t.Context(), capability.New(code.AllowRun(python)), must.Get(python.Check("import time; time.sleep(20)")))), context.DeadlineExceeded)
}

func assertGone(t *testing.T, pids string) {
	t.Helper()
	require.NotEmpty(t, pids)
	for pid := range strings.FieldsSeq(pids) {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(must.Get(strconv.Atoi(pid))) + "/stat")
		assert.Regexp(t, `^$|\) Z `, string(stat), "only init can reap an orphan")
	}
}

func TestJailLetsNothingOutliveTheCall(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	python := interpreter(t, "python3")
	out, _ := runScript(t, python, `
import os, time
for escape in (os.setsid, lambda: os.setpgid(0, 0), os.fork):
    if os.fork() == 0:
        try: escape()
        except OSError: pass
        os.write(1, b"%d " % os.getpid()); os.close(1); os.close(2); time.sleep(20); os._exit(0)
time.sleep(0.3)
os.mkdir("closed", 0o300); open("closed/a", "w")`)
	assertGone(t, string(out.Stdout))

	// A thread that could have itself traced would become this process's to reap.
	out, err := runScript(t, python, `
import ctypes, os, signal, threading
def traced(): ctypes.CDLL(None).ptrace(0, 0, 0, 0); signal.pthread_kill(threading.get_ident(), signal.SIGCHLD)
print(os.getpid(), flush=True); t = threading.Thread(target=traced); t.start(); t.join()`)
	require.NoError(t, err)
	assertGone(t, string(out.Stdout))
	assert.Empty(t, snapshot(t, temp))
}

func TestJailLeavesNothingAfterManyRuns(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	bash := interpreter(t, "bash")
	descriptors := len(must.Get(os.ReadDir("/proc/self/fd")))
	var wg sync.WaitGroup
	pids := make([]string, 200)
	for i := range pids {
		wg.Go(func() {
			out, err := runScript(t, bash, "sleep 20 & echo $$ $!; cp in out", sink.File{Name: "in", Data: []byte{byte(i)}})
			assert.NoError(t, err)
			assert.Equal(t, []sink.File{{Name: "out", Data: []byte{byte(i)}}}, out.Files)
			pids[i] = string(out.Stdout)
		})
	}
	wg.Wait()
	assertGone(t, strings.Join(pids, ""))
	assert.Empty(t, snapshot(t, temp))
	assert.LessOrEqual(t, len(must.Get(os.ReadDir("/proc/self/fd"))), descriptors)

	identities := map[string]bool{}
	for _, thread := range must.Get(filepath.Glob("/proc/self/task/*/status")) {
		status, _ := os.ReadFile(thread)
		for line := range strings.Lines(string(status)) {
			if name, _, _ := strings.Cut(line, ":"); name == "Uid" || name == "NoNewPrivs" || name == "Seccomp_filters" {
				identities[line] = true
			}
		}
	}
	assert.Len(t, identities, 3, "every thread is alike")
}

func TestJailForAShell(t *testing.T) {
	interpreter(t, "true")
	top := testenv.Tree(t, map[string]string{"in/a": "a", "in/b": "b"})
	shell := sink.NewShell(sink.WithJail(sandbox.MustJail()))
	c := param.MustCommand(`sh -c 'cat "$0"; cat "$0/../b" "${0%a}b"; echo x > "$0"; echo y > own; cat own' {}`, allowlist.MustDir(filepath.Join(top, "in")))
	assert.Equal(t, "ay\n", string(must.Get(runCommand(t, shell, c, "a")).Stdout))
	assert.Equal(t, map[string]string{"a": "a", "b": "b"}, snapshot(t, filepath.Join(top, "in")))
	testenv.Refused(t, errOf(runCommand(t, sink.NewShell(sink.WithJail(sandbox.Jail{})), c, "a")), sinksafe.CodeNoProof)
}

func TestEveryJailTestAsAnOrdinaryUser(t *testing.T) {
	testenv.Long(t)
	if os.Geteuid() != 0 {
		return // they have just run as one
	}
	interpreter(t, "true")
	const user = 60001
	tests := exec.Command(copyOfTheTests(t, user), "-test.run", "^TestJail")
	tests.Dir = filepath.Dir(tests.Path)
	tests.Env = append(os.Environ(), "TMPDIR="+tests.Dir)
	tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
	assertPasses(t, tests)
}

// copyOfTheTests returns the path of the test binary, in a directory that user owns.
func copyOfTheTests(t *testing.T, user int) string {
	home := must.Get(os.MkdirTemp("", "user"))
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(home)) })
	require.NoError(t, os.Chown(home, user, user))
	path := filepath.Join(home, "test")
	require.NoError(t, os.WriteFile(path, must.Get(os.ReadFile(must.Get(os.Executable()))), 0o755))
	return path
}
