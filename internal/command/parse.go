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
type pipe struct {
	commands []simpleCommand
	runsIf   condition
}

// A condition says when a pipe runs, by the exit code of the last one that did. Since && and ||
// bind alike and from the left, a line needs no more structure than that.
type condition uint8

const (
	always       condition = iota // first, or after ; or a newline
	afterSuccess                  // &&
	afterFailure                  // ||
)

func (c condition) holds(succeeded bool) bool {
	switch c {
	case afterSuccess:
		return succeeded
	case afterFailure:
		return !succeeded
	default:
		return true
	}
}

// A simpleCommand has at least one word, of which the first names the program.
type simpleCommand struct {
	words []word
	streams
	isPiped bool // it reads what the command before it writes
}

// parseLine returns the pipes of a line in order. It takes the small part of bash's syntax that
// needs no shell to run, and refuses every other node of the syntax tree.
func parseLine(line string, maxCommands int) ([]pipe, error) {
	statements, err := parseStatements(line)
	if err != nil {
		return nil, err
	}
	var pipes []pipe
	for _, statement := range statements {
		more, err := pipesOf(statement)
		if err != nil {
			return nil, err
		}
		pipes = append(pipes, more...)
	}
	commands := 0
	for _, pipe := range pipes {
		commands += len(pipe.commands)
	}
	if commands > maxCommands {
		return nil, refuse.New(sinksafe.CodeTooLarge, "the line has more than %d commands", maxCommands)
	}
	return pipes, nil
}

// parseStatements returns the syntax trees of a line, of which there is at least one.
func parseStatements(line string) ([]*syntax.Stmt, error) {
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

	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	switch {
	case syntax.IsIncomplete(err):
		return nil, refuse.New(sinksafe.CodeTruncated, "the command line is cut short: %s", refuse.Clip(err.Error(), maxParserMessage))
	case err != nil:
		return nil, refuse.New(sinksafe.CodeSyntax, "invalid command line: %s", refuse.Clip(err.Error(), maxParserMessage))
	case len(file.Stmts) == 0:
		return nil, refuse.New(sinksafe.CodeSyntax, "the command line is empty")
	}
	if hasContinuedComment(file) {
		return nil, unsupported("a backslash at the end of a comment", "remove it")
	}
	return file.Stmts, nil
}

// hasContinuedComment reports whether a comment ends in a backslash. The parser may then join the
// next line to the command before it, which bash does not.
func hasContinuedComment(file *syntax.File) bool {
	found := false
	syntax.Walk(file, func(node syntax.Node) bool {
		comment, isComment := node.(*syntax.Comment)
		if isComment && strings.HasSuffix(comment.Text, "\\\n") {
			found = true
		}
		return !found
	})
	return found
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
		return []pipe{{commands: []simpleCommand{command}}}, nil
	case *syntax.BinaryCmd:
		if node.Op == syntax.PipeAll || len(statement.Redirs) > 0 {
			return nil, unsupported(node.Op.String(), "use 2>&1 |")
		}
		return pipesOfBinary(node)
	}
	return nil, unsupported("a loop, condition, group, subshell or declaration", "use simple commands, joined by |, &&, || or ;")
}

// pipesOfBinary returns the pipes of X && Y, X || Y or X | Y.
func pipesOfBinary(node *syntax.BinaryCmd) ([]pipe, error) {
	left, err := pipesOf(node.X)
	if err != nil {
		return nil, err
	}
	right, err := pipesOf(node.Y)
	if err != nil {
		return nil, err
	}
	switch node.Op {
	case syntax.AndStmt:
		right[0].runsIf = afterSuccess
	case syntax.OrStmt:
		right[0].runsIf = afterFailure
	default: // the pipes on either side of | are one
		last := len(left) - 1
		right[0].commands[0].isPiped = true
		left[last].commands = append(left[last].commands, right[0].commands...)
		right = right[1:]
	}
	return append(left, right...), nil
}

func simpleCommandOf(call *syntax.CallExpr, redirects []*syntax.Redirect) (simpleCommand, error) {
	if len(call.Assigns) > 0 {
		return simpleCommand{}, unsupported("setting a variable", "write its value where it is needed")
	}
	streams, err := streamsOf(redirects)
	if err != nil {
		return simpleCommand{}, err
	}
	command := simpleCommand{streams: streams}
	for _, arg := range call.Args {
		word, err := wordOf(arg)
		if err != nil {
			return simpleCommand{}, err
		}
		command.words = append(command.words, word)
	}
	return command, nil
}

func unsupported(what, hint string) error {
	return refuse.New(sinksafe.CodeUnsupported, "%s is not available; %s", what, hint)
}
