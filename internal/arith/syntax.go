package arith

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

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

// 15% + 1 would otherwise be the remainder of 15 by +1.
var percentage = regexp.MustCompile(`\S%\s*[-+*/)]|%\s*(?:[+*/)]|-\s|$)`)

func parseSyntax(source string) (*parser.Tree, error) {
	if err := checkText(source); err != nil {
		return nil, err
	}
	tree, err := parser.Parse(longIntegersAsDecimals(source))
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
	if found := firstNotArithmetic(source); found != "" {
		return refuse.New(sinksafe.CodeUnsupported, "%s is not arithmetic; %s", refuse.Quote(found), grammar)
	}
	if strings.Contains(source, "%") && percentage.MatchString(source) {
		return refuse.New(sinksafe.CodeSyntax, "%% is the remainder, as in 7 %% (-2); write a percentage as 15/100")
	}
	if err := checkSeparators(source); err != nil {
		return err
	}
	return checkDepth(source)
}

// firstNotArithmetic returns the first text that has no place in a formula, or "". The parser's
// language is larger than arithmetic, and some of the rest leaves no trace in its tree: it would
// read 7 // 2 as 7 and a comment.
func firstNotArithmetic(source string) string {
	const punctuation = ",+-*/%^() \t\r\n"
	for i, c := range source {
		rest := source[i:]
		if strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*") {
			return rest[:len("//")]
		}
		if !isOfWord(c) && !strings.ContainsRune(punctuation, c) {
			_, size := utf8.DecodeRuneInString(rest)
			return rest[:size]
		}
	}
	return ""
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

// longIntegersAsDecimals adds ".0" to each long integer, since the parser refuses one that does not fit an int.
func longIntegersAsDecimals(source string) string {
	var rewritten strings.Builder
	copied := 0
	for start, word := range words(source) {
		if len(word) > maxIntDigits && strings.TrimFunc(word, isDigit) == "" {
			end := start + len(word)
			rewritten.WriteString(source[copied:end])
			rewritten.WriteString(".0")
			copied = end
		}
	}
	return rewritten.String() + source[copied:]
}
