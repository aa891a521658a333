package sink_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

// hostVariable is set in a copy of the test binary that plays the application.
const hostVariable = "SINKSAFE_TEST_HOST"

func isHost() bool { return os.Getenv(hostVariable) != "" }

// asHost returns a command that runs the current test again, in a process of its own.
func asHost(t *testing.T) *exec.Cmd {
	pattern := "^" + strings.ReplaceAll(t.Name(), "/", "$/^") + "$"
	host := exec.CommandContext(t.Context(), must.Get(os.Executable()), "-test.run", pattern)
	host.Env = append(os.Environ(), hostVariable+"=1")
	return host
}

// sleepers returns the live processes of `sleep 600.PID`, with the host's pid.
func sleepers(host *exec.Cmd) (pids []int) {
	seconds := "600." + strconv.Itoa(host.Process.Pid)
	for _, path := range must.Get(filepath.Glob("/proc/[0-9]*/cmdline")) {
		line, _ := os.ReadFile(path)
		if string(line) == "sleep\x00"+seconds+"\x00" {
			pids = append(pids, must.Get(strconv.Atoi(filepath.Base(filepath.Dir(path)))))
		}
	}
	return pids
}

// twoSleepers leaves an orphan and a child, which ignore the signals that can be ignored.
const twoSleepers = `trap "" HUP TERM IO PIPE; (sleep 600.$0 &); sleep 600.$0; :`

func hostPID() string { return strconv.Itoa(os.Getpid()) }

func sleepInScript(t *testing.T) {
	source := strings.ReplaceAll(twoSleepers, "$0", hostPID())
	_, _ = runScript(t, interpreter(t, "bash"), source, sink.File{Name: "private.csv", Data: []byte("a")})
}

func sleepInCommand(t *testing.T, opts ...sink.ShellOption) {
	command := param.MustCommand(`sh -c '`+twoSleepers+`' {}`, allowlist.MustSet(hostPID()))
	_, _ = runCommand(t, sink.NewShell(opts...), command, hostPID())
}

func sleepInPipeline(t *testing.T, opts ...sink.ShellOption) {
	commands := allowlist.MustCommands(allowlist.MustDir(os.TempDir()), []allowlist.Program{{Name: "sleep", Rest: allowlist.TextArg()}})
	runLine(t, sink.NewShell(opts...), commands, "sleep 600."+hostPID()+" | sleep 600."+hostPID())
}

// killHost starts the host, and signals it once both sleepers run. It wants them to end.
func killHost(t *testing.T, host *exec.Cmd, signal syscall.Signal) {
	t.Helper()
	require.NoError(t, host.Start())
	defer assertNoSleeperIsLeft(t, host)
	require.Eventually(t, func() bool { return len(sleepers(host)) == 2 }, time.Minute, 10*time.Millisecond)
	require.NoError(t, host.Process.Signal(signal))
	require.Error(t, host.Wait())
}

func assertNoSleeperIsLeft(t *testing.T, host *exec.Cmd) {
	t.Helper()
	assert.Eventually(t, func() bool { return len(sleepers(host)) == 0 }, 10*time.Second, 10*time.Millisecond, "they outlived the host")
	for _, pid := range sleepers(host) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

func TestJailAndShellEndWithTheHost(t *testing.T) {
	interpreter(t, "true")
	jailed := sink.WithJail(sandbox.MustJail())
	for _, row := range []struct {
		name   string
		signal syscall.Signal
		sleep  func(*testing.T)
	}{
		{"script, SIGKILL", syscall.SIGKILL, sleepInScript},
		{"script, SIGTERM", syscall.SIGTERM, sleepInScript},
		{"script, SIGQUIT", syscall.SIGQUIT, sleepInScript},
		{"jailed command", syscall.SIGKILL, func(t *testing.T) { sleepInCommand(t, jailed) }},
		{"jailed pipeline", syscall.SIGKILL, func(t *testing.T) { sleepInPipeline(t, jailed) }},
		{"plain command", syscall.SIGKILL, func(t *testing.T) { sleepInCommand(t) }},
		{"plain pipeline", syscall.SIGTERM, func(t *testing.T) { sleepInPipeline(t) }},
	} {
		t.Run(row.name, func(t *testing.T) {
			if isHost() {
				row.sleep(t)
				return
			}
			t.Setenv("TMPDIR", t.TempDir())
			killHost(t, asHost(t), row.signal)
		})
	}
}

// The host may die before it has done anything about a program that has just started.
func TestAProgramThatKillsItsHostAtOnceEnds(t *testing.T) {
	if isHost() {
		_, _ = runCommand(t, sink.NewShell(), param.MustCommand(`sh -c 'kill -9 $PPID; exec sleep 600.$PPID'`))
		return
	}
	t.Setenv("TMPDIR", t.TempDir())
	for range 10 {
		host := asHost(t)
		require.Error(t, host.Run())
		assertNoSleeperIsLeft(t, host)
	}
}

func TestJailRemovesAKilledHostsScratch(t *testing.T) {
	if isHost() {
		sleepInScript(t)
		return
	}
	interpreter(t, "true")
	others := map[string]string{"sinksafe-notes/": "", "sinksafe-notes/a": "a", "sinksafe-1234/": ""}
	temp := testenv.Tree(t, others)
	t.Setenv("TMPDIR", temp)
	killHost(t, asHost(t), syscall.SIGKILL)
	require.Len(t, must.Get(filepath.Glob(temp+"/*/private.csv")), 1)

	interpreter(t, "bash")
	assert.Equal(t, others, snapshot(t, temp))
}

func TestShellRemovesAKilledHostsWorkingDirectory(t *testing.T) {
	if isHost() {
		sleepInCommand(t)
		return
	}
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	killHost(t, asHost(t), syscall.SIGKILL)
	require.Len(t, snapshot(t, temp), 1)

	require.NoError(t, errOf(runCommand(t, sink.NewShell(), param.MustCommand("true"))))
	assert.Empty(t, snapshot(t, temp))
}

func TestJailKeepsALiveHostsScratch(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	code, bash := sink.NewCode(), interpreter(t, "bash")
	inputs := func() []string { return must.Get(filepath.Glob(temp + "/*/private.csv")) }
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		ended <- errOf(code.Run(ctx, capability.New(code.AllowRun(bash)), must.Get(bash.Check("sleep 600")), sink.File{Name: "private.csv"}))
	}()
	require.Eventually(t, func() bool { return len(inputs()) == 1 }, time.Minute, 10*time.Millisecond)

	interpreter(t, "bash")
	assert.Len(t, inputs(), 1)
	cancel()
	assert.ErrorIs(t, <-ended, context.Canceled)
}
