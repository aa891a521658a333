package sink

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/command"
	"github.com/sinksafe/sinksafe/internal/jail"
	"github.com/sinksafe/sinksafe/internal/proc"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/searchpath"
	"github.com/sinksafe/sinksafe/param"
)

// Shell starts programs, though never through a shell. A program gets no input,
// no terminal, and an environment of only PATH and LANG.
//
// Without [WithJail], the program has all the rights of this process. On Unix its
// process group is killed when the call ends, and on Linux also when this process
// dies. That misses a child that has left the group. Elsewhere only the program
// itself is killed.
type Shell struct {
	core    *core
	workDir string
	env     []string
	jail    *sandbox.Jail
}

// A ShellOption is an [Option] or a setting for [Shell] alone.
type ShellOption interface{ applyShell(*Shell) }

type shellOption func(*Shell)

func (o shellOption) applyShell(s *Shell) { o(s) }
func (o Option) applyShell(s *Shell)      { o.apply(s.core) }

// WithWorkDir has Run start programs in dir. Without it, each runs in a new, empty folder
// that is deleted when it ends.
func WithWorkDir(dir string) ShellOption { return shellOption(func(s *Shell) { s.workDir = dir }) }

// WithEnv adds variables, each written as "NAME=value", to the environment.
func WithEnv(vars ...string) ShellOption {
	return shellOption(func(s *Shell) { s.env = append(s.env, vars...) })
}

// WithJail confines every program. It can then also read, but not change, its
// working folder and what its Dir slots name. The jail does not know a Dir's globs.
// It adds a few variables, such as HOME, which [WithEnv] can replace.
func WithJail(j sandbox.Jail) ShellOption { return shellOption(func(s *Shell) { s.jail = &j }) }

// NewShell returns a sink for commands.
func NewShell(opts ...ShellOption) *Shell {
	s := &Shell{core: newCore(nil), env: searchpath.Environment()}
	for _, opt := range opts {
		opt.applyShell(s)
	}
	return s
}

// AllowRun permits Run on what c binds.
func (s *Shell) AllowRun(c param.Command) capability.Permit {
	return capability.NewPermit(s.core, "shell.run", c)
}

// AllowRunPipeline permits RunPipeline on the lines that c accepts.
func (s *Shell) AllowRunPipeline(c allowlist.Commands) capability.Permit {
	return capability.NewPermit(s.core, "shell.pipeline", c)
}

// Run starts the program and waits for it. An exit code other than zero is not
// an error. Output past the limit is dropped and marked; a program that writes
// 64 MiB more is killed, with a Rejection. After that or a timeout, Run returns
// the output so far along with the error.
func (s *Shell) Run(ctx context.Context, g capability.Grant, argv param.Argv) (Output, error) {
	c := call{s.core, g, s.AllowRun(argv.Policy()), argv.Policy().String()}
	return run(ctx, c, func() (Output, error) {
		if err := argv.Recheck(); err != nil {
			return Output{}, err
		}
		return s.execute(ctx, c, s.workDir, argv.Paths(), oneProgram(argv.Args()))
	})
}

// RunPipeline is like Run for a model's command line, which runs in the root of its
// Dir. As in a shell, a pipe has the exit code of its last command, and && goes on
// only after zero. Each pipe's names are checked again just before it starts.
func (s *Shell) RunPipeline(ctx context.Context, g capability.Grant, p allowlist.Pipeline) (Output, error) {
	c := call{s.core, g, s.AllowRunPipeline(p.Policy()), refuse.Clip(p.String(), 4096)}
	return run(ctx, c, func() (Output, error) { return s.execute(ctx, c, p.Policy().Dir().Root(), nil, access.Read(p)) })
}

func (s *Shell) execute(ctx context.Context, c call, dir string, readable []string, pipes command.Steps) (Output, error) {
	if s.jail != nil {
		spec, ok := s.jail.Spec()
		if !ok {
			return Output{}, refuse.Zero()
		}
		return inCell(func(cell *jail.Cell) (Output, error) {
			return execute(ctx, c, launcher{cmp.Or(dir, cell.Scratch), s.env, cell, spec.Reading(append(readable, dir)...)}, pipes)
		})
	}
	if dir == "" {
		scratch, err := proc.NewScratch()
		if err != nil {
			return Output{}, fmt.Errorf("cannot make a working directory: %w", withoutPath(err))
		}
		defer scratch.Remove() //nolint:errcheck // a later sweep tries again
		dir = scratch.Path
	}
	return execute(ctx, c, launcher{dir: dir, env: s.env}, pipes)
}
