// Package shline reads the small part of bash's syntax that needs no shell to run.
package shline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The parser recurses, and has no limit of its own.
const (
	maxBytes = 16 << 10
	maxDepth = 64
)

// A Command is a simple command, with at least one word.
type Command struct {
	Words                   []Word
	MergeErrors, DropErrors bool
}

func unsupported(what, hint string) error {
	return refuse.New(sinksafe.CodeUnsupported, "%s is not available; %s", what, hint)
}

// Parse returns the pipes that && joins. Its errors are rejections.
func Parse(line string, maxCommands int) ([][]Command, error) {
	if len(line) > maxBytes {
		return nil, refuse.TooLarge("the command line", maxBytes)
	}
	line = strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), "\r\n")
	if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' }) {
		return nil, refuse.New(sinksafe.CodeSyntax, `the command line has a control character or invalid UTF-8; write a carriage return as $'\r'`)
	}
	if depthOf(line) > maxDepth {
		return nil, refuse.New(sinksafe.CodeTooDeep, "the command line has more than %d brackets open", maxDepth)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	switch {
	case syntax.IsIncomplete(err):
		return nil, refuse.New(sinksafe.CodeTruncated, "the command line is cut short: %s", refuse.Clip(err.Error(), 120))
	case err != nil:
		return nil, refuse.New(sinksafe.CodeSyntax, "invalid command line: %s", refuse.Clip(err.Error(), 120))
	case len(file.Stmts) == 0:
		return nil, refuse.New(sinksafe.CodeSyntax, "the command line is empty")
	case len(file.Stmts) > 1:
		return nil, unsupported("a list with ;, & or a new line", "join commands with &&, or send them one at a time")
	}
	p := parser{steps: [][]Command{nil}, left: maxCommands}
	if err := p.statement(file.Stmts[0]); err != nil {
		return nil, err
	}
	if p.left < 0 {
		return nil, refuse.New(sinksafe.CodeTooLarge, "the line has more than %d commands", maxCommands)
	}
	return p.steps, nil
}

func depthOf(line string) (deepest int) {
	depth := 0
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

type parser struct {
	steps [][]Command
	left  int
}

func (p *parser) statement(s *syntax.Stmt) error {
	if s.Background || s.Coprocess || s.Negated || s.Disown {
		return unsupported("& or !", "run the command plainly, and read its exit code")
	}
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		return p.command(c, s.Redirs)
	case *syntax.BinaryCmd:
		if c.Op != syntax.AndStmt && c.Op != syntax.Pipe || len(s.Redirs) > 0 {
			return unsupported(c.Op.String(), "use && or |, or send the commands one at a time")
		}
		if err := p.statement(c.X); err != nil {
			return err
		}
		if c.Op == syntax.AndStmt {
			p.steps = append(p.steps, nil)
		}
		return p.statement(c.Y)
	}
	return unsupported("a loop, condition, group, subshell or declaration", "use simple commands, joined by | or &&")
}

func (p *parser) command(call *syntax.CallExpr, redirects []*syntax.Redirect) error {
	if len(call.Assigns) > 0 {
		return unsupported("setting a variable", "write its value where it is needed")
	}
	var c Command
	for _, r := range redirects {
		isErrors := r.N != nil && r.N.Value == "2"
		c.MergeErrors = isErrors && r.Op == syntax.DplOut && r.Word.Lit() == "1"
		c.DropErrors = isErrors && r.Op == syntax.RdrOut && r.Word.Lit() == "/dev/null"
		if !c.MergeErrors && !c.DropErrors {
			return unsupported("a redirection other than 2>/dev/null and 2>&1", "output comes back to you, and input can come from cat FILE |")
		}
	}
	for _, arg := range call.Args {
		word, err := readWord(arg)
		if err != nil {
			return err
		}
		c.Words = append(c.Words, word)
	}
	last := &p.steps[len(p.steps)-1]
	*last, p.left = append(*last, c), p.left-1
	return nil
}
