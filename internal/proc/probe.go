package proc

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sinksafe/sinksafe/internal/command"
	"github.com/sinksafe/sinksafe/internal/proc/scratch"
)

var probeLimits = Limits{Timeout: 30 * time.Second, MaxOutput: 500, Admit: context.Context.Err}

// Probe runs an empty script, to learn at start-up whether the jail works on this system and
// the interpreter works in it. Its errors are for the developer, so they name paths and causes.
//
// It also removes the scratch directories that a killed host has left.
func Probe(interpreter Interpreter) error {
	if interpreter.Workspace != nil {
		return probeWorkspace(interpreter)
	}
	scratch.Sweep()
	runner, err := interpreter.open()
	if err != nil {
		return err
	}
	defer runner.Close()
	if err := runner.cell.WriteFile(interpreter.ScriptName, nil); err != nil {
		return fmt.Errorf("cannot write a script in a jail: %w", err)
	}

	stage := command.Stage{Runs: [][]string{interpreter.commandLine()}, MergeErrors: true}
	output, err := runAndCapture(context.Background(), runner, oneStage(stage), probeLimits)
	return explainProbe(interpreter, output.ExitCode, output.Stdout, err)
}

// explainProbe returns nil if the trial run went well.
func explainProbe(interpreter Interpreter, exitCode int, printed []byte, err error) error {
	if notStarted, ok := errors.AsType[*startError](err); ok {
		return fmt.Errorf("cannot start %s in a jail: %w", interpreter.Path, notStarted.cause)
	}
	if err != nil || exitCode != 0 {
		// The fault is the program's, so err is not wrapped: this must not be a Rejection.
		const format = "%s does not work in a jail, and may need WithReadable: exit code %d, %v, %q"
		return fmt.Errorf(format, interpreter.Path, exitCode, err, printed)
	}
	return nil
}
