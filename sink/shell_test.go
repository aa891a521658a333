//go:build unix

package sink_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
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
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func runCommand(t *testing.T, shell *sink.Shell, c param.Command, values ...string) (sink.Output, error) {
	t.Helper()
	argv, err := c.Bind(values...)
	require.NoError(t, err)
	return shell.Run(t.Context(), capability.New(shell.AllowRun(c)), argv)
}

// forEachRunner runs a test with a plain Shell, and on Linux with a jailed one too.
func forEachRunner(t *testing.T, test func(*testing.T, *sink.Shell), opts ...sink.ShellOption) {
	t.Run("plain", func(t *testing.T) { test(t, sink.NewShell(opts...)) })
	if runtime.GOOS != "linux" {
		return
	}
	t.Run("jailed", func(t *testing.T) {
		jail, err := sandbox.NewJail()
		if err != nil {
			testenv.Missing(t, "%v", err)
		}
		test(t, sink.NewShell(append(opts, sink.WithJail(jail))...))
	})
}

func TestRunPassesAValueByteForByte(t *testing.T) {
	printf := param.MustCommand("printf [%s] {}", schema.MustPattern(`(?s).+`))
	forEachRunner(t, func(t *testing.T, shell *sink.Shell) {
		for _, row := range []struct{ name, value string }{
			{"a branch", "fix/menü+v2"},
			{"a second command", "a; echo b"},
			{"substitutions and a glob", "$(echo a) `echo b` *"},
			{"white space", "two  words\n"},
		} {
			t.Run(row.name, func(t *testing.T) {
				out, err := runCommand(t, shell, printf, row.value)
				require.NoError(t, err)
				assert.Equal(t, sink.Output{Stdout: []byte("[" + row.value + "]")}, out)
			})
		}
	})
}

func TestRunHasAMinimalEnvironment(t *testing.T) {
	t.Setenv("API_KEY", "private")
	t.Setenv("PATH", "/usr/bin:/bin:.:bin")
	out, err := runCommand(t, sink.NewShell(sink.WithEnv("TZ=UTC")), param.MustCommand("env"))
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"LANG=C.UTF-8", "PATH=/usr/bin:/bin", "TZ=UTC"}, strings.Fields(string(out.Stdout)))
}

func TestRunWorkingDirectory(t *testing.T) {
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
	forEachRunner(t, func(t *testing.T, shell *sink.Shell) {
		out, err := runCommand(t, shell, param.MustCommand(`sh -c "cat; echo no >&2; exit 3"`))
		require.NoError(t, err)
		assert.Equal(t, sink.Output{Stderr: []byte("no\n"), ExitCode: 3}, out)
	})

	_, err := runCommand(t, sink.NewShell(), param.MustCommand("/no/such/program"))
	assert.EqualError(t, err, "cannot start program: no such file or directory")
}

func TestRunCapsOutput(t *testing.T) {
	printf := param.MustCommand("printf {}", schema.MustPattern(`\d+`))
	forEachRunner(t, func(t *testing.T, shell *sink.Shell) {
		for _, row := range []struct {
			name, value string
			truncated   bool
		}{
			{"at the limit", "1234", false},
			{"over the limit", "12345", true},
		} {
			t.Run(row.name, func(t *testing.T) {
				out, err := runCommand(t, shell, printf, row.value)
				require.NoError(t, err)
				assert.Equal(t, sink.Output{Stdout: []byte("1234"), Truncated: row.truncated}, out)
			})
		}
		out, err := runCommand(t, shell, param.MustCommand("yes"))
		testenv.Refused(t, err, sinksafe.CodeTooLarge)
		assert.Equal(t, "y\ny\n", string(out.Stdout))
	}, sink.WithMaxOutputBytes(4))
}

func TestRunKillsTheWholeGroup(t *testing.T) {
	for _, row := range []struct {
		name    string
		command param.Command
		want    error
	}{
		{"at the timeout", param.MustCommand(`sh -c "exec 3>pipe; sleep 600 & wait"`), context.DeadlineExceeded},
		{"when the program ends", param.MustCommand(`sh -c "exec 3>pipe; sleep 600 &"`), nil},
	} {
		t.Run(row.name, func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
			pipe := must.Get(os.OpenFile(filepath.Join(dir, "pipe"), os.O_RDONLY|syscall.O_NONBLOCK, 0))
			_, err := runCommand(t, sink.NewShell(sink.WithWorkDir(dir), sink.WithTimeout(time.Second)), row.command)
			require.ErrorIs(t, err, row.want)

			// The pipe ends only when the child that holds it has died.
			_ = pipe.SetDeadline(time.Now().Add(time.Minute))
			assert.NoError(t, errOf(io.ReadAll(pipe)))
			assert.NoError(t, pipe.Close())
		})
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
