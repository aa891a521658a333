package command

import (
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// anyNumber stands among a program's flags for all such as -5.
const anyNumber = "-NUM"

// read holds arguments to the declaration of a program or a subcommand. What came before it joins the head.
func (in *invocation) read(p *program, args []string) error {
	in.head = append(in.headAndOptions(), p.name)
	in.options = nil
	in.program = p

	switch p.special {
	case Cd:
		return in.readCd(args)
	case Echo:
		return in.readEcho(args)
	case Find:
		return in.readFind(args)
	case Grep:
		return in.readGrep(args)
	case Printf:
		return in.readPrintf(args)
	case Rg:
		return in.readRg(args)
	case Sed:
		return in.readSed(args)
	case Tail:
		return in.readTail(args)
	case Test:
		return in.readTest(args)
	case True, False:
		return nil // they ignore their arguments
	default:
		return in.readAsGetopt(args)
	}
}

// readEcho takes every argument as text, as echo does with any that it does not know.
func (in *invocation) readEcho(args []string) error {
	asksAboutEcho := len(args) == 1 && (args[0] == "--help" || args[0] == "--version")
	if asksAboutEcho { // the program would answer, where bash's own echo prints the word
		return refuse.New(sinksafe.CodeNotListed, "echo cannot print %s alone", args[0])
	}
	return in.readOperands(args, nil)
}

// readTail refuses +1f, which is an old way to write -f.
func (in *invocation) readTail(args []string) error {
	for _, arg := range args {
		if strings.HasPrefix(arg, "+") && strings.HasSuffix(arg, "f") {
			return in.program.unlistedOption(arg)
		}
	}
	return in.readAsGetopt(args)
}

// readAsGetopt reads arguments as getopt_long(3) would, but takes no abbreviation.
func (in *invocation) readAsGetopt(args []string) error {
	p := in.program
	operands, err := in.readOptions(args)
	if err != nil {
		return err
	}
	if len(p.subcommands) == 0 {
		return in.readOperands(operands, p.operands)
	}
	if len(operands) == 0 || in.endOfOptionsAt != notGiven {
		return refuse.New(sinksafe.CodeNotListed, "%s needs a subcommand: %s", p.name, p.subcommands.choices())
	}
	subcommand, err := p.subcommands.find("subcommand", operands[0])
	if err != nil {
		return err
	}
	return in.read(subcommand, operands[1:])
}

// readOptions reads the options among args, and returns the others, unchecked.
func (in *invocation) readOptions(args []string) ([]string, error) {
	stopsAtOperand := in.program.optionsFirst || len(in.program.subcommands) > 0
	var operands []string
	for len(args) > 0 {
		arg := args[0]
		isOption := len(arg) > 1 && arg[0] == '-'
		switch {
		case arg == endOfOptions:
			in.endOfOptionsAt = len(operands)
			return append(operands, args[1:]...), nil
		case isOption:
			rest, err := in.readOption(arg, args[1:])
			if err != nil {
				return nil, err
			}
			args = rest
		case stopsAtOperand:
			return args, nil
		default:
			operands = append(operands, arg)
			args = args[1:]
		}
	}
	return operands, nil
}

// readOption reads one argument that starts with a dash. Like the methods that it calls, it may
// take a value from the arguments that follow, and returns those that are left.
func (in *invocation) readOption(arg string, following []string) ([]string, error) {
	p := in.program
	isFlag := p.hasFlag(arg) && arg != anyNumber
	isNumber := p.hasFlag(anyNumber) && isDigits(arg[1:])
	if isFlag || isNumber {
		in.options = append(in.options, flag(arg))
		return following, nil
	}

	name, value, hasValue := strings.Cut(arg, "=")
	takesLongValue := len(name) > len("-n") && p.takesValue(name)
	switch {
	case takesLongValue && hasValue:
		return following, in.addValue(name, value, afterEquals)
	case takesLongValue:
		return in.readSeparateValue(name, following)
	case strings.HasPrefix(arg, "--"):
		return nil, p.unlistedOption(name)
	default:
		return in.readCluster(arg[1:], following)
	}
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

// readCluster reads short options that share a dash, as in -la. The first that takes a value
// takes the rest of the cluster, as in -rn5.
func (in *invocation) readCluster(letters string, following []string) ([]string, error) {
	p := in.program
	for letters != "" {
		_, size := utf8.DecodeRuneInString(letters)
		name := "-" + letters[:size]
		letters = letters[size:]
		switch {
		case p.takesValue(name) && letters != "":
			return following, in.addValue(name, letters, attached)
		case p.hasFlag(name):
			in.options = append(in.options, flag(name))
		case p.takesValue(name):
			return in.readSeparateValue(name, following)
		default:
			return nil, p.unlistedOption(name)
		}
	}
	return following, nil
}

// readSeparateValue takes an option's value from the next argument.
func (in *invocation) readSeparateValue(name string, following []string) ([]string, error) {
	if len(following) == 0 {
		return nil, refuse.New(sinksafe.CodeInvalidValue, "%s %s needs a value", in.program.name, name)
	}
	return following[1:], in.addValue(name, following[0], separate)
}

// A valueForm is how the model wrote an option's value.
type valueForm uint8

const (
	separate    valueForm = iota // -n 5
	attached                     // -n5
	afterEquals                  // --lines=5
)

// addValue checks an option's value, and adds the option.
func (in *invocation) addValue(name, value string, form valueForm) error {
	checked, err := in.program.options[name].check(in, value)
	if err != nil {
		return err
	}
	args := spellOption(name, checked.text, form)
	in.options = append(in.options, option{name: name, value: checked.text, args: args})
	return nil
}

// spellOption keeps a value in the same argument as its option wherever it can. If the program
// takes the value as optional, one that stands apart would become an operand.
func spellOption(name, value string, form valueForm) []string {
	switch {
	case strings.HasPrefix(name, "--"):
		return []string{name + "=" + value}
	case form == separate, value == "":
		return []string{name, value}
	case form == afterEquals:
		return []string{name + "=" + value}
	default:
		return []string{name + value}
	}
}

func (p *program) unlistedOption(name string) error {
	choices := "none"
	names := p.optionNames()
	if len(names) > 0 {
		choices = refuse.List(names)
	}
	return refuse.New(sinksafe.CodeNotListed, "the option %s is not available; %s takes %s. Put -- before an operand that starts with a dash",
		refuse.Quote(name), p.name, choices)
}

// readOperands checks the first operands by the required rules, and any others by the program's rest.
func (in *invocation) readOperands(args []string, required []Arg) error {
	err := in.program.checkOperandCount(len(args), required)
	if err != nil {
		return err
	}
	for i, arg := range args {
		rule := in.program.rest
		if i < len(required) {
			rule = required[i]
		}
		checked, err := rule.check(in, arg)
		if err != nil {
			return err
		}
		in.operands = append(in.operands, checked)
	}
	return nil
}

func (p *program) checkOperandCount(count int, required []Arg) error {
	extra := count - len(required)
	if extra < 0 {
		return refuse.New(sinksafe.CodeInvalidValue, "%s needs at least %d operands", p.name, len(required))
	}
	lacksTree := extra == 0 && p.rest.Kind == Tree && !hasKind(required, Tree)
	if lacksTree { // left to itself, the program might search the working directory
		return refuse.New(sinksafe.CodeInvalidValue, "%s needs a file or a folder, such as ., or - for its input", p.name)
	}
	takesNoExtra := p.rest.Kind == None
	isOverLimit := p.maxRest > 0 && extra > p.maxRest
	if extra > 0 && (takesNoExtra || isOverLimit) {
		return refuse.New(sinksafe.CodeInvalidValue, "%s takes at most %d operands", p.name, len(required)+p.maxRest)
	}
	return nil
}
