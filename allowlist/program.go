package allowlist

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/command"
	"github.com/sinksafe/sinksafe/internal/refuse"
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

	// These are for the few programs of ReadOnlyPrograms that need more.
	read  func(*invocation, []string) error
	plan  func(*invocation, *lister) ([][]string, error)
	probe command.Probe
}

// An Arg is the kind of an operand or of an option's value. The zero Arg is none.
type Arg struct {
	kind   argKind
	accept func(string) (string, error)
}

type argKind uint8

const (
	noArg argKind = iota
	textArg
	pathArg // this and the rest go through the Dir
	fileArg
	writableArg
	treeArg
)

// TextArg is any text, such as a pattern. It must be nothing that the program
// opens or runs.
func TextArg() Arg { return Arg{textArg, func(s string) (string, error) { return s, nil }} }

// NumberArg is digits, perhaps with a sign and a unit, as in +5 or 10K.
func NumberArg() Arg { return matching(`[-+]?[0-9]{1,18}([bkKMG]i?B?)?`, "a number") }

// RuleArg is what a rule accepts, such as a schema.Pattern or a [Set].
func RuleArg(rule interface{ Accept(string) (string, error) }) Arg {
	if rule == nil {
		return Arg{}
	}
	return Arg{textArg, rule.Accept}
}

// PathArg is a name in the Dir, of a file to read or of a folder that the program
// does not look into.
func PathArg() Arg { return Arg{kind: pathArg} }

// FileArg is like [PathArg], but never a folder.
func FileArg() Arg { return Arg{kind: fileArg} }

// WritableArg is like [FileArg], for a file that the program may change.
func WritableArg() Arg { return Arg{kind: writableArg} }

// TreeArg is an operand to read recursively. In place of a folder, the program gets
// the files below it that the Dir accepts, without following links. If there are
// none, it does not start.
func TreeArg() Arg { return Arg{kind: treeArg} }

func matching(pattern, what string) Arg {
	re := regexp.MustCompile(`\A(?:` + pattern + `)\z`)
	return Arg{textArg, func(s string) (string, error) {
		if !re.MatchString(s) {
			return "", refuse.New(sinksafe.CodeInvalidValue, "%s must be %s", refuse.Quote(s), what)
		}
		return s, nil
	}}
}

// A program is a Program that shares nothing with the caller.
type program struct {
	Program
	flags       []string
	options     map[string]Arg
	subcommands programSet
}

type programSet map[string]*program

func compilePrograms(programs []Program) (programSet, error) {
	set := programSet{}
	for _, p := range programs {
		compiled, err := compileProgram(p)
		if set[p.Name] != nil {
			err = errors.New("it is listed twice")
		}
		if err != nil {
			return nil, fmt.Errorf("program %q: %w", p.Name, err)
		}
		set[p.Name] = compiled
	}
	return set, nil
}

var optionName = regexp.MustCompile(`\A--?[^-=][^=,]*\z`)

func compileProgram(declared Program) (p *program, err error) {
	p = &program{Program: declared, flags: strings.Fields(declared.Flags), options: map[string]Arg{}}
	p.Operands = slices.Clone(p.Operands)
	if p.plan == nil {
		p.plan = planTrees
	}
	if p.read == nil {
		p.read = (*invocation).getopt
	}
	for names, arg := range p.Options {
		for name := range strings.FieldsSeq(names) {
			if _, twice := p.options[name]; twice || arg.kind == noArg || arg.kind == treeArg {
				return nil, fmt.Errorf("%s needs one kind of value, other than TreeArg", name)
			}
			p.options[name] = arg
		}
	}
	if i := slices.IndexFunc(p.optionNames(), func(name string) bool { return !optionName.MatchString(name) }); i >= 0 {
		return nil, fmt.Errorf("%q is not an option's name", p.optionNames()[i])
	}
	switch {
	case p.Name == "" || p.Name[0] == '-' || strings.ContainsAny(p.Name, " \t\n"):
		return nil, errors.New("that is not a name; a second word goes in Subcommands")
	case slices.ContainsFunc(p.Operands, func(a Arg) bool { return a.kind == noArg }):
		return nil, errors.New("an operand has no kind")
	case len(p.Subcommands) > 0 && (len(p.Operands) > 0 || p.Rest.kind != noArg):
		return nil, errors.New("it has subcommands, so its operands belong to them")
	}
	if p.probe != nil {
		err = command.Try(p.Name, p.probe)
		if err != nil {
			return nil, err
		}
	}
	p.subcommands, err = compilePrograms(p.Subcommands)
	return p, err
}

func (p *program) optionNames() []string {
	names := slices.AppendSeq(slices.Clone(p.flags), maps.Keys(p.options))
	// Short ones first, since a refusal has room for only some.
	slices.SortFunc(names, func(a, b string) int {
		return strings.Compare(strings.Replace(a, "--", "~", 1), strings.Replace(b, "--", "~", 1))
	})
	return slices.Compact(names)
}

func (set programSet) find(what, name string) (*program, error) {
	if p := set[name]; p != nil {
		return p, nil
	}
	if name == "cd" {
		return nil, refuse.New(sinksafe.CodeNotListed, "cd is not available; commands run in the top folder, so give paths from there")
	}
	return nil, refuse.New(sinksafe.CodeNotListed, "the %s %s is not available; use %s", what, refuse.Quote(name), refuse.List(slices.Sorted(maps.Keys(set))))
}
