package textfile

import (
	"bytes"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// maxInstructions bounds the time that a pattern can take for one block.
const maxInstructions = 2000

// A Pattern is a regular expression for one line.
type Pattern struct {
	expression *regexp.Regexp

	// Every match holds one of the literals, if there are any. To look for them is many times faster.
	literals    []string
	ignoresCase bool // for some of the literals, which are then all folded
}

// CompilePattern reads the syntax of package regexp.
func CompilePattern(pattern string, ignoresCase bool) (*Pattern, error) {
	if ignoresCase {
		pattern = "(?i)" + pattern
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errors.New(fault.Code.String())
	}
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > maxInstructions {
		return nil, errors.New(syntax.ErrLarge.String())
	}
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}

	literals := requiredLiterals(tree)
	p := &Pattern{expression: expression, ignoresCase: slices.ContainsFunc(literals, foldsCase)}
	for _, literal := range literals {
		p.literals = append(p.literals, p.folded(string(literal.Rune)))
	}
	return p, nil
}

func foldsCase(literal *syntax.Regexp) bool { return literal.Flags&syntax.FoldCase != 0 }

// requiredLiterals returns literals of which every match holds one, or nil.
func requiredLiterals(tree *syntax.Regexp) []*syntax.Regexp {
	var required []*syntax.Regexp
	switch tree.Op {
	case syntax.OpLiteral:
		return []*syntax.Regexp{tree}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			literals := requiredLiterals(choice)
			if literals == nil {
				return nil
			}
			required = append(required, literals...)
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			if literals := requiredLiterals(part); shortest(literals) > shortest(required) {
				required = literals
			}
		}
	default:
	}
	return required
}

// shortest returns the length of the shortest literal, or zero if there is none.
func shortest(literals []*syntax.Regexp) int {
	length := 0
	for i, literal := range literals {
		if i == 0 || len(literal.Rune) < length {
			length = len(literal.Rune)
		}
	}
	return length
}

// folded returns text in one letter case, if the literals are.
func (p *Pattern) folded(text string) string {
	if !p.ignoresCase {
		return text
	}
	return strings.ToLower(strings.ToUpper(text)) // both, since σ and ς have one capital
}

// mayMatch reports false only if no line of text matches.
func (p *Pattern) mayMatch(text []byte) bool {
	if p.ignoresCase {
		return p.mayMatchString(string(text))
	}
	isInText := func(literal string) bool { return bytes.Contains(text, []byte(literal)) }
	return p.literals == nil || slices.ContainsFunc(p.literals, isInText)
}

// mayMatchString is mayMatch for a string.
func (p *Pattern) mayMatchString(text string) bool {
	text = p.folded(text)
	return p.literals == nil || slices.ContainsFunc(p.literals, func(literal string) bool { return strings.Contains(text, literal) })
}

// find returns where a line's first match starts.
func (p *Pattern) find(line string) (start int, isFound bool) {
	if !p.mayMatchString(line) {
		return 0, false
	}
	match := p.expression.FindStringIndex(line)
	if match == nil {
		return 0, false
	}
	return match[0], true
}
