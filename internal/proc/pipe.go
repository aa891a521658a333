package proc

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/sinksafe/sinksafe/internal/command"
	"github.com/sinksafe/sinksafe/internal/errtext"
)

// runPipe runs the stages at once, each reading what the one before it writes. It returns the
// exit code of the last, as a shell does.
func (j job) runPipe(ctx context.Context, stages []command.Stage) int {
	var running sync.WaitGroup
	defer running.Wait()

	last := len(stages) - 1
	input := j.null
	for _, stage := range stages[:last] {
		reader, writer := j.newPipe()
		stageInput := input
		running.Go(func() { j.runStage(ctx, stage, stageInput, writer) })
		input = reader
	}
	return j.runStage(ctx, stages[last], input, j.stdout)
}

// newPipe aborts the job if it fails. No further program starts then, but each stage still
// closes the ends that it was given.
func (j job) newPipe() (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	if err != nil {
		j.abort(err)
		return j.null, j.stdout
	}
	return reader, writer
}

// stdioFor applies the stage's redirections.
func (j job) stdioFor(stage command.Stage, input, output *os.File) Stdio {
	stdio := Stdio{In: input, Out: output, Err: j.stderr}
	if stage.MergeErrors {
		stdio.Err = output
	}
	if stage.DropErrors {
		stdio.Err = j.null
	}
	if stage.DropOutput {
		stdio.Out = j.null
	}
	return stdio
}

// exitNoMatch is the exit code of a search that found nothing. Any above it means an error.
const exitNoMatch = 1

// runStage makes the stage's runs one after another, and returns what a single run of grep
// would have: an error's code if any run had one, else zero if any succeeded, else exitNoMatch.
func (j job) runStage(ctx context.Context, stage command.Stage, input, output *os.File) int {
	defer j.closePipeEnds(input, output)
	stdio := j.stdioFor(stage, input, output)
	if stage.Builtin != nil {
		return writeResult(*stage.Builtin, stdio)
	}
	combined := exitNoMatch
	for _, args := range stage.Runs {
		exitCode := j.runProgram(ctx, args, stage.Dir, stdio)
		if exitCode < 0 {
			return exitCode
		}
		if exitCode > exitNoMatch || combined == exitNoMatch {
			combined = exitCode
		}
	}
	return combined
}

// writeResult ignores a failed write, which means that the next stage has stopped reading.
func writeResult(result command.Result, stdio Stdio) int {
	_, _ = stdio.Out.WriteString(result.Stdout)
	_, _ = stdio.Err.WriteString(result.Stderr)
	return result.ExitCode
}

// closePipeEnds lets the stages on either side see that this one has ended.
func (j job) closePipeEnds(input, output *os.File) {
	if input != j.null {
		_ = input.Close()
	}
	if output != j.stdout {
		_ = output.Close()
	}
}

// runProgram returns the program's exit code. It aborts the job on any error.
func (j job) runProgram(ctx context.Context, args []string, dir string, stdio Stdio) int {
	if ctx.Err() != nil {
		return NoExitCode
	}
	process, err := j.runner.Start(args, dir, stdio)
	if err != nil {
		j.abort(&startError{program: filepath.Base(args[0]), cause: errtext.WithoutPath(err)})
		return NoExitCode
	}
	cancelKill := context.AfterFunc(ctx, process.Kill)
	defer cancelKill()

	exitCode, err := process.Wait()
	if err != nil {
		j.abort(err)
	}
	return exitCode
}

// A startError tells why a program did not start. It holds none of the host's paths.
type startError struct {
	program string
	cause   error
}

func (e *startError) Error() string { return "cannot start " + e.program + ": " + e.cause.Error() }
func (e *startError) Unwrap() error { return e.cause }
