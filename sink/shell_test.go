//go:build unix

package sink_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func runCommand(t *testing.T, shell *sink.Shell, c param.Command, values ...string) (sink.Output, error) {
	t.Helper()
	argv, err := c.Bind(values...)
	require.NoError(t, err)
	return shell.Run(t.Context(), capability.New(shell.AllowRun(c)), argv)
}

func TestRunPassesAValueByteForByte(t *testing.T) {
	for _, value := range []string{"fix/menü+v2", "a; echo b", "$(echo a) `echo b` *", "two  words\n"} {
		out, err := runCommand(t, sink.NewShell(), param.MustCommand("printf [%s] {}", schema.MustPattern(`(?s).+`)), value)
		require.NoError(t, err)
		assert.Equal(t, sink.Output{Stdout: []byte("[" + value + "]")}, out)
	}
}

func TestRunHasAMinimalEnvironment(t *testing.T) {
	t.Setenv("API_KEY", "private")
	t.Setenv("PATH", "/usr/bin:/bin:.:bin")
	out, err := runCommand(t, sink.NewShell(sink.WithEnv("TZ=UTC")), param.MustCommand("env"))
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"LANG=C.UTF-8", "PATH=/usr/bin:/bin", "TZ=UTC"}, strings.Fields(string(out.Stdout)))
}

func TestRunWorkingFolder(t *testing.T) {
	pwd := param.MustCommand("pwd -P")
	out, err := runCommand(t, sink.NewShell(), pwd)
	require.NoError(t, err)
	assert.NoDirExists(t, strings.TrimSpace(string(out.Stdout)))

	dir := testenv.Tree(t, nil)
	out, err = runCommand(t, sink.NewShell(sink.WithWorkDir(dir)), pwd)
	require.NoError(t, err)
	assert.Equal(t, dir+"\n", string(out.Stdout))
}

func TestRunGivesTheExitCodeAsData(t *testing.T) {
	out, err := runCommand(t, sink.NewShell(), param.MustCommand(`sh -c "cat; echo no >&2; exit 3"`))
	require.NoError(t, err)
	assert.Equal(t, sink.Output{Stderr: []byte("no\n"), ExitCode: 3}, out)

	_, err = runCommand(t, sink.NewShell(), param.MustCommand("/no/such/program"))
	assert.EqualError(t, err, "cannot start program: no such file or directory")
}

func TestRunCapsOutput(t *testing.T) {
	shell := sink.NewShell(sink.WithMaxOutputBytes(4))
	for value, truncated := range map[string]bool{"1234": false, "12345": true} {
		out, err := runCommand(t, shell, param.MustCommand("printf {}", schema.MustPattern(`\d+`)), value)
		require.NoError(t, err)
		assert.Equal(t, sink.Output{Stdout: []byte("1234"), Truncated: truncated}, out)
	}
	out, err := runCommand(t, shell, param.MustCommand("yes"))
	testenv.Refused(t, err, sinksafe.CodeTooLarge)
	assert.Equal(t, "y\ny\n", string(out.Stdout))
}

func TestRunKillsTheWholeGroup(t *testing.T) {
	for c, want := range map[param.Command]error{
		param.MustCommand(`sh -c "exec 3>pipe; sleep 600 & wait"`): context.DeadlineExceeded,
		param.MustCommand(`sh -c "exec 3>pipe; sleep 600 &"`):      nil,
	} {
		dir := t.TempDir()
		require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
		pipe := must.Get(os.OpenFile(filepath.Join(dir, "pipe"), os.O_RDONLY|syscall.O_NONBLOCK, 0))
		_, err := runCommand(t, sink.NewShell(sink.WithWorkDir(dir), sink.WithTimeout(time.Second)), c)
		require.ErrorIs(t, err, want)

		// The pipe ends only when the child that holds it has died.
		_ = pipe.SetDeadline(time.Now().Add(time.Minute))
		assert.NoError(t, errOf(io.ReadAll(pipe)))
		assert.NoError(t, pipe.Close())
	}
}

func TestRunChecksADirSlotAgain(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"in/a.txt": "a", "out.txt": "outside"})
	shell, cat := sink.NewShell(), param.MustCommand("cat {}", allowlist.MustDir(filepath.Join(top, "in")))
	argv, grant := must.Get(cat.Bind("a.txt")), capability.New(shell.AllowRun(cat))
	assert.Equal(t, "a", string(must.Get(shell.Run(t.Context(), grant, argv)).Stdout))

	relink(t, filepath.Join(top, "in/a.txt"), "../out.txt")
	out, err := shell.Run(t.Context(), grant, argv)
	testenv.Refused(t, err, sinksafe.CodeOutsideRoot)
	assert.Zero(t, out)
}
