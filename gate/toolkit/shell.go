package toolkit

import (
	"context"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

const shellDescription = "Runs a shell command or script, such as a build, a test or git, and returns its exit code, stdout and stderr. " +
	"It gets no input, so pass options that keep programs from asking."

// Shell returns run_shell{command}, which runs any line with bash, an interpreter that was made
// with [sandbox.WithWorkspace]. An exit code other than zero is a result like any other.
//
// The tool is not read-only, but it changes only the workspace; see [Changes].
func Shell(bash sandbox.Interpreter, opts ...Option) []gate.Tool {
	s := newSettings(opts)
	runner := shellRunner{code: newCodeSink(s), maxResultBytes: s.maxResultBytes}
	arguments := schema.MustFor[shellArgs](schema.WithPolicy(bash))

	tool := gate.Of(sink.NewTool(s.prefix+"run_shell", arguments, runner.run, noToolTimeout), shellDescription)
	return []gate.Tool{gate.Previewed(tool.Using(runner.code.AllowRun(bash)), previewShell)}
}

type shellArgs struct {
	Command sandbox.Script `json:"command"`
}

func previewShell(_ context.Context, args shellArgs) (string, error) {
	return args.Command.String(), nil
}

type shellRunner struct {
	code           *sink.Code
	maxResultBytes int
}

// run leaves paths as they were printed, since the file tools take them.
func (r shellRunner) run(ctx context.Context, args shellArgs) (Output, error) {
	out, runErr := r.code.Run(ctx, capability.FromContext(ctx), args.Command)
	return showAsPrinted(ctx, out, runErr, r.maxResultBytes)
}
