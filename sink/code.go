package sink

import (
	"context"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/proc"
)

// Code runs a model's scripts, each in a jail of its own; see package sandbox.
type Code struct {
	core         *core
	buildTimeout time.Duration // for a script in a workspace
}

const defaultBuildTimeout = 10 * time.Minute

// NewCode returns a sink for scripts. Unless [WithTimeout] is given, one that runs in a workspace
// has 10 minutes.
func NewCode(opts ...Option) *Code {
	forBuilds := newCore(slices.Concat([]Option{WithTimeout(defaultBuildTimeout)}, opts))
	return &Code{core: newCore(opts), buildTimeout: forBuilds.timeout}
}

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
// With [sandbox.WithWorkspace], the script runs at the top of the workspace instead, and its files
// stay there. It then takes no inputs, and hands back no files.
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
		limits := processLimits(use)
		if interpreter.Workspace != nil {
			limits.Timeout = c.buildTimeout
		}
		output, err := proc.RunScript(ctx, *interpreter, script.String(), files, limits)
		return newOutput(output), err
	})
}
