package command

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Declaration lists all that a line may give one program. See allowlist.Program for the fields.
type Declaration struct {
	Name         string
	Flags        string
	Options      map[string]Arg
	OptionsFirst bool
	Operands     []Arg
	Rest         Arg
	MaxRest      int
	Subcommands  []Declaration
	FollowsCd    bool
	Special      Special
	IsOptional   bool // if it is not installed, a line that names it is refused
}

// Equal reports whether two declarations surely accept the same.
func (d Declaration) Equal(other Declaration) bool {
	return d.Name == other.Name &&
		d.Flags == other.Flags &&
		maps.EqualFunc(d.Options, other.Options, Arg.Equal) &&
		d.OptionsFirst == other.OptionsFirst &&
		slices.EqualFunc(d.Operands, other.Operands, Arg.Equal) &&
		d.Rest.Equal(other.Rest) &&
		d.MaxRest == other.MaxRest &&
		slices.EqualFunc(d.Subcommands, other.Subcommands, Declaration.Equal) &&
		d.FollowsCd == other.FollowsCd &&
		d.Special == other.Special &&
		d.IsOptional == other.IsOptional
}

// A Special is a well-known program that needs more than its declaration: its own way to read
// arguments (invocation.read), its own plan (plan), or a probe (probes).
type Special uint8

// The special programs.
const (
	Ordinary Special = iota
	Cd
	Du
	Echo
	False
	Find
	Grep
	Ls
	Printf
	Pwd
	Rg
	Sed
	Stat
	Tail
	Test
	True
)

// isBuiltin reports whether the command is carried out with no program.
func (s Special) isBuiltin() bool { return s == Cd || s == False || s == Pwd || s == True }

// A program is a declaration that is valid, and shares nothing with its author.
type program struct {
	followsCd    bool
	name         string
	flags        []string
	options      map[string]Arg // by each of their names
	optionsFirst bool
	operands     []Arg
	rest         Arg
	maxRest      int
	subcommands  Programs
	special      Special
	installed    installation
}

// Programs holds programs by name.
type Programs map[string]*program

// Compile checks the declarations, and probes those special programs that have a probe.
func Compile(declarations []Declaration) (Programs, error) {
	programs := Programs{}
	for _, declaration := range declarations {
		if programs[declaration.Name] != nil {
			return nil, fmt.Errorf("program %q: it is listed twice", declaration.Name)
		}
		compiled, err := compileProgram(declaration)
		if err != nil {
			return nil, fmt.Errorf("program %q: %w", declaration.Name, err)
		}
		programs[declaration.Name] = compiled
	}
	return programs, nil
}

func compileProgram(d Declaration) (*program, error) {
	options, err := splitOptions(d.Options)
	if err != nil {
		return nil, err
	}
	p := &program{
		name:         d.Name,
		flags:        strings.Fields(d.Flags),
		options:      options,
		optionsFirst: d.OptionsFirst,
		operands:     slices.Clone(d.Operands),
		rest:         d.Rest,
		maxRest:      d.MaxRest,
		special:      d.Special,
		followsCd:    d.FollowsCd,
	}
	for _, name := range p.optionNames() {
		if !optionName.MatchString(name) {
			return nil, fmt.Errorf("%q is not an option's name", name)
		}
	}
	err = checkDeclaration(d)
	if err != nil {
		return nil, err
	}
	p.installed, err = probeInstalled(d)
	if err != nil {
		return nil, err
	}
	p.subcommands, err = Compile(d.Subcommands)
	if err != nil {
		return nil, err
	}
	return p, nil
}

var optionName = regexp.MustCompile(`\A--?[^-=][^=,]*\z`)

// splitOptions gives each of the names in a key its own entry.
func splitOptions(declared map[string]Arg) (map[string]Arg, error) {
	options := map[string]Arg{}
	for names, arg := range declared {
		for name := range strings.FieldsSeq(names) {
			_, isRepeated := options[name]
			switch {
			case isRepeated:
				return nil, fmt.Errorf("the option %s is listed twice", name)
			case arg.Kind == None:
				return nil, fmt.Errorf("the option %s has no kind of value", name)
			case arg.Kind == Tree:
				return nil, fmt.Errorf("the option %s cannot take a TreeArg, which is only for operands", name)
			}
			options[name] = arg
		}
	}
	return options, nil
}

