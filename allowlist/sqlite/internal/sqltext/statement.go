package sqltext

import (
	"slices"
	"strings"
)

// OneQuery returns the text from its first token to the last before any semicolons. It reports false
// unless that starts as a query does, has no semicolon, and pairs its brackets. Such a text cannot
// break out of the brackets that another statement puts around it.
func (t Text) OneQuery() (Text, bool) {
	end := len(t.tokens)
	for t.is(end-1, ";") {
		end--
	}
	query := Text{sql: t.sql, tokens: t.tokens[:end]}
	return query, query.StartsQuery() && !query.Has(";") && query.pairsBrackets()
}

// StartsQuery reports whether the first word is one that a query starts with.
func (t Text) StartsQuery() bool { return t.startsQueryAt(0) }

// StartsWithBracket reports whether the text starts as a query may in other dialects.
func (t Text) StartsWithBracket() bool { return t.is(0, "(") }

func (t Text) startsQueryAt(i int) bool { return t.is(i, "select", "with", "values") }

// TakesLimit reports whether a LIMIT can be added to the end of a valid query.
func (t Text) TakesLimit() bool { return t.outermost("limit", "values") == none }

// WithoutAffinity returns a valid query of so many columns, such that a query around it gets its values
// unchanged. The columns of a compound would convert them to the type of its first part, as a large
// integer to a real. So it gets a first part with no rows, whose type converts nothing.
func (t Text) WithoutAffinity(width int) Text {
	if t.outermost("union", "intersect", "except") == none || t.isSortedAsSubquery() {
		return t
	}
	first := t.at(t.outermost("select", "values"))
	blobs := slices.Repeat([]string{"CAST(NULL AS blob)"}, width)
	empty := " SELECT " + strings.Join(blobs, ",") + " WHERE 0 UNION ALL "
	query, _ := t.Apply([]Edit{insertAt(first.start, empty)}).OneQuery()
	return query
}

// isSortedAsSubquery reports whether SQLite itself puts a query around a compound, with the types and the
// collations of its first part. It does so where one that removes duplicates has COLLATE in its ORDER BY.
func (t Text) isSortedAsSubquery() bool {
	removesDuplicates := false
	for i := 0; i < len(t.tokens); i = t.lastOf(i) + 1 {
		switch {
		case t.is(i, "union", "intersect", "except") && !t.is(i+1, "all"):
			removesDuplicates = true
		case t.is(i, "order"):
			order := Text{sql: t.sql, tokens: t.tokens[i:]}
			return removesDuplicates && order.Has("collate")
		}
	}
	return false
}

// outermost returns the first token outside all brackets that is one of some keywords, or none.
func (t Text) outermost(keywords ...string) int {
	for i := 0; i < len(t.tokens); i = t.lastOf(i) + 1 {
		if t.is(i, keywords...) {
			return i
		}
	}
	return none
}

// IsBlank reports whether the text has nothing but comments and semicolons.
func (t Text) IsBlank() bool {
	for i := range t.tokens {
		if !t.is(i, ";") {
			return false
		}
	}
	return true
}

func (t Text) pairsBrackets() bool {
	depth := 0
	for i := 0; i < len(t.tokens) && depth >= 0; i++ {
		switch {
		case t.is(i, "("):
			depth++
		case t.is(i, ")"):
			depth--
		}
	}
	return depth == 0
}

// Trimmed returns the SQL without the comments and the space around it.
func (t Text) Trimmed() string { return t.writtenSpan(t.whole()) }

func (t Text) whole() span { return span{0, len(t.tokens)} }
