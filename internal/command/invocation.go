package command

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// endOfOptions is the argument after which a program takes everything as an operand.
const endOfOptions = "--"

// notGiven is the position of a -- that a command does not have.
const notGiven = -1

// An invocation is one command, read by the rules of its program. The program is started with
// arguments that are built from this, never with those that the model wrote.
type invocation struct {
	dir     workDir
	isPiped bool     // it reads what the command before it writes
	program *program // or the last subcommand
	head    []string // the program, and any subcommands with the options before them

	// matched holds what the root has just accepted for the command's globs, by each Path's own name.
	// Only an argument that is spelt exactly so is spared a second check.
	matched map[string]fsroot.Path

	options        []option
	operands       []operand
	endOfOptionsAt int // how many operands come before --, or notGiven
}

// An option is a flag, or an option with its value.
type option struct {
	name  string
	value string
	args  []string // as the program gets it
}

func flag(name string) option { return option{name: name, args: []string{name}} }

// is reports whether the option has one of the names.
func (o option) is(names ...string) bool { return slices.Contains(names, o.name) }

// pathOf checks a name as the program would open it.
func (in *invocation) pathOf(name string) (fsroot.Path, error) {
	path, isMatched := in.matched[in.dir.fromRoot(name)]
	if isMatched {
		return path, nil
	}
	return in.dir.check(name)
}

// has reports whether an option with one of the names is given.
func (in *invocation) has(names ...string) bool { return in.count(names...) > 0 }

// count returns how many of the options have one of the names.
func (in *invocation) count(names ...string) int {
	count := 0
	for _, o := range in.options {
		if o.is(names...) {
			count++
		}
	}
	return count
}

// headAndOptions returns a new slice of the arguments that come before the operands. It leaves
// out the options with the names in except.
func (in *invocation) headAndOptions(except ...string) []string {
	args := slices.Clone(in.head)
	for _, o := range in.options {
		if !o.is(except...) {
			args = append(args, o.args...)
		}
	}
	return args
}

// startingPoints returns the operands of a listing, or the working directory if there are none.
func (in *invocation) startingPoints() []operand {
	if len(in.operands) == 0 {
		return []operand{{text: ".", path: in.dir.physical}}
	}
	return in.operands
}
