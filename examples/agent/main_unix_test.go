//go:build unix

package main

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain lets the test binary stand in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("AGENT_TEST_RUNS_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

// program returns the agent as a process, with none of the settings in the developer's environment.
func program(t *testing.T, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append([]string{"AGENT_TEST_RUNS_MAIN=1", "PATH=" + os.Getenv("PATH")}, env...)
	cmd.Dir = t.TempDir()
	return cmd
}

func (m *mock) environment() []string {
	return []string{"OPENAI_BASE_URL=" + m.config.url, "OPENAI_MODEL=small", "OPENAI_API_KEY=" + testKey}
}

func interrupt(t *testing.T, cmd *exec.Cmd) {
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	assert.Error(t, cmd.Wait())
	assert.Equal(t, exitInterrupted, cmd.ProcessState.ExitCode())
}

func TestCtrlCDuringARequest(t *testing.T) {
	arrived := make(chan struct{})
	m := newMock(t, func(_ http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-r.Context().Done()
	})
	cmd := program(t, m.environment(), "Help.")
	require.NoError(t, cmd.Start())
	<-arrived
	interrupt(t, cmd)
}

func TestCtrlCAtTheReplaysQuestionLeavesNothing(t *testing.T) {
	scratch := t.TempDir()
	cmd := program(t, []string{"TMPDIR=" + scratch, "OPENAI_API_KEY=" + testKey}) // a key alone is no endpoint
	_, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())

	lines := bufio.NewScanner(stdout)
	for lines.Text() != "+    return cents - discount" {
		require.True(t, lines.Scan())
	}
	interrupt(t, cmd)

	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAnErrorEndsTheProgram(t *testing.T) {
	m := newMock(t, answers(400, "oops\x1b[2J"))
	cmd := program(t, nil, "-url", m.config.url+"chat/completions", "-model", "small", "-key", testKey, "Help.")
	out, _ := cmd.CombinedOutput()
	assert.Contains(t, string(out), `agent: the endpoint answered 400 Bad Request: oops\u{1B}[2J`)
	assert.Equal(t, exitFailed, cmd.ProcessState.ExitCode())
}

func TestHelpDoesNotShowTheKey(t *testing.T) {
	out, err := program(t, []string{"OPENAI_API_KEY=" + testKey}, "-h").CombinedOutput()
	require.NoError(t, err)
	assert.Contains(t, string(out), "OPENAI_API_KEY")
	assert.NotContains(t, string(out), testKey)
}
