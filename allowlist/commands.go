package allowlist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/command"
	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/shline"
)

// Commands is the policy that accepts a command line, written by a model, of listed
// programs working in one [Dir]. No shell ever reads the line.
//
// It takes simple commands with quoting, |, &&, 2>/dev/null and 2>&1, and expands
// globs itself, to the names that the Dir accepts. It refuses all other syntax.
type Commands struct{ r *commandRules }

type commandRules struct {
	dir         Dir
	programs    programSet
	maxCommands int
}

// A CommandsOption changes what [Commands] accepts.
type CommandsOption struct{ apply func(*commandRules) error }

// WithMaxCommands replaces the limit of 32 commands in a line.
func WithMaxCommands(n int) CommandsOption {
	return CommandsOption{func(r *commandRules) error { return limit.Set(&r.maxCommands, n) }}
}

// NewCommands returns a policy for the programs, which will run in the root of dir.
//
// It tries the ls, du, find and stat that PATH has, if [ReadOnlyPrograms] lists them. It
// is an error if one lacks what keeps it inside dir and off denied names, as the ls
// of BusyBox and of the BSDs does.
func NewCommands(dir Dir, programs []Program, opts ...CommandsOption) (Commands, error) {
	if dir.r == nil || len(programs) == 0 {
		return Commands{}, errors.New("allowlist: a Dir and at least one program are needed")
	}
	set, err := compilePrograms(programs)
	r := &commandRules{dir: dir, programs: set, maxCommands: 32}
	for _, opt := range opts {
		err = cmp.Or(err, opt.apply(r))
	}
	if err != nil {
		return Commands{}, fmt.Errorf("allowlist: %w", err)
	}
	return Commands{r}, nil
}

// MustCommands is like [NewCommands] but panics on error.
func MustCommands(dir Dir, programs []Program, opts ...CommandsOption) Commands {
	return must.Get(NewCommands(dir, programs, opts...))
}

// Dir returns the folder in which the commands run.
func (c Commands) Dir() Dir {
	if c.r == nil {
		return Dir{}
	}
	return c.r.dir
}

// Check accepts a line of at most 16 KiB if it accepts every command in it.
// Its globs may cover about 500,000 entries in all.
func (c Commands) Check(line string) (Pipeline, error) {
	return c.CheckContext(context.Background(), line)
}

// CheckContext is like [Commands.Check], but stops expanding globs when ctx ends, and
// then returns its error.
func (c Commands) CheckContext(ctx context.Context, line string) (Pipeline, error) {
	if c.r == nil {
		return Pipeline{}, refuse.Zero()
	}
	steps, err := shline.Parse(line, c.r.maxCommands)
	if err != nil {
		return Pipeline{}, err
	}
	l := newLister(ctx)
	for _, step := range steps {
		for _, command := range step {
			if _, err := c.r.read(l, command.Words); err != nil {
				return Pipeline{}, err
			}
		}
	}
	return Pipeline{access.ViewOf(c.r.stepsOf(steps)), c.r, line}, nil
}

func (r *commandRules) stepsOf(line [][]shline.Command) command.Steps {
	return func(ctx context.Context) iter.Seq2[[]command.Stage, error] {
		return func(yield func([]command.Stage, error) bool) {
			for _, step := range line {
				stages, err := r.plan(newLister(ctx), step)
				if !yield(stages, err) || err != nil {
					return
				}
			}
		}
	}
}

// read expands the globs before it reads any option, so that a file named like an
// option is judged as the program would take it.
func (r *commandRules) read(l *lister, words []shline.Word) (*invocation, error) {
	program, err := r.programs.find("program", words[0].Text)
	if err != nil {
		return nil, err
	}
	args, err := l.expand(r.dir, words[1:])
	if err != nil {
		return nil, err
	}
	in := &invocation{dir: r.dir, dashes: -1}
	return in, in.read(program, args)
}

// A Pipeline is the proof that [Commands] accepted a line.
type Pipeline struct {
	stepsView
	by   *commandRules
	line string
}

type stepsView = access.View[command.Steps]

// Policy returns the policy that accepted p.
func (p Pipeline) Policy() Commands { return Commands{p.by} }

// String returns the line as the model wrote it. It is not for a shell to run.
func (p Pipeline) String() string { return p.line }

func (r *commandRules) plan(l *lister, step []shline.Command) (stages []command.Stage, err error) {
	for _, written := range step {
		in, err := r.read(l, written.Words)
		if err != nil {
			return nil, err
		}
		runs, err := in.program.plan(in, l)
		if err != nil {
			return nil, err
		}
		for _, args := range runs {
			if sizeOf(args) > maxArgsBytes {
				return nil, tooManyNames()
			}
		}
		stages = append(stages, command.Stage{Runs: runs, MergeErrors: written.MergeErrors, DropErrors: written.DropErrors})
	}
	return stages, nil
}
