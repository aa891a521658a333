package proc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/errtext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// runInWorkspace is RunScript for an interpreter that has a workspace.
func runInWorkspace(ctx context.Context, interpreter Interpreter, source string, inputs []File, limits Limits) (Output, error) {
	if len(inputs) > 0 {
		return Output{ExitCode: NoExitCode}, refuse.New(sinksafe.CodeUnsupported, "a script in a workspace takes no input files; write them to the workspace")
	}
	runner, err := interpreter.openInWorkspace()
	if err != nil {
		return Output{ExitCode: NoExitCode}, noJail(err)
	}
	defer runner.Close()
	return runner.runScript(ctx, interpreter, source, limits)
}

func (i Interpreter) openInWorkspace() (*workspaceRunner, error) {
	return i.Workspace.open(i.Jail, Setting{Env: i.importPath()}, unlessOnPath(i.Path))
}

// importPath lets a script import from the copy, though its own file lies elsewhere.
func (i Interpreter) importPath() []string {
	name := filepath.Base(i.Path)
	switch {
	case strings.HasPrefix(name, "python"):
		return []string{"PYTHONPATH=" + i.Workspace.Copy()}
	case strings.HasPrefix(name, "node"):
		return []string{"NODE_PATH=" + filepath.Join(i.Workspace.Copy(), "node_modules")}
	default:
		return nil
	}
}

// runScript keeps the script's file outside the copy, where it would show as a change.
func (r *workspaceRunner) runScript(ctx context.Context, interpreter Interpreter, source string, limits Limits) (Output, error) {
	script, err := os.CreateTemp(r.workspace.jail.Scripts(), "*"+interpreter.ScriptName)
	if err != nil {
		return Output{ExitCode: NoExitCode}, cannotWriteScript(err)
	}
	defer os.Remove(script.Name())
	defer script.Close()
	if _, err := script.WriteString(source); err != nil {
		return Output{ExitCode: NoExitCode}, cannotWriteScript(err)
	}
	args := interpreter.commandLine()
	args[len(args)-1] = script.Name()

	refusals := r.room.proxy.Watch()
	output, err := runAndCapture(ctx, r, OneProgram(args), limits)
	output.Stderr = withRemarks(output.Stderr, refusals.Stop())
	return output, err
}

func cannotWriteScript(cause error) error {
	return fmt.Errorf("cannot write the script: %w", errtext.WithoutPath(cause))
}

// withRemarks adds what the proxy has refused to a call's errors. Few programs show a proxy's answer.
func withRemarks(stderr []byte, refusals []string) []byte {
	for _, refusal := range refusals {
		if len(stderr) > 0 && stderr[len(stderr)-1] != '\n' {
			stderr = append(stderr, '\n')
		}
		stderr = slices.Concat(stderr, []byte(refusal+"\n"))
	}
	return stderr
}

// probeWorkspace is Probe for an interpreter that has a workspace.
func probeWorkspace(interpreter Interpreter) error {
	runner, err := interpreter.openInWorkspace()
	if err != nil {
		return err
	}
	defer runner.Close()
	output, err := runner.runScript(context.Background(), interpreter, "", probeLimits)
	return explainProbe(interpreter, output.ExitCode, output.Stderr, err)
}

// DescribeWorkspace tells a model how the calls of an interpreter that has a workspace behave.
func (i Interpreter) DescribeWorkspace() string {
	const calls = "It runs in a private copy of the project. Files last from call to call, also in $HOME and $TMPDIR. " +
		"Each call starts afresh in the project's top directory, and what it leaves running is killed when it ends. "
	runner, err := i.openInWorkspace()
	if err != nil {
		return calls
	}
	defer runner.Close()
	switch {
	case runner.room.WhyShared() != nil:
		return calls + "There is no network, not even localhost, and no /tmp or /dev/shm."
	case i.Workspace.network == nil:
		return calls + "There is no network but its own localhost."
	default:
		return calls + "Beside its own localhost it can reach only, through $https_proxy: " + i.Workspace.network.Origins.Choices() + "."
	}
}
