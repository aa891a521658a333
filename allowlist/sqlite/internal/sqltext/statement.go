package sqltext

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

func (t Text) startsQueryAt(i int) bool { return t.is(i, "select", "with", "values") }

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
