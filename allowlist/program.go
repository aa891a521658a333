package allowlist

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/command"
)

// A Program lists all that a command line may give one program:
//
//	allowlist.Program{
//		Name:    "xxd",
//		Flags:   "-b -p",
//		Options: map[string]allowlist.Arg{"-l -s": allowlist.NumberArg()},
//		Operands: []allowlist.Arg{allowlist.PathArg()},
//	}
//
// The line is read as getopt would read it: -la, -n5, --lines=5, --lines 5, and
// operands alone after --. An abbreviation is not accepted. The program gets its
// options one by one and before its operands.
//
// List only what you know to be safe. Nothing here can stop a program that reads
// files which its arguments do not name, as git and make do.
type Program struct {
	// Name is found in PATH, unless it is an absolute path.
	Name string
	// Flags are the options that take no value, separated by spaces. "-NUM" stands
	// for a number such as -5.
	Flags string
	// Options are those that take a value. A key can hold several, separated by
	// spaces. One that is also among the Flags takes a value only after =.
	Options map[string]Arg
	// OptionsFirst says that the program takes all after its first operand as operands.
	OptionsFirst bool
	// Operands must all be given. Up to MaxRest more of the kind Rest may follow,
	// or any number if MaxRest is zero.
	Operands []Arg
	Rest     Arg
	MaxRest  int
	// If there are Subcommands, the first operand must be one, and it reads the rest.
	Subcommands []Program
	// FollowsCd lets the program run wherever a cd has led, and not only in the Dir's root. Leave
	// it unset for one that takes its settings from where it runs, as make and git do.
	FollowsCd bool

	// These are set only by ReadOnlyPrograms.
	special command.Special
	isStock bool
}

// An Arg is the kind of an operand or of an option's value. The zero Arg is none.
type Arg struct{ rule command.Arg }

// TextArg is any text, such as a pattern. It must be nothing that the program
// opens or runs.
func TextArg() Arg { return Arg{command.Arg{Kind: command.Text}} }

// NumberArg is digits, perhaps with a sign and a unit, as in +5 or 10K.
func NumberArg() Arg { return Arg{command.Matching(`[-+]?[0-9]{1,18}([bkKMG]i?B?)?`, "a number")} }

// RuleArg is what a rule accepts, such as a schema.Pattern or a [Set].
func RuleArg(rule interface{ Accept(string) (string, error) }) Arg {
	if rule == nil {
		return Arg{}
	}
	return Arg{command.Arg{Kind: command.Text, Accept: rule.Accept}}
}

// PathArg is a name in the Dir, of a file to read or of a directory that the program
// does not look into.
func PathArg() Arg { return Arg{command.Arg{Kind: command.Path}} }

// FileArg is like [PathArg], but never a directory.
func FileArg() Arg { return Arg{command.Arg{Kind: command.File}} }

// WritableArg is like [FileArg], for a file that the program may change.
func WritableArg() Arg { return Arg{command.Arg{Kind: command.Writable}} }

// TreeArg is an operand to read recursively. In place of a directory, the program gets
// the files below it that the Dir accepts, without following symlinks. If there are
// none, it does not start.
func TreeArg() Arg { return Arg{command.Arg{Kind: command.Tree}} }

// withoutReplaced drops each of ReadOnlyPrograms that the application has declared for itself, so
// that its list keeps its meaning when they grow.
func withoutReplaced(programs []Program) []Program {
	isOwn := map[string]bool{}
	for _, p := range programs {
		if !p.isStock {
			isOwn[p.Name] = true
		}
	}
	isReplaced := func(p Program) bool { return p.isStock && isOwn[p.Name] }
	return slices.DeleteFunc(slices.Clone(programs), isReplaced)
}

// declarations copies programs into the engine's own type.
func declarations(programs []Program) []command.Declaration {
	var all []command.Declaration
	for _, p := range programs {
		declaration := command.Declaration{
			Name:         p.Name,
			Flags:        p.Flags,
			Options:      map[string]command.Arg{},
			OptionsFirst: p.OptionsFirst,
			Rest:         p.Rest.rule,
			MaxRest:      p.MaxRest,
			Subcommands:  declarations(p.Subcommands),
			Special:      p.special,
			IsOptional:   p.isStock,
			FollowsCd:    p.isStock || p.FollowsCd,
		}
		for names, arg := range p.Options {
			declaration.Options[names] = arg.rule
		}
		for _, arg := range p.Operands {
			declaration.Operands = append(declaration.Operands, arg.rule)
		}
		all = append(all, declaration)
	}
	return all
}
