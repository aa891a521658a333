package syntax

import "slices"

const (
	// maxDepth keeps an expression well within the stack of a server's thread. An operator
	// and its operand count as two, so a chain may have about a thousand.
	maxDepth = 2000

	// levelsPerBracket allows about two hundred nested brackets.
	levelsPerBracket = 10
)

// separators part the items of a list, which the servers keep flat.
var separators = []string{",", "and", "or", "when", "union"}

// A level is what has been read within one pair of brackets.
type level struct {
	tokens  int // in the item that is being read
	nested  int // the depth of that item's deepest bracket
	deepest int // the depth of the deepest item before it
}

func (l level) depth() int { return max(l.deepest, l.tokens+l.nested) }

// isTooDeep reports whether the tree of some tokens could be deeper than the limit.
func isTooDeep(tokens Tokens) bool {
	if len(tokens)*levelsPerBracket <= maxDepth {
		return false
	}
	var outer []level
	var current level
	cases := 0 // each could hold the next, with no bracket between them
	for _, token := range tokens {
		switch {
		case token.Is("("):
			outer = append(outer, current)
			current = level{}
		case token.Is(")") && len(outer) > 0:
			inner := current.depth() + levelsPerBracket
			current = outer[len(outer)-1]
			outer = outer[:len(outer)-1]
			current.nested = max(current.nested, inner)
		case token.Is("case"):
			cases++
		case slices.ContainsFunc(separators, token.Is):
			current = level{deepest: current.depth()}
		default:
			current.tokens++
		}
		if current.depth()+len(outer)*levelsPerBracket+cases > maxDepth {
			return true
		}
	}
	return false
}
