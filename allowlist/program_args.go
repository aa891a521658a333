package allowlist

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// An invocation is one command, read by the rules of its program.
type invocation struct {
	dir      Dir
	program  *program
	head     []string // the program, and any subcommands with the options before them
	options  []option
	operands []operand
	dashes   int // how many operands come before --, or -1
}

type option struct {
	name, value string
	args        []string // as the program gets it
}

type operand struct {
	text string
	kind argKind
	path Path
}

func (in *invocation) read(p *program, args []string) error {
	in.program, in.head, in.options = p, append(in.start(), p.Name), nil
	return p.read(in, args)
}

// start returns the arguments that come before the operands.
func (in *invocation) start() []string {
	args := slices.Clone(in.head)
	for _, o := range in.options {
		args = append(args, o.args...)
	}
	return args
}

func (in *invocation) has(names string) bool {
	return slices.ContainsFunc(in.options, func(o option) bool { return o.is(names) })
}

func (o option) is(names string) bool { return slices.Contains(strings.Fields(names), o.name) }

func (in *invocation) getopt(args []string) error {
	p := in.program
	operands, err := in.readOptions(args)
	switch {
	case err != nil:
		return err
	case len(p.subcommands) == 0:
		return in.readOperands(operands, p.Operands)
	case len(operands) == 0 || in.dashes >= 0:
		return refuse.New(sinksafe.CodeNotListed, "%s needs a subcommand: %s", p.Name, refuse.List(slices.Sorted(maps.Keys(p.subcommands))))
	}
	sub, err := p.subcommands.find("subcommand", operands[0])
	if err != nil {
		return err
	}
	return in.read(sub, operands[1:])
}

// readOptions returns the operands.
func (in *invocation) readOptions(args []string) (operands []string, err error) {
	for len(args) > 0 && err == nil {
		arg := args[0]
		switch args = args[1:]; {
		case arg == "--":
			in.dashes = len(operands)
			return append(operands, args...), nil
		case len(arg) > 1 && arg[0] == '-':
			args, err = in.readOption(arg, args)
		case in.program.OptionsFirst || len(in.program.subcommands) > 0:
			return append([]string{arg}, args...), nil
		default:
			operands = append(operands, arg)
		}
	}
	return operands, err
}

// readOption reads one argument, and its value from next if it needs one.
func (in *invocation) readOption(arg string, next []string) (rest []string, err error) {
	p := in.program
	name, value, attached := strings.Cut(arg, "=")
	_, valued := p.options[name]
	switch {
	case slices.Contains(p.flags, arg) && arg != "-NUM", slices.Contains(p.flags, "-NUM") && strings.Trim(arg[1:], "0123456789") == "":
		in.options = append(in.options, option{name: arg, args: []string{arg}})
		return next, nil
	case valued && len(name) > 2:
		return in.readValue(name, "=", value, attached, next)
	case arg[1] == '-':
		return nil, in.unlisted(name)
	}
	for cluster := arg[1:]; cluster != ""; {
		_, size := utf8.DecodeRuneInString(cluster)
		name, cluster = "-"+cluster[:size], cluster[size:]
		if _, valued := p.options[name]; valued && (cluster != "" || !slices.Contains(p.flags, name)) {
			return in.readValue(name, "", cluster, cluster != "", next)
		}
		if !slices.Contains(p.flags, name) {
			return nil, in.unlisted(name)
		}
		in.options = append(in.options, option{name: name, args: []string{name}})
	}
	return next, nil
}

func (in *invocation) readValue(name, glue, value string, attached bool, next []string) (rest []string, err error) {
	if !attached {
		if len(next) == 0 {
			return nil, refuse.New(sinksafe.CodeInvalidValue, "%s %s needs a value", in.program.Name, name)
		}
		value, next = next[0], next[1:]
	}
	checked, err := in.check(in.program.options[name], value)
	args := []string{name, checked.text}
	// Apart from a long option, a value that is optional would become an operand.
	if attached && checked.text != "" || strings.HasPrefix(name, "--") {
		args = []string{name + glue + checked.text}
	}
	in.options = append(in.options, option{name, checked.text, args})
	return next, err
}

func (in *invocation) unlisted(name string) error {
	p, choices := in.program, "none"
	if names := p.optionNames(); len(names) > 0 {
		choices = refuse.List(names)
	}
	return refuse.New(sinksafe.CodeNotListed, "the option %s is not available; %s takes %s. Put -- before an operand that starts with a dash",
		refuse.Quote(name), p.Name, choices)
}

func (in *invocation) readOperands(args []string, required []Arg) error {
	p := in.program
	switch extra := len(args) - len(required); {
	case extra < 0:
		return refuse.New(sinksafe.CodeInvalidValue, "%s needs at least %d operands", p.Name, len(required))
	case extra == 0 && p.Rest.kind == treeArg && !slices.ContainsFunc(required, func(a Arg) bool { return a.kind == treeArg }):
		// Left to itself, it might search the working folder.
		return refuse.New(sinksafe.CodeInvalidValue, "%s needs a file or a folder, such as ., or - for its input", p.Name)
	case extra > 0 && p.Rest.kind == noArg, p.MaxRest > 0 && extra > p.MaxRest:
		return refuse.New(sinksafe.CodeInvalidValue, "%s takes at most %d operands", p.Name, len(required)+p.MaxRest)
	}
	for i, arg := range args {
		kind := p.Rest
		if i < len(required) {
			kind = required[i]
		}
		checked, err := in.check(kind, arg)
		if err != nil {
			return err
		}
		in.operands = append(in.operands, checked)
	}
	return nil
}

// check leaves a path as it was spelt, since programs print it.
func (in *invocation) check(arg Arg, value string) (o operand, err error) {
	o = operand{text: value, kind: arg.kind}
	if arg.kind == textArg {
		o.text, err = arg.accept(value)
		return o, err
	}
	if value == "-" && arg.kind != writableArg && !in.dir.exists(value) { // the standard input
		return o, nil
	}
	switch o.path, err = in.dir.Check(value); {
	case err != nil:
	case o.path.folder && (arg.kind == fileArg || arg.kind == writableArg):
		err = refuse.New(sinksafe.CodeFileType, "%s is a folder; name a file", refuse.Quote(value))
	case o.path.folder && arg.kind == treeArg && value[0] == '-': // the names below it would be options
		o.text = "./" + value
	case strings.HasSuffix(value, "//"): // programs differ in how they join a name to it
		err = refuse.New(sinksafe.CodeInvalidPath, "%s must not end in two slashes", refuse.Quote(value))
	case arg.kind == writableArg:
		err = o.path.writableByProgram()
	}
	return o, err
}

// planTrees returns the one run of an ordinary program.
func planTrees(in *invocation, l *lister) ([][]string, error) {
	args := in.start()
	trees, files := 0, 0
	for i, o := range in.operands {
		if i == in.dashes {
			args = append(args, "--")
		}
		before := len(args)
		if o.kind != treeArg || !o.path.folder {
			args = append(args, o.text)
		} else if err := l.descend(o.path, o.text, 1, func(name string, e entry, _ int) bool {
			if e.refusal == nil && e.Type().IsRegular() {
				args = append(args, name)
			}
			return e.IsDir()
		}); err != nil {
			return nil, err
		}
		if o.kind == treeArg {
			trees, files = trees+1, files+len(args)-before
		}
	}
	if trees > 0 && files == 0 { // it might search the working folder instead
		return nil, nil
	}
	return [][]string{args}, nil
}
