package command

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The shell parser recurses, and has no limit of its own.
const (
	maxLineBytes = 16 << 10
	maxNesting   = 64
)

const (
	maxParserMessage = 120 // bytes of the parser's error in a refusal
	byteOrderMark    = "\uFEFF"
)

// A pipe is the commands that | joins.
type pipe []simpleCommand

// A simpleCommand has at least one word, of which the first names the program.
type simpleCommand struct {
	words       []word
	mergeErrors bool // 2>&1
	dropErrors  bool // 2>/dev/null
}

// parseLine returns the pipes that && joins. It takes the small part of bash's syntax that needs
// no shell to run, and refuses every other node of the syntax tree.
func parseLine(line string, maxCommands int) ([]pipe, error) {
	statement, err := parseStatement(line)
	if err != nil {
		return nil, err
	}
	pipes, err := pipesOf(statement)
	if err != nil {
		return nil, err
	}
	commands := 0
	for _, pipe := range pipes {
		commands += len(pipe)
	}
	if commands > maxCommands {
		return nil, refuse.New(sinksafe.CodeTooLarge, "the line has more than %d commands", maxCommands)
	}
	return pipes, nil
}

// parseStatement returns the syntax tree of a line that holds exactly one statement.
func parseStatement(line string) (*syntax.Stmt, error) {
	if len(line) > maxLineBytes {
		return nil, refuse.TooLarge("the command line", maxLineBytes)
	}
	line = strings.TrimPrefix(line, byteOrderMark)
	line = strings.TrimRight(line, "\r\n")
	if !utf8.ValidString(line) || strings.ContainsFunc(line, isForbiddenControl) {
		return nil, refuse.New(sinksafe.CodeSyntax, `the command line has a control character or invalid UTF-8; write a carriage return as $'\r'`)
	}
	if nestingOf(line) > maxNesting {
		return nil, refuse.New(sinksafe.CodeTooDeep, "the command line has more than %d brackets open", maxNesting)
	}

	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	switch {
	case syntax.IsIncomplete(err):
		return nil, refuse.New(sinksafe.CodeTruncated, "the command line is cut short: %s", refuse.Clip(err.Error(), maxParserMessage))
	case err != nil:
		return nil, refuse.New(sinksafe.CodeSyntax, "invalid command line: %s", refuse.Clip(err.Error(), maxParserMessage))
	case len(file.Stmts) == 0:
		return nil, refuse.New(sinksafe.CodeSyntax, "the command line is empty")
	case len(file.Stmts) > 1:
		return nil, unsupported("a list with ;, & or a new line", "join commands with &&, or send them one at a time")
	}
	return file.Stmts[0], nil
}

func isForbiddenControl(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' }

// nestingOf returns the most brackets that are open at once, whether or not they are quoted.
func nestingOf(line string) int {
	depth := 0
	deepest := 0
	for _, c := range line {
		switch c {
		case '(', '{', '[':
			depth++
		case ')', '}', ']':
			depth = max(depth-1, 0)
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// pipesOf returns the pipes of a statement, of which there is at least one.
func pipesOf(statement *syntax.Stmt) ([]pipe, error) {
	inBackground := statement.Background || statement.Coprocess || statement.Disown
	if inBackground || statement.Negated {
		return nil, unsupported("& or !", "run the command plainly, and read its exit code")
	}
	switch node := statement.Cmd.(type) {
	case *syntax.CallExpr:
		command, err := simpleCommandOf(node, statement.Redirs)
		if err != nil {
			return nil, err
		}
		return []pipe{{command}}, nil
	case *syntax.BinaryCmd:
		isSupported := node.Op == syntax.AndStmt || node.Op == syntax.Pipe
		if !isSupported || len(statement.Redirs) > 0 {
			return nil, unsupported(node.Op.String(), "use && or |, or send the commands one at a time")
		}
		return pipesOfBinary(node)
	}
	return nil, unsupported("a loop, condition, group, subshell or declaration", "use simple commands, joined by | or &&")
}

// pipesOfBinary returns the pipes of X && Y, or of X | Y.
func pipesOfBinary(node *syntax.BinaryCmd) ([]pipe, error) {
	left, err := pipesOf(node.X)
	if err != nil {
		return nil, err
	}
	right, err := pipesOf(node.Y)
	if err != nil {
		return nil, err
	}
	if node.Op == syntax.Pipe { // the pipes on either side of it are one
		last := len(left) - 1
		left[last] = append(left[last], right[0]...)
		right = right[1:]
	}
	return append(left, right...), nil
}

func simpleCommandOf(call *syntax.CallExpr, redirects []*syntax.Redirect) (simpleCommand, error) {
	if len(call.Assigns) > 0 {
		return simpleCommand{}, unsupported("setting a variable", "write its value where it is needed")
	}
	var command simpleCommand
	for _, redirect := range redirects { // the last one wins, as in a shell
		command.mergeErrors = redirectsErrors(redirect, syntax.DplOut, "1")
		command.dropErrors = redirectsErrors(redirect, syntax.RdrOut, "/dev/null")
		if !command.mergeErrors && !command.dropErrors {
			return simpleCommand{}, unsupported("a redirection other than 2>/dev/null and 2>&1", "output comes back to you, and input can come from cat FILE |")
		}
	}
	for _, arg := range call.Args {
		word, err := wordOf(arg)
		if err != nil {
			return simpleCommand{}, err
		}
		command.words = append(command.words, word)
	}
	return command, nil
}

// redirectsErrors reports whether a redirection sends the standard error to a target, by an operator.
func redirectsErrors(redirect *syntax.Redirect, operator syntax.RedirOperator, target string) bool {
	isStandardError := redirect.N != nil && redirect.N.Value == "2"
	return isStandardError && redirect.Op == operator && redirect.Word.Lit() == target
}

func unsupported(what, hint string) error {
	return refuse.New(sinksafe.CodeUnsupported, "%s is not available; %s", what, hint)
}
