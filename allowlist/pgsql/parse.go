package pgsql

import (
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// The parser writes out its tree by recursion on the C stack, and an overflow there
// kills the process. These bounds keep it well within a stack of 512 KiB.
const (
	maxDepth  = 1000
	shortText = 1000 // bytes, of which each level takes at least one
)

// The scanner takes quadratic time on +-+-+-. This still allows a rule of dashes.
const maxOperator = 200

// parse returns the one statement of a query, in its wrapper.
func (t *tree) parse(query string) (*node, error) {
	if len(query) > shortText {
		if longestOperator(query) > maxOperator {
			return nil, refuse.New(sinksafe.CodeTooLarge, "the query has more than %d operator characters in a row", maxOperator)
		}
		if depth, err := depthOf(query); err != nil {
			return nil, syntaxError(err)
		} else if depth > maxDepth {
			return nil, dialect.TooComplex()
		}
	}
	text, err := parseToJSON(query)
	if err != nil {
		return nil, syntaxError(err)
	}
	root, err := t.read(text)
	if err != nil { // the decoder has a limit of depth too
		return nil, dialect.TooComplex()
	}
	statements := list(&root, "stmts")
	if len(statements) != 1 {
		return nil, dialect.NotOneQuery()
	}
	return field(&statements[0], "stmt"), nil
}

func syntaxError(err error) error {
	return refuse.New(sinksafe.CodeSyntax, "the query is not valid PostgreSQL: %s", refuse.Clip(err.Error(), 200))
}

func longestOperator(query string) (longest int) {
	for run := range strings.FieldsFuncSeq(query, func(r rune) bool { return !strings.ContainsRune("+-*/<>=~!@#%^&|`?", r) }) {
		longest = max(longest, len(run))
	}
	return longest
}

// flatTokens add no level of their own: they are operands, or build lists.
var flatTokens = dialect.Words(`IDENT ICONST FCONST SCONST ASCII_46 SQL_COMMENT C_COMMENT AND OR WHEN THEN AS ON`)

// A group is the text within a pair of brackets.
type group struct {
	chain, inner int // of the item since the last comma or UNION: its operators, and its deepest group
	deepest      int // of the items before
	setOps       int // which alone nest across commas
}

func (g *group) nextItem() { g.deepest, g.chain, g.inner = max(g.deepest, g.chain+g.inner), 0, 0 }

func (g *group) depth() int { return g.setOps + max(g.deepest, g.chain+g.inner) }

// depthOf returns a bound on the depth of a query's tree, from its tokens. A chain
// such as 1+1+1 is as deep as it is long, but a list is not.
func depthOf(query string) (int, error) {
	const bracket = 4 // a subquery takes this many levels
	scanned, err := scan(query)
	if err != nil {
		return 0, err
	}
	open := []group{{}}
	closeGroup := func() {
		inner := open[len(open)-1].depth() + bracket
		open = open[:len(open)-1]
		open[len(open)-1].inner = max(open[len(open)-1].inner, inner)
	}
	for _, token := range scanned.Tokens {
		switch g, kind := &open[len(open)-1], token.Token.String(); {
		case token.Token == '(', token.Token == '[':
			open = append(open, group{})
		case (token.Token == ')' || token.Token == ']') && len(open) > 1:
			closeGroup()
		case token.Token == ',':
			g.nextItem()
		case kind == "UNION", kind == "INTERSECT", kind == "EXCEPT":
			g.nextItem()
			g.setOps++
		case !flatTokens[kind]:
			g.chain++
		}
	}
	for len(open) > 1 {
		closeGroup()
	}
	return open[0].depth(), nil
}
