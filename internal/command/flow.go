package command

import (
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// After "grep -q a b && cd src;" the directory depends on an exit code. So a check follows every
// way through the line, and holds each command to its rules in each directory where it may run.

// maxDirectories bounds those directories, whose number can double with each cd.
const maxDirectories = 8

// A state is where a line stands between two pipes.
type state struct {
	dir       workDir
	succeeded bool // the last pipe that ran exited with zero
}

// checkPipes checks each pipe in every directory that the pipes before it can lead to.
func (p *Policy) checkPipes(disk *scanner, pipes []pipe) error {
	states := []state{{dir: topOf(p.Root), succeeded: true}}
	var dirs []workDir
	for _, pipe := range pipes {
		reached, next := partition(states, pipe.runsIf)
		// A pipe that nothing reaches, such as the echo of "cd src || echo none", is still
		// checked: where the pipe before it was.
		isReached := len(reached) > 0
		if isReached {
			dirs = reached
		}
		if len(dirs) > maxDirectories {
			return refuse.New(sinksafe.CodeTooLarge, "a command could run in more than %d folders, since a cd may fail or be skipped; join each cd with &&", maxDirectories)
		}
		for _, dir := range dirs {
			outcomes, err := p.checkPipe(disk, dir, pipe)
			if err != nil {
				return err
			}
			if isReached {
				next = appendNew(next, outcomes...)
			}
		}
		states = next
	}
	return nil
}

// partition returns the directories of the states in which a pipe runs, and the states that skip it.
func partition(states []state, runsIf condition) (reached []workDir, skipping []state) {
	for _, s := range states {
		if runsIf.holds(s.succeeded) {
			reached = appendNew(reached, s.dir)
		} else {
			skipping = append(skipping, s)
		}
	}
	return reached, skipping
}

func appendNew[T comparable](set []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(set, value) {
			set = append(set, value)
		}
	}
	return set
}

// checkPipe checks a pipe in one directory, and returns the states that it may end in.
func (p *Policy) checkPipe(disk *scanner, dir workDir, pipe pipe) ([]state, error) {
	for _, command := range pipe.commands {
		in, err := p.checkCommand(disk, dir, command)
		if err != nil {
			return nil, err
		}
		if in.program.special != Cd {
			continue
		}
		if len(pipe.commands) > 1 { // bash would run it in a subshell, to no effect
			return nil, unsupported("cd in a pipe", "put it first, followed by &&")
		}
		return checkCd(disk, in)
	}
	return []state{{dir: dir, succeeded: true}, {dir: dir, succeeded: false}}, nil
}

// checkCd expects a cd that would work now to work. If it then fails, each later command is still
// checked where it does run. One that would fail now may work, as a program may make the directory.
func checkCd(disk *scanner, in invocation) ([]state, error) {
	move, err := changeDir(disk, in.dir, in.operands[0].text)
	if err != nil {
		return nil, err
	}
	outcomes := []state{{dir: move.to, succeeded: true}}
	if move.failure != nil {
		outcomes = append(outcomes, state{dir: in.dir, succeeded: false})
	}
	return outcomes, nil
}
