package proc

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/command"
)

// Real programs are tested through package sink. This covers what Run does for any Runner.

// A fakeRunner takes a program's name as its exit code.
type fakeRunner struct {
	mu       sync.Mutex
	started  int
	closed   bool
	closeErr error
}

type exited int

func (e exited) Wait() (int, error) { return int(e), nil }
func (exited) Kill()                {}

func (r *fakeRunner) Start(args []string, _ string, _ Stdio) (Process, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.started++
	exitCode, err := strconv.Atoi(args[0])
	return exited(exitCode), err
}

func (r *fakeRunner) Close() error {
	r.closed = true
	return r.closeErr
}

type pipe = []command.Stage

func stage(programs ...string) command.Stage {
	var s command.Stage
	for _, program := range programs {
		s.Runs = append(s.Runs, []string{program})
	}
	return s
}

func stepsOf(pipes ...pipe) command.Steps {
	return func(_ context.Context, run command.PipeRunner) error {
		for _, p := range pipes {
			if _, err := run(p); err != nil {
				return err
			}
		}
		return nil
	}
}

var ampleLimits = Limits{Timeout: time.Hour, MaxOutput: 100, Admit: context.Context.Err}

func TestExitCodes(t *testing.T) {
	for _, row := range []struct {
		name              string
		steps             command.Steps
		exitCode, started int
	}{
		{"a pipe has that of its last stage", stepsOf(pipe{stage("3"), stage("0")}), 0, 2},
		{"a line has that of its last pipe", stepsOf(pipe{stage("0")}, pipe{stage("3")}), 3, 2},
		{"a builtin starts no program", stepsOf(pipe{{Builtin: &command.Result{ExitCode: 2}}}), 2, 0},
		{"a stage with no runs finds nothing", stepsOf(pipe{stage()}), 1, 0},
		{"one run that matches is enough", stepsOf(pipe{stage("1", "0", "1")}), 0, 3},
		{"an error outweighs a match", stepsOf(pipe{stage("0", "2", "0")}), 2, 3},
		{"a killed run is the last", stepsOf(pipe{stage("-1", "0")}), NoExitCode, 1},
	} {
		t.Run(row.name, func(t *testing.T) {
			runner := new(fakeRunner)
			output, err := Run(t.Context(), runner, row.steps, ampleLimits)
			require.NoError(t, err)
			assert.Equal(t, row.exitCode, output.ExitCode)
			assert.Equal(t, row.started, runner.started)
			assert.True(t, runner.closed)
		})
	}
}

func TestEachPipeIsAdmitted(t *testing.T) {
	revoked := errors.New("revoked")
	runner := new(fakeRunner)
	limits := ampleLimits
	limits.Admit = func(context.Context) error {
		if runner.started > 0 {
			return revoked
		}
		return nil
	}
	_, err := Run(t.Context(), runner, stepsOf(pipe{stage("0")}, pipe{stage("0")}), limits)
	assert.ErrorIs(t, err, revoked)
	assert.Equal(t, 1, runner.started)
	assert.True(t, runner.closed)
}

func TestTheCallsErrorComesBeforeThatOfClosing(t *testing.T) {
	notRemoved := errors.New("not removed")
	_, err := Run(t.Context(), &fakeRunner{closeErr: notRemoved}, OneProgram([]string{"0"}), ampleLimits)
	assert.ErrorIs(t, err, notRemoved)
	_, err = Run(t.Context(), &fakeRunner{closeErr: notRemoved}, OneProgram([]string{"absent"}), ampleLimits)
	assert.ErrorContains(t, err, "cannot start absent")
}
