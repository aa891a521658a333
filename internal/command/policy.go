package command

import (
	"context"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Policy says which programs a line may run, and where. It never changes once it is in use.
type Policy struct {
	Root        *fsroot.Root
	Programs    Programs
	MaxCommands int
	IsReadOnly  bool // every program is known to change nothing
}

// Check accepts a line if it accepts every command in it.
// It stops expanding globs when ctx ends.
func (p *Policy) Check(ctx context.Context, line string) (Line, error) {
	pipes, err := parseLine(line, p.MaxCommands)
	if err != nil {
		return Line{}, err
	}
	err = p.checkPipes(newScanner(ctx, p.Root), pipes)
	if err != nil {
		return Line{}, err
	}
	return Line{Steps: p.steps(pipes), HasSeveralPipes: len(pipes) > 1}, nil
}

// checkCommand expands the globs before it reads any option, so that a file named like an
// option is judged as the program would take it.
func (p *Policy) checkCommand(disk *scanner, dir workDir, command simpleCommand) (invocation, error) {
	program, err := p.Programs.find("program", command.words[0].text)
	if err != nil {
		return invocation{}, err
	}
	if program.runsOnlyAtTop() && !dir.isTop() {
		return invocation{}, refuse.New(sinksafe.CodeNotListed, "%s runs only in the top folder; leave out the cd", program.name)
	}
	err = disk.spend(len(command.words) * dir.depth()) // each name is looked up from the root
	if err != nil {
		return invocation{}, err
	}
	args, matched, err := expand(disk, dir, command.words[1:])
	if err != nil {
		return invocation{}, err
	}
	in := invocation{dir: dir, matched: matched, isPiped: command.isPiped, endOfOptionsAt: notGiven}
	err = in.read(program, args)
	if err != nil {
		return invocation{}, err
	}
	return in, nil
}

// steps keeps nothing from the check but the parsed line, since the files may have changed by
// the time that a pipe starts.
func (p *Policy) steps(pipes []pipe) Steps {
	return func(ctx context.Context, run PipeRunner) error {
		now := state{dir: topOf(p.Root), succeeded: true}
		for _, pipe := range pipes {
			if !pipe.runsIf.holds(now.succeeded) {
				continue
			}
			stages, dir, err := p.planPipe(ctx, now.dir, pipe)
			if err != nil {
				return err
			}
			exitCode, err := run(stages)
			if err != nil {
				return err
			}
			now = state{dir: dir, succeeded: exitCode == 0}
		}
		return nil
	}
}

// planPipe checks each command of a pipe again, and plans its runs. It also returns the
// directory of the next pipe.
func (p *Policy) planPipe(ctx context.Context, dir workDir, pipe pipe) ([]Stage, workDir, error) {
	err := dir.recheck()
	if err != nil {
		return nil, workDir{}, err
	}
	disk := newScanner(ctx, p.Root)
	var stages []Stage
	for _, command := range pipe.commands {
		in, err := p.checkCommand(disk, dir, command)
		if err != nil {
			return nil, workDir{}, err
		}
		var stage Stage
		if in.program.special == Cd { // which is alone in its pipe
			stage, dir, err = planCd(disk, in)
		} else {
			stage, err = planStage(disk, in)
		}
		if err != nil {
			return nil, workDir{}, err
		}
		stage.MergeErrors = command.mergeErrors
		stage.DropErrors = command.dropErrors
		stage.DropOutput = command.dropOutput
		stages = append(stages, stage)
	}
	return stages, dir, nil
}

// Describe tells a model what Check accepts.
func (p *Policy) Describe() string {
	paths := "Paths are relative to the top folder, which they must stay inside."
	if p.Programs["cd"] != nil {
		paths = "Each line starts in the top folder, which cd and all paths must stay inside."
	}
	return "A command line of these programs: " + strings.Join(p.Programs.available(), ", ") + ". " +
		"It may have quotes, globs, |, &&, ||, ;, new lines, 2>&1 and redirections to /dev/null, and no other shell syntax. " + paths
}
