package command

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/fsroot"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Kind says what a program does with an operand, or with an option's value.
type Kind uint8

// The kinds. All after Text are names, which the root must accept.
const (
	None     Kind = iota
	Text          // the program does not open it
	Path          // a file to read, or a directory that the program does not look into
	File          // a file to read
	Writable      // a file that the program may change
	Tree          // a file to read, or a directory to replace by the files below it
)

// An Arg is the rule for an operand, or for an option's value. The zero Arg is none.
type Arg struct {
	Kind Kind
	// Accept returns what the program gets for a Text. If it is nil, that is any text as it is.
	Accept func(string) (string, error)

	identity string // the same for rules whose Accept is
}

// Equal reports whether two rules surely accept the same. Functions cannot be compared, so a rule
// with an Accept from outside this package equals none.
func (a Arg) Equal(b Arg) bool {
	return a.isComparable() && b.isComparable() && a.Kind == b.Kind && a.identity == b.identity
}

func (a Arg) isComparable() bool { return a.Accept == nil || a.identity != "" }

// Matching returns the rule for text that a regular expression matches as a whole. A refusal
// says that the text must be what the description says.
func Matching(expression, description string) Arg {
	whole := regexp.MustCompile(`\A(?:` + expression + `)\z`)
	accept := func(text string) (string, error) {
		if !whole.MatchString(text) {
			return "", refuse.New(sinksafe.CodeInvalidValue, "%s must be %s", refuse.Quote(text), description)
		}
		return text, nil
	}
	return Arg{Kind: Text, Accept: accept, identity: expression}
}

// standardInput is the name that programs take for their input.
const standardInput = "-"

// An operand is a value that an [Arg] has accepted.
type operand struct {
	kind Kind
	text string      // as the program gets it
	path fsroot.Path // zero for a Text and for the standard input
}

func (a Arg) check(in *invocation, value string) (operand, error) {
	if a.Kind != Text {
		return checkName(in, a.Kind, value)
	}
	if a.Accept == nil {
		return operand{kind: Text, text: value}, nil
	}
	text, err := a.Accept(value)
	if err != nil {
		return operand{}, err
	}
	return operand{kind: Text, text: text}, nil
}

// checkName leaves a name as the model spelt it, since programs print it.
func checkName(in *invocation, kind Kind, name string) (operand, error) {
	// If a file is called -, some programs would open it, so it is then checked as any other.
	if name == standardInput && kind != Writable && !in.dir.root.Has(in.dir.fromRoot(name)) {
		return operand{kind: kind, text: name}, nil
	}
	path, err := in.pathOf(name)
	if err != nil {
		return operand{}, err
	}

	mustBeFile := kind == File || kind == Writable
	if path.IsDir() && mustBeFile {
		return operand{}, refuse.New(sinksafe.CodeFileType, "%s is a folder; name a file", refuse.Quote(name))
	}
	if path.IsDir() && kind == Tree && strings.HasPrefix(name, "-") { // the names below it would be options
		return operand{kind: kind, text: "./" + name, path: path}, nil
	}
	if strings.HasSuffix(name, "//") { // programs differ in how they join a name to it
		return operand{}, refuse.New(sinksafe.CodeInvalidPath, "%s must not end in two slashes", refuse.Quote(name))
	}
	if kind == Writable {
		err = path.WritableByProgram()
		if err != nil {
			return operand{}, err
		}
	}
	return operand{kind: kind, text: name, path: path}, nil
}
