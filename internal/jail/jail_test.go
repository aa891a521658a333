//go:build linux && (amd64 || arm64)

package jail

import (
	"io"
	"os"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// The promises are tested through package sink. This covers what depends on the machine.

var smallSpec = Spec{CPU: time.Minute, Memory: 1 << 28, Scratch: 1 << 20, Processes: 8}

func needJail(t *testing.T) {
	t.Helper()
	cell, err := Open()
	if err != nil {
		testenv.Missing(t, "%v", err)
	}
	require.NoError(t, cell.Close())
}

// pretend sets what the system offers, for the rest of the test.
func pretend(t *testing.T, abi int, everyUID bool) {
	realABI, realUIDs := landlockABI, hasEveryUID
	t.Cleanup(func() { landlockABI, hasEveryUID = realABI, realUIDs })
	abi = min(abi, must.Get(realABI()))
	landlockABI = func() (int, error) { return abi, nil }
	hasEveryUID = func() bool { return everyUID }
}

// output runs a program that succeeds.
func output(t *testing.T, args ...string) string {
	t.Helper()
	cell := must.Get(Open())
	defer cell.Close()
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	p, err := cell.Start(smallSpec, Command{Path: args[0], Args: args, Dir: cell.Scratch, Stdio: [3]*os.File{w, w, w}})
	require.NoError(t, err)
	require.NoError(t, w.Close())
	assert.Zero(t, must.Get(p.Wait()))
	return string(must.Get(io.ReadAll(r)))
}

func TestOnAnOlderKernelWithFewUsers(t *testing.T) {
	needJail(t)
	pretend(t, abiTruncate, false)
	outside := testenv.Tree(t, map[string]string{"a": ""}) + "/a"
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(outside, nobody, nobody))
	}
	assert.Equal(t, "a\nno signal\nchmod\nno chmod outside\n", output(t, "/bin/sh", "-c", `exec 2>/dev/null
		echo a > a; /bin/cat a
		kill -URG $PPID || echo no signal
		/bin/chmod 777 a && echo chmod
		/bin/chmod 777 "$0" || echo no chmod outside`, outside))
}

func TestOnAnOlderKernelAUserOfItsOwnSignalsOnlyItself(t *testing.T) {
	needJail(t)
	if os.Geteuid() != 0 || !hasEveryUID() {
		testenv.Missing(t, "this test needs root, with every user")
	}
	pretend(t, abiTruncate, true)
	assert.Equal(t, "itself\nnot the host\n", output(t, "/bin/sh", "-c", `exec 2>/dev/null
		kill -URG $$ && echo itself
		kill -URG $PPID || echo not the host`))
}

// LXD and Sysbox supervise some calls of a container's processes.
func TestUnderAnotherSupervisor(t *testing.T) {
	needJail(t)
	inOwnProcess(t, func() {
		runtime.LockOSThread()
		require.NoError(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		program := unix.SockFprog{Len: 1, Filter: &allowed[0]}
		_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program)))
		require.Zero(t, errno)
		assert.Equal(t, "touch\nno times\n", output(t, "/bin/sh", "-c", `exec 2>/dev/null
			/bin/touch a && echo touch
			/bin/touch -d @1 a || echo no times`))
	})
}

func TestAFailedStartNamesItsStepAndLeavesNothing(t *testing.T) {
	needJail(t)
	cell := must.Get(Open())
	defer cell.Close()
	stdio := [3]*os.File{os.Stdin, os.Stdout, os.Stderr}
	descriptors := len(namesIn("/proc/self/fd"))
	for _, row := range []struct {
		name string
		cmd  Command
		says string
	}{
		{"no program", Command{Path: "/bin/absent", Dir: cell.Scratch, Stdio: stdio}, "exec: no such file or directory"},
		{"no directory", Command{Path: "/bin/true", Dir: "/absent", Stdio: stdio}, "chdir: no such file or directory"},
		{"a NUL", Command{Path: "/bin/true", Args: []string{"a\x00"}, Dir: cell.Scratch, Stdio: stdio}, "invalid argument"},
	} {
		t.Run(row.name, func(t *testing.T) {
			_, err := cell.Start(smallSpec, row.cmd)
			assert.EqualError(t, err, row.says)
		})
	}
	assert.Len(t, namesIn("/proc/self/fd"), descriptors)
	_, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
	assert.ErrorIs(t, err, unix.ECHILD)
}

// The host resumes on a stack that the new process has used, wherever that was stopped.
func TestAProcessCanBeKilledAtAnyStep(t *testing.T) {
	for microseconds := range int64(200) {
		p := newPlan(new(int32))
		p.resetSignals()
		p.add("setitimer", unix.SYS_SETITIMER, unix.ITIMER_REAL, pin(p, &unix.Itimerval{Value: unix.Timeval{Usec: 1 + microseconds}}))
		for range 1000 {
			p.add("getpid", unix.SYS_GETPID)
		}
		p.add("ppoll", unix.SYS_PPOLL) // for ever
		pid, err := p.run()
		require.NoError(t, err)
		_, status, err := wait(pid)
		require.NoError(t, err)
		assert.Equal(t, unix.SIGALRM, status.Signal())
	}
}

func TestAnInstallationIsNeverAWholeHome(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"home/bin/python": "-> ../../opt/bin/python3", "opt/bin/python3": ""})
	paths := Installation(top + "/home/bin/python")
	assert.Subset(t, paths, []string{top + "/home/lib", top + "/home/pyvenv.cfg", top + "/opt/lib"})
	assert.NotContains(t, paths, top+"/home")
}
