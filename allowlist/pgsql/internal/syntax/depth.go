package syntax

import (
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	// The parser writes out its tree by recursion on the C stack, and an overflow there kills
	// the process. This bound keeps it well within a stack of 512 KiB.
	maxDepth = 1000

	// levelsPerBracket is how many levels a subquery takes.
	levelsPerBracket = 4

	// The scanner takes quadratic time on +-+-+-. This still allows a line of dashes.
	maxOperatorBytes = 200

	operatorCharacters = "+-*/<>=~!@#%^&|`?"
)

// checkComplexity refuses a query that is not safe to give to the parser.
func checkComplexity(query string) error {
	if len(query) <= maxDepth { // each level takes at least one byte
		return nil
	}
	if longestOperator(query) > maxOperatorBytes {
		return refuse.New(sinksafe.CodeTooLarge, "the query has more than %d operator characters in a row", maxOperatorBytes)
	}
	depth, err := depthOf(query)
	if err != nil {
		return syntaxError(err)
	}
	if depth > maxDepth {
		return dialect.TooComplex()
	}
	return nil
}

func longestOperator(query string) int {
	endsOperator := func(r rune) bool { return !strings.ContainsRune(operatorCharacters, r) }
	longest := 0
	for operator := range strings.FieldsFuncSeq(query, endsOperator) {
		longest = max(longest, len(operator))
	}
	return longest
}

var (
	// flatTokens add no level of their own: they are operands, or build lists. ASCII_46 is the dot.
	flatTokens = dialect.Words(`IDENT ICONST FCONST SCONST ASCII_46 SQL_COMMENT C_COMMENT AND OR WHEN THEN AS ON`)

	setOperators = dialect.Words(`UNION INTERSECT EXCEPT`)
)

// depthOf returns a bound on the depth of a query's tree, from its tokens. A chain
// such as 1+1+1 is as deep as it is long, but a list is not.
func depthOf(query string) (int, error) {
	scanned, err := scan(query)
	if err != nil {
		return 0, err
	}
	open := []group{{}} // the whole query, and then each bracket that is still open
	for _, token := range scanned.Tokens {
		current := &open[len(open)-1]
		kind := token.Token.String()
		opens := token.Token == '(' || token.Token == '['
		closes := token.Token == ')' || token.Token == ']'
		switch {
		case opens:
			open = append(open, group{})
		case closes && len(open) > 1:
			open = closeGroup(open)
		case token.Token == ',':
			current.endItem()
		case setOperators[kind]:
			current.endItem()
			current.setOperations++
		case !flatTokens[kind]:
			current.itemOperators++
		}
	}
	for len(open) > 1 {
		open = closeGroup(open)
	}
	return open[0].depth(), nil
}

// A group is the text within a pair of brackets. Commas and set operators divide it into items.
type group struct {
	itemOperators int // in the current item
	itemBrackets  int // the depth of the current item's deepest group
	deepestItem   int // of those before the current one
	setOperations int // which alone nest across commas
}

func (g *group) itemDepth() int { return g.itemOperators + g.itemBrackets }

func (g *group) endItem() {
	g.deepestItem = max(g.deepestItem, g.itemDepth())
	g.itemOperators = 0
	g.itemBrackets = 0
}

func (g *group) depth() int { return g.setOperations + max(g.deepestItem, g.itemDepth()) }

// closeGroup removes the innermost open group, and counts its depth in the one around it.
func closeGroup(open []group) []group {
	last := len(open) - 1
	outer := &open[last-1]
	outer.itemBrackets = max(outer.itemBrackets, open[last].depth()+levelsPerBracket)
	return open[:last]
}
