package sink

import (
	"context"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/proc"
)

// Code runs a model's scripts, each in a jail of its own; see package sandbox.
type Code struct{ core *core }

// NewCode returns a sink for scripts.
func NewCode(opts ...Option) *Code { return &Code{newCore(opts)} }

// AllowRun permits Run on the scripts of i.
func (c *Code) AllowRun(i sandbox.Interpreter) capability.Permit {
	return capability.NewPermit(c.core, "code.run", i)
}

// A File goes into a script's working directory, or comes out of it. One that comes
// out has a name that the script chose, so check that before you use it.
type File struct {
	Name string // relative, with forward slashes
	Data []byte
}

// Run runs the script in a new directory that holds the inputs, and hands back the
// regular files that it made or changed there. The directory is then deleted.
//
// An exit code other than zero is not an error. Going over a limit of the jail is a
// Rejection, unless the script saw a call fail and went on. After that or a timeout,
// Run returns the output so far, and no files.
func (c *Code) Run(ctx context.Context, g capability.Grant, script sandbox.Script, inputs ...File) (Output, error) {
	policy := script.Policy()
	use := call{c.core, g, c.AllowRun(policy), policy.String()}
	return run(ctx, use, func() (Output, error) {
		files := make([]proc.File, len(inputs))
		for i, input := range inputs {
			files[i] = proc.File(input)
		}
		interpreter := access.Read(script)
		output, err := proc.RunScript(ctx, *interpreter, script.String(), files, processLimits(use))
		return newOutput(output), err
	})
}
