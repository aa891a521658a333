package engine

import (
	"slices"

	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// A column's collation decides how it compares with a function's value, even a binary one, and most
// take acme, ACME and "acme " for the same. Only a cast to BINARY outranks it, and only COLLATE outranks that.

// These are how both servers print CAST(… AS BINARY), BINARY … and CONVERT(…, BINARY).
var (
	castOpening = []string{"cast", "("}
	castClosing = []string{"as", "char", "charset", "binary", ")"}
)

// comparesExactly reports whether each use of the tenant, but for those among a view's own columns, tells all tenants apart.
func comparesExactly(tokens syntax.Tokens, isCall func(index int) bool) bool {
	depth := 0
	inColumns := false
	for i, token := range tokens {
		depth += nesting(token)
		switch {
		case depth == 0 && token.Is("select"):
			inColumns = true
		case depth == 0 && token.Is("from"):
			inColumns = false
		case inColumns:
		case token.Is("collate"):
			return false
		case isCall(i) && !isExactUse(tokens, i):
			return false
		}
	}
	return true
}

// isExactUse reports whether a call is only tested for NULL, or is cast to BINARY and then compared for equality.
func isExactUse(tokens syntax.Tokens, name int) bool {
	first := name
	if tokens.At(name - 1).Is(".") {
		first -= 2 // the database and its dot
	}
	next := name + 3 // past the name and its brackets
	if tokens.HasAt(next, "is", "not", "null") {
		return true
	}

	first -= len(castOpening)
	if !tokens.HasAt(first, castOpening...) || !tokens.HasAt(next, castClosing...) {
		return false
	}
	next += len(castClosing)
	isRightSide := tokens.At(first-1).Is("=") && !isAnyOf(tokens.At(first-2), "<", ">")
	isLeftSide := isAnyOf(tokens.At(next), "=", "in")
	return isRightSide || isLeftSide
}

func isAnyOf(token syntax.Token, texts ...string) bool { return slices.ContainsFunc(texts, token.Is) }
