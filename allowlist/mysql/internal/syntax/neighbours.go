package syntax

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// disputedWords are a keyword or a character set to some of the three readers, and a name to the others.
var disputedWords = []string{"current_role", "sql_cache", "tidb_current_tso", "_gb18030", "_filename"}

// checkNeighbours refuses the tokens that the readers tell apart alike, but class or join in different ways.
func checkNeighbours(tokens Tokens) error {
	for i, token := range tokens {
		switch {
		case token.Kind == Word && slices.ContainsFunc(disputedWords, token.Is) && !isQualified(tokens, i):
			return ambiguous(token.Text)
		case token.Kind == Symbol && token.Text == "." && !isPlainDot(tokens, i):
			return ambiguous(tokens.At(i-1).Text + "." + tokens.At(i+1).Text)
		case token.Kind == String && tokens.At(i+1).Kind == String && isSpecialString(tokens, i):
			return refuse.New(sinksafe.CodeSyntax, "two strings in a row can be read in more than one way; join them with CONCAT, or put AS before an alias")
		}
	}
	return nil
}

// isPlainDot reports whether a dot joins a name to another, or to a star.
//
// The parser takes any word beside a dot for a name. The servers do so only where the dot
// touches an unquoted word, and otherwise still see a keyword.
func isPlainDot(tokens Tokens, i int) bool {
	left := tokens.At(i - 1)
	dot := tokens[i]
	right := tokens.At(i + 1)
	rightIsBound := right.Kind == Word && dot.Touches(right)
	leftIsBound := left.Kind == Word && left.Touches(dot) && rightIsBound

	leftIsName := leftIsBound || isNameAnywhere(left)
	rightIsName := rightIsBound || isNameAnywhere(right) || right.Is("*")
	couldBeFraction := rightIsBound && isDigit(right.Text[0]) && !leftIsBound
	return leftIsName && rightIsName && !couldBeFraction
}

// isQualified reports whether a word comes right after a dot, where it is a name to every reader.
func isQualified(tokens Tokens, i int) bool {
	dot := tokens.At(i - 1)
	return dot.Is(".") && dot.Touches(tokens[i])
}

// isNameAnywhere reports whether a token is a name without the help of a dot.
func isNameAnywhere(token Token) bool {
	return token.Kind == QuotedName || token.Kind == Word && !IsReserved(token.Text)
}

// isSpecialString reports whether a string has a character set or follows ESCAPE. The servers join
// the next string to it, as to any other, while the parser takes that for an alias.
func isSpecialString(tokens Tokens, i int) bool {
	before := tokens.At(i - 1)
	isNational := lowerASCII(tokens[i].Text[0]) == 'n'
	return isNational || strings.HasPrefix(before.Text, "_") || before.Is("escape")
}
