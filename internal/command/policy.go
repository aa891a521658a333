package command

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// A Policy says which programs a line may run, and where. It never changes once it is in use.
type Policy struct {
	Root        *fsroot.Root
	Programs    Programs
	MaxCommands int
	IsReadOnly  bool // every program is known to change nothing
}

// Check accepts a line if it accepts every command in it, and returns the steps that run it.
// It stops expanding globs when ctx ends.
func (p *Policy) Check(ctx context.Context, line string) (Steps, error) {
	pipes, err := parseLine(line, p.MaxCommands)
	if err != nil {
		return nil, err
	}
	disk := newScanner(ctx, p.Root)
	for _, pipe := range pipes {
		for _, command := range pipe {
			_, err := p.checkCommand(disk, command)
			if err != nil {
				return nil, err
			}
		}
	}
	return p.steps(pipes), nil
}

// checkCommand expands the globs before it reads any option, so that a file named like an
// option is judged as the program would take it.
func (p *Policy) checkCommand(disk *scanner, command simpleCommand) (invocation, error) {
	program, err := p.Programs.find("program", command.words[0].text)
	if err != nil {
		return invocation{}, err
	}
	args, err := expand(disk, command.words[1:])
	if err != nil {
		return invocation{}, err
	}
	return readInvocation(p.Root, program, args)
}

// steps keeps nothing from the check but the parsed line, since the files may have changed by
// the time that a pipe starts.
func (p *Policy) steps(pipes []pipe) Steps {
	return func(ctx context.Context, run PipeRunner) error {
		for _, pipe := range pipes {
			stages, err := p.planPipe(ctx, pipe)
			if err != nil {
				return err
			}
			exitCode, err := run(stages)
			if err != nil || exitCode != 0 {
				return err
			}
		}
		return nil
	}
}

// planPipe checks each command of a pipe again, and plans its runs.
func (p *Policy) planPipe(ctx context.Context, commands pipe) ([]Stage, error) {
	disk := newScanner(ctx, p.Root)
	var stages []Stage
	for _, command := range commands {
		in, err := p.checkCommand(disk, command)
		if err != nil {
			return nil, err
		}
		runs, err := plan(disk, in)
		if err != nil {
			return nil, err
		}
		for _, args := range runs {
			if sizeOfArgs(args) > maxArgsBytes {
				return nil, tooManyNames()
			}
		}
		stages = append(stages, Stage{Runs: runs, MergeErrors: command.mergeErrors, DropErrors: command.dropErrors})
	}
	return stages, nil
}

// Describe tells a model what Check accepts.
func (p *Policy) Describe() string {
	programs := strings.Join(slices.Sorted(maps.Keys(p.Programs)), ", ")
	return "A command line of these programs: " + programs + ". It may have quotes, globs, |, &&, 2>/dev/null and 2>&1, " +
		"and no other shell syntax. Paths are relative to the top folder, which they must stay inside."
}
