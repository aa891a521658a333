package command

import (
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The operators of test, by what they do with their operands. Every name goes to the root, whose
// refusal does not depend on whether a denied file exists.
var (
	testOfFile    = []string{"-d", "-e", "-f", "-h", "-L", "-r", "-s", "-w", "-x"}
	testOfText    = []string{"-n", "-z"}
	testOfFiles   = []string{"-ef", "-nt", "-ot"}
	testOfTexts   = []string{"=", "==", "!="}
	testOfNumbers = []string{"-eq", "-ge", "-gt", "-le", "-lt", "-ne"}

	testNumber = Matching(`-?[0-9]{1,18}`, "a number")
)

// readTest reads the arguments of test or [. It takes only the forms whose meaning POSIX fixes by
// their number of arguments. With -a, -o or parentheses, programs differ on which one is a name.
func (in *invocation) readTest(args []string) error {
	expression := args
	if in.program.name == "[" {
		if len(args) == 0 || args[len(args)-1] != "]" {
			return refuse.New(sinksafe.CodeSyntax, "[ needs a ] at its end, after a space")
		}
		expression = args[:len(args)-1]
	}
	rules, isKnown := testRules(expression)
	if !isKnown {
		return refuse.New(sinksafe.CodeNotListed, "%s takes one test, such as -f FILE, ! -d FOLDER, -n TEXT, A = B or 1 -lt 2; join several with && or ||", in.program.name)
	}
	return in.readOperands(args, rules)
}

// testRules returns the rule for each argument of an expression.
func testRules(args []string) (rules []Arg, isKnown bool) {
	const maxArgs = 4
	text := Arg{Kind: Text}
	name := Arg{Kind: Path}
	switch count := len(args); {
	case count <= 1:
		return slices.Repeat([]Arg{text}, count), true
	case count == 2 && slices.Contains(testOfFile, args[0]):
		return []Arg{text, name}, true
	case count == 2 && slices.Contains(testOfText, args[0]):
		return []Arg{text, text}, true
	case count == 3 && slices.Contains(testOfFiles, args[1]):
		return []Arg{name, text, name}, true
	case count == 3 && slices.Contains(testOfTexts, args[1]):
		return []Arg{text, text, text}, true
	case count == 3 && slices.Contains(testOfNumbers, args[1]):
		return []Arg{testNumber, text, testNumber}, true
	case count <= maxArgs && args[0] == "!":
		negated, isKnown := testRules(args[1:])
		return append([]Arg{text}, negated...), isKnown
	}
	return nil, false
}
