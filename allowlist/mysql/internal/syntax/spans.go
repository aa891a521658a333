package syntax

import "slices"

// The tree says where an item of a select list starts, and little else. This file finds the rest
// among the tokens of a query that has been parsed.

// A Span is the bytes of a query from Start up to End.
type Span struct{ Start, End int }

// A TableName is one in FROM.
type TableName struct {
	Span
	Schema, Name string
	HasAlias     bool
	Brackets     []Span // those that hold only the name and its alias
}

// clauseStarts end a select list or a FROM.
var clauseStarts = []string{
	"select", "with", "values", "from", "where", "group", "having", "window", "order", "limit", "union", "except", "intersect",
}

// IsKeyword reports whether a token is a word, and no part of a dotted name.
func (ts Tokens) IsKeyword(i int, word string) bool {
	return ts.At(i).Is(word) && !ts.At(i-1).Is(".") && !ts.At(i+1).Is(".")
}

// Name returns the text of the dotted name or the star that starts at a token.
func (ts Tokens) Name(first int) Span {
	return Span{ts.At(first).Start, ts.At(ts.endOfName(first)).End}
}

// SelectItem returns the text of the item of a select list that starts at an offset.
func (ts Tokens) SelectItem(offset int) Span {
	end := ts.Index(offset)
	for !ts.endsClause(end) && !ts[end].Is(",") {
		end = ts.after(end)
	}
	return Span{offset, ts.At(end - 1).End}
}

// TablesOf returns the names in the FROM of the query whose select list starts at an offset.
func (ts Tokens) TablesOf(offset int) []TableName {
	from := ts.Index(offset)
	for !ts.endsClause(from) {
		from = ts.after(from)
	}
	return ts.tablesFrom(from + 1)
}

// tablesFrom reads a FROM, or a part of one in brackets. It finds nothing in a subquery.
func (ts Tokens) tablesFrom(first int) []TableName {
	var names []TableName
	startsItem := true
	for i := first; !ts.endsClause(i); i = ts.after(i) {
		switch {
		case startsItem && ts[i].Is("("):
			names = append(names, ts.tablesFrom(i+1)...)
		case startsItem:
			names = append(names, ts.tableName(i))
		}
		startsItem = ts[i].Is(",") || ts.IsKeyword(i, "join") || ts.IsKeyword(i, "straight_join")
	}
	return names
}

func (ts Tokens) tableName(first int) TableName {
	last := ts.endOfName(first)
	next := ts.At(last + 1)
	name := TableName{Span: ts.Name(first), Name: ts.At(last).Name(), HasAlias: next.Is("as") || isNameAnywhere(next)}
	if last > first {
		name.Schema = ts[first].Name()
	}

	if next.Is("as") {
		last++
	}
	if name.HasAlias {
		last++
	}
	for ts.At(first-1).Is("(") && ts.At(last+1).Is(")") {
		first--
		last++
		name.Brackets = append(name.Brackets, Span{ts[first].Start, ts[first].End}, Span{ts[last].Start, ts[last].End})
	}
	return name
}

// StartsWithClause reports whether a WITH starts a query, unlike WITH ROLLUP and WITH QUERY EXPANSION.
func (ts Tokens) StartsWithClause(with int) bool { return with == 0 || ts[with-1].Is("(") }

// NamesCTE reports whether a name before a bracket is that of name (columns) AS (query), and so is no call.
func (ts Tokens) NamesCTE(name int) bool {
	i := name + 2
	for ts.At(i).IsName() || ts.At(i).Is(",") {
		i++
	}
	return ts.At(i).Is(")") && ts.At(i+1).Is("as") && ts.At(i+2).Is("(")
}

func (ts Tokens) endOfName(first int) int {
	last := first
	for ts.At(last + 1).Is(".") {
		last += 2
	}
	return last
}

func (ts Tokens) endsClause(i int) bool {
	return i >= len(ts) || ts[i].Is(")") || slices.ContainsFunc(clauseStarts, func(word string) bool { return ts.IsKeyword(i, word) })
}

// after returns the index after a token, or after all that it opens if it is a bracket.
func (ts Tokens) after(i int) int {
	depth := 0
	for ; i < len(ts); i++ {
		switch {
		case ts[i].Is("("):
			depth++
		case ts[i].Is(")"):
			depth--
		}
		if depth <= 0 {
			return i + 1
		}
	}
	return len(ts)
}

// HasWithBeforeBracket reports whether some WITH is for a query in brackets: nothing else has one bracket right after another.
func (ts Tokens) HasWithBeforeBracket() bool {
	for i := range ts {
		if ts.HasAt(i, ")", "(") {
			return true
		}
	}
	return false
}
