package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/sinksafe/sinksafe/internal/command"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Limits bound one call.
type Limits struct {
	Timeout   time.Duration
	MaxOutput int // bytes kept of each of stdout and stderr

	// Admit is asked before each pipe starts, and ends the call by returning an error.
	// That is how a grant that is revoked midway takes effect.
	Admit func(context.Context) error
}

// Output is what the programs of one call left behind.
type Output struct {
	Stdout, Stderr []byte
	ExitCode       int
	Truncated      bool   // Stdout or Stderr holds only the start
	Files          []File // set by RunScript alone
}

// OneProgram returns the steps that run args, and nothing else.
func OneProgram(args []string) command.Steps {
	return oneStage(command.Stage{Runs: [][]string{args}})
}

func oneStage(stage command.Stage) command.Steps {
	return func(_ context.Context, run command.PipeRunner) error {
		_, err := run([]command.Stage{stage})
		return err
	}
}

// Run runs the pipes that steps gives it, and then closes the runner. An exit code other than
// zero is not an error. With an error, Run still returns the output so far.
func Run(ctx context.Context, runner Runner, steps command.Steps, limits Limits) (Output, error) {
	output, err := runAndCapture(ctx, runner, steps, limits)
	return output, closeAfter(runner, err)
}

// closeAfter closes the runner. The call's own error, if it has one, is the one to report.
func closeAfter(runner Runner, callErr error) error {
	closeErr := runner.Close()
	if callErr != nil {
		return callErr
	}
	return closeErr
}

func runAndCapture(ctx context.Context, runner Runner, steps command.Steps, limits Limits) (Output, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.Timeout)
	defer cancel()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	onFlood := func() {
		abort(refuse.TooLarge("the program was stopped: its output", int64(limits.MaxOutput)))
	}

	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return Output{ExitCode: NoExitCode}, err
	}
	defer null.Close()
	stdout, err := startCapture(limits.MaxOutput, onFlood)
	if err != nil {
		return Output{ExitCode: NoExitCode}, err
	}
	stderr, err := startCapture(limits.MaxOutput, onFlood)
	if err != nil {
		stdout.finish()
		return Output{ExitCode: NoExitCode}, err
	}

	j := job{runner: runner, abort: abort, null: null, stdout: stdout.writer, stderr: stderr.writer}
	exitCode, err := j.runSteps(ctx, steps, limits.Admit)

	stderr.finish()
	stdout.finish()
	return Output{
		Stdout:    stdout.kept,
		Stderr:    stderr.kept,
		ExitCode:  exitCode,
		Truncated: stdout.truncated || stderr.truncated,
	}, err
}

// A job is what the programs of one call share.
type job struct {
	runner Runner
	abort  context.CancelCauseFunc // kills every program; the first cause becomes the call's error

	// These outlast each pipe.
	null, stdout, stderr *os.File
}

// runSteps returns the exit code of the last pipe that ran.
func (j job) runSteps(ctx context.Context, steps command.Steps, admit func(context.Context) error) (int, error) {
	exitCode := NoExitCode
	err := steps(ctx, func(stages []command.Stage) (int, error) {
		if err := admit(ctx); err != nil {
			return NoExitCode, err
		}
		exitCode = j.runPipe(ctx, stages)
		return exitCode, ctx.Err()
	})
	if ctx.Err() != nil {
		return exitCode, whyStopped(ctx)
	}
	if err != nil {
		return NoExitCode, err
	}
	return exitCode, nil
}

// whyStopped returns nil if the programs ended by themselves.
func whyStopped(ctx context.Context) error {
	cause := context.Cause(ctx)
	if errors.Is(cause, context.DeadlineExceeded) || errors.Is(cause, context.Canceled) {
		return fmt.Errorf("the program was stopped: %w", cause)
	}
	return cause
}
