// Package sqltext answers questions about SQLite's SQL that SQLite itself does not: where an
// operand ends, what a definition names, and whether quoted text is compared with a column.
//
// It reads tokens and brackets, and has no grammar. SQLite judges whether the text is valid.
//
// Start at [Read] in tokens.go; roles.go, operands.go and selects.go give the tokens their structure.
// Each other file answers one question, most often with the edits that a query needs.
package sqltext

import "slices"

// A Text is SQL, with its tokens.
type Text struct {
	sql    string
	tokens []token
}

// String returns the SQL.
func (t Text) String() string { return t.sql }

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

// writtenSpan returns some tokens as the SQL has them, with what lies between.
func (t Text) writtenSpan(s span) string { return t.sql[t.at(s.first).start:t.at(s.end-1).end] }

// is reports whether a token is one of some bare words or symbols.
func (t Text) is(i int, texts ...string) bool {
	if i < 0 || i >= len(t.tokens) {
		return false
	}
	found := &t.tokens[i]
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

// canName reports whether a token can be a name where nothing else may stand, as after a dot.
// SQLite takes text in single quotes for one there.
func (t Text) canName(i int) bool { return t.isName(i) || t.at(i).kind == singleQuoted }

// isCall reports whether a token is the name in a call of a function.
func (t Text) isCall(i int) bool { return t.isName(i) && t.is(i+1, "(") && !t.namesCTE(i) }

// namesCTE reports whether the name and brackets at a token are those of WITH name(a, b) AS (…).
func (t Text) namesCTE(i int) bool {
	after := t.tokens[i+1].partner + 1
	next := after + 1
	for t.is(next, "not", "materialized") {
		next++
	}
	return t.is(after, "as") && t.is(next, "(")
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

// Calls reports whether the text calls a function that has a folded name.
func (t Text) Calls(name string) bool {
	for i, found := range t.tokens {
		if found.text == name && t.isCall(i) {
			return true
		}
	}
	return false
}

// MentionsAny reports whether the text has a token whose folded name passes a test.
func (t Text) MentionsAny(test func(name string) bool) bool {
	return slices.ContainsFunc(t.tokens, func(found token) bool { return test(found.text) })
}

// NamesRowID reports whether the text has one of the names of a rowid.
func (t Text) NamesRowID() bool {
	return t.MentionsAny(func(name string) bool { return name == "rowid" || name == "oid" || name == "_rowid_" })
}

// HasUnnamedColumns reports whether a query can read columns without naming them: with a star, with
// NATURAL, with a table after IN, or with a join in brackets.
func (t Text) HasUnnamedColumns() bool {
	for i := range t.tokens {
		isStar := t.is(i, "*") && t.is(i-1, "select", "distinct", "all", ",", ".")
		isTableOperand := t.is(i, "in") && !t.is(i+1, "(")
		isNestedJoin := t.is(i, "(") && t.is(i-1, "from", "join") && !t.startsQueryAt(i+1)
		if isStar || isTableOperand || isNestedJoin || t.is(i, "natural") {
			return true
		}
	}
	return false
}
