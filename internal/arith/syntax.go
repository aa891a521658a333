package arith

import (
	"errors"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxFormulaBytes = 4096
	maxFormulaDepth = 64
	// maxIntDigits is how many digits surely fit an int of 32 bits.
	maxIntDigits = 9
	// maxCauseBytes bounds what a refusal repeats of the parser's message.
	maxCauseBytes = 80

	grammar = "use only numbers, variables, + - * / % ** ^, parentheses and maths functions"
)

var (
	// The parser's language is larger than arithmetic, and some of the rest
	// leaves no trace in its tree: it would read 7 // 2 as 7 and a comment.
	notArithmetic = regexp.MustCompile(`//|/\*|[^\pL\pM0-9_.,+\-*/%^() \t\r\n]`)
	// 15% + 1 would otherwise be the remainder of 15 by +1.
	percentage   = regexp.MustCompile(`\S%\s*[-+*/)]|%\s*(?:[+*/)]|-\s|$)`)
	numberOrName = regexp.MustCompile(`[\pL\pM0-9_.]+`)
)

func parseSyntax(source string) (*parser.Tree, error) {
	if err := checkText(source); err != nil {
		return nil, err
	}
	source = numberOrName.ReplaceAllStringFunc(source, longIntegerAsDecimal)
	tree, err := parser.Parse(source)
	if err == nil {
		return tree, nil
	}
	cause := "it cannot be read"
	if syntaxErr, ok := errors.AsType[*file.Error](err); ok {
		cause = refuse.Clip(syntaxErr.Message, maxCauseBytes)
	}
	return nil, refuse.New(sinksafe.CodeSyntax, "invalid formula: %s; %s", cause, grammar)
}

// checkText refuses what the parser would misread, or would spend too much on.
func checkText(source string) error {
	if len(source) > maxFormulaBytes {
		return refuse.TooLarge("the formula", maxFormulaBytes)
	}
	if found := notArithmetic.FindString(source); found != "" {
		return refuse.New(sinksafe.CodeUnsupported, "%s is not arithmetic; %s", refuse.Quote(found), grammar)
	}
	if percentage.MatchString(source) {
		return refuse.New(sinksafe.CodeSyntax, "%% is the remainder, as in 7 %% (-2); write a percentage as 15/100")
	}
	if err := checkSeparators(source); err != nil {
		return err
	}
	return checkDepth(source)
}

func checkDepth(source string) error {
	depth := 0
	for _, c := range source {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth > maxFormulaDepth {
			return refuse.New(sinksafe.CodeTooDeep, "the formula has more than %d levels of parentheses", maxFormulaDepth)
		}
	}
	return nil
}

// longIntegerAsDecimal adds ".0" to a long integer, since the parser refuses one that does not fit an int.
func longIntegerAsDecimal(word string) string {
	isInteger := strings.Trim(word, "0123456789") == ""
	if isInteger && len(word) > maxIntDigits {
		return word + ".0"
	}
	return word
}