func checkDeclaration(d Declaration) error {
	hasOperands := len(d.Operands) > 0 || d.Rest.Kind != None
	switch {
	case d.Name == "":
		return errors.New("it has no name")
	case strings.HasPrefix(d.Name, "-"):
		return errors.New("a name must not start with a dash")
	case strings.ContainsAny(d.Name, " \t\n"):
		return errors.New("a name is one word; a second word goes in Subcommands")
	case hasKind(d.Operands, None):
		return errors.New("an operand has no kind")
	case len(d.Subcommands) > 0 && hasOperands:
		return errors.New("it has subcommands, so its operands belong to them")
	}
	return nil
}

func hasKind(args []Arg, kind Kind) bool {
	for _, arg := range args {
		if arg.Kind == kind {
			return true
		}
	}
	return false
}

// runsOnlyAtTop reports whether a cd must not move the program: it is not known to be safe
// elsewhere, or its name would there be that of another.
func (p *program) runsOnlyAtTop() bool { return !p.followsCd || p.isRelative() }

// isRelative reports whether the program is found from the working directory, as ./build is.
func (p *program) isRelative() bool {
	return filepath.Base(p.name) != p.name && !filepath.IsAbs(p.name)
}

// hasFlag reports whether name is an option that may be given without a value.
func (p *program) hasFlag(name string) bool { return slices.Contains(p.flags, name) }

// takesValue reports whether name is an option that may be given with a value.
func (p *program) takesValue(name string) bool {
	_, isListed := p.options[name]
	return isListed
}

// optionNames returns the names of all flags and options. Short ones come first, since a
// refusal has room for only some.
func (p *program) optionNames() []string {
	names := slices.AppendSeq(slices.Clone(p.flags), maps.Keys(p.options))
	slices.SortFunc(names, shortFirst)
	return slices.Compact(names)
}

func shortFirst(a, b string) int {
	const afterLetters = "~"
	a = strings.Replace(a, "--", afterLetters, 1)
	b = strings.Replace(b, "--", afterLetters, 1)
	return strings.Compare(a, b)
}

// substitutes says what does the job of a program that models often ask for.
var substitutes = map[string]struct{ program, hint string }{
	"ag":      {"grep", "grep -rnE"},
	"awk":     {"cut", "cut, grep or sed"},
	"fd":      {"find", "find"},
	"hexdump": {"od", "od -c"},
	"jq":      {"grep", "grep or cat"},
	"rg":      {"grep", "grep -rnE, with --include='*.go' in place of -g or -t"},
	"tree":    {"find", "find or ls -R"},
	"xargs":   {"grep", "a glob, or grep -r --include='*.go'"},
	"xxd":     {"od", "od -c"},
}

// find returns the program with a name. Its role is "program" or "subcommand", for the refusal.
func (programs Programs) find(role, name string) (*program, error) {
	if programs.has(name) {
		return programs[name], nil
	}
	if name == "cd" {
		return nil, refuse.New(sinksafe.CodeNotListed, "cd is not available; commands run in the top folder, so give paths from there")
	}
	instead := programs.choices()
	substitute := substitutes[name]
	if programs.has(substitute.program) {
		instead = substitute.hint
	}
	return nil, refuse.New(sinksafe.CodeNotListed, "the %s %s is not available; use %s", role, refuse.Quote(name), instead)
}

// has reports whether a line may name a program.
func (programs Programs) has(name string) bool {
	found, isListed := programs[name]
	return isListed && !found.installed.isMissing
}

// available returns the names that a line may use, in order.
func (programs Programs) available() []string {
	var names []string
	for name := range programs {
		if programs.has(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// choices lists the names for a refusal.
func (programs Programs) choices() string { return refuse.List(programs.available()) }
