// Package sqltext answers questions about SQLite's SQL that SQLite itself does not: where an
// operand ends, what a definition names, and whether quoted text is compared with a column.
//
// It reads tokens and brackets, and has no grammar. SQLite judges whether the text is valid.
//
// Start at [Read] in tokens.go; roles.go and operands.go give the tokens their structure. The
// questions are in quotes.go, searches.go and definitions.go.
package sqltext

import "slices"

// A Text is SQL, with its tokens.
type Text struct {
	sql    string
	tokens []token
}

// at returns a token, or an empty separator beyond either end.
func (t Text) at(i int) token {
	if i < 0 || i >= len(t.tokens) {
		return token{}
	}
	return t.tokens[i]
}

// written returns a token as the SQL has it.
func (t Text) written(i int) string {
	found := t.at(i)
	return t.sql[found.start:found.end]
}

// is reports whether a token is one of some bare words or symbols.
func (t Text) is(i int, texts ...string) bool {
	found := t.at(i)
	isBare := found.kind == word || found.kind == symbol
	return isBare && slices.Contains(texts, found.text)
}

// isKeyword is like is, but is false for a name that is spelt as a keyword.
func (t Text) isKeyword(i int, texts ...string) bool {
	return t.at(i).role == separator && t.is(i, texts...)
}

// isName reports whether a token is written as a name can be.
func (t Text) isName(i int) bool {
	found := t.at(i).kind
	return found == word || found == quotedName || found == doubleQuoted
}

// lastOf returns the token that closes an opening, or else the token itself.
func (t Text) lastOf(i int) int {
	if t.tokens[i].role == opening {
		return t.tokens[i].partner
	}
	return i
}

// Has reports whether the text has one of some keywords.
func (t Text) Has(keywords ...string) bool {
	for i := range t.tokens {
		if t.is(i, keywords...) {
			return true
		}
	}
	return false
}

// Mentions reports whether the text has a folded name as a whole token, in any quotes or none.
func (t Text) Mentions(name string) bool {
	return slices.ContainsFunc(t.tokens, func(found token) bool { return found.text == name })
}
