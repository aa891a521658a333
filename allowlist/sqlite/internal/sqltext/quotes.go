package sqltext

import (
	"slices"
	"strings"
)

// Quoting is a query with no text in double quotes, so that it means the same whether or not a
// connection takes such text for a string. Each such token starts as a name in backticks.
type Quoting struct {
	text        Text
	mayBeString map[int]bool // the tokens that are compared with a column
}

// StrictQuoting returns the first guess at a query's quoting. If both sides of a comparison are in double
// quotes, isColumn, which is given a folded name, says whether the right one is the column.
func (t Text) StrictQuoting(isColumn func(name string) bool) Quoting {
	var edits []Edit
	for i, found := range t.tokens {
		if found.kind == doubleQuoted && isClosed(t.written(i)) {
			edits = append(edits, t.requote(i, QuoteName))
		}
	}
	if len(edits) == 0 {
		return Quoting{text: t}
	}
	return Quoting{text: t.Apply(edits), mayBeString: t.comparedWithColumns(isColumn)}
}

// Text returns the query.
func (q Quoting) Text() Text { return q.text }

// WithStringAt turns the name at an offset, which names no column, into a string. It reports false
// unless that was in double quotes, and is compared with a column.
func (q Quoting) WithStringAt(offset int) (Quoting, bool) {
	i := slices.IndexFunc(q.text.tokens, func(found token) bool { return found.start == offset })
	if !q.mayBeString[i] || q.text.at(i).kind != quotedName {
		return q, false
	}
	q.text = q.text.Apply([]Edit{q.text.requote(i, QuoteText)})
	return q, true
}

// requote returns the edit that puts a token in other quotes. The spaces keep it apart from its neighbours.
func (t Text) requote(i int, quote func(string) string) Edit {
	return t.replace(span{i, i + 1}, " "+quote(t.unquoted(i))+" ")
}

// comparedWithColumns returns the double-quoted tokens that are the value in a comparison with a column.
func (t Text) comparedWithColumns(isColumn func(name string) bool) map[int]bool {
	values := map[int]bool{}
	var columns []int
	for i := range t.tokens {
		left, rights := t.comparedAt(i)
		for _, right := range rights {
			column, value := t.columnAndValue(t.withoutCollation(left), t.withoutCollation(right), isColumn)
			if t.isReference(column) && t.isDoubleQuoted(value) {
				values[value.first] = true
				columns = append(columns, column.first)
			}
		}
	}
	for _, column := range columns {
		delete(values, column)
	}
	return values
}

// columnAndValue says which side of a comparison is to be the column. That is the left one, unless
// it is double-quoted text that names no column, and the right one can be a column.
func (t Text) columnAndValue(left, right span, isColumn func(name string) bool) (column, value span) {
	isUnknownName := func(s span) bool { return t.isDoubleQuoted(s) && !isColumn(t.at(s.first).text) }
	if isUnknownName(left) && t.isReference(right) && !isUnknownName(right) {
		return right, left
	}
	return left, right
}

// isClosed reports whether a double-quoted token has its closing quote.
func isClosed(written string) bool { return strings.Count(written, `"`)%2 == 0 }

// comparedAt returns the left operand of the comparison at a token, and each one that it is compared with.
func (t Text) comparedAt(i int) (left span, rights []span) {
	switch {
	case t.isKeyword(i, "=", "==", "!=", "<>", "like", "glob", "regexp", "match"):
		return t.operandBefore(i), []span{t.operandAfter(i)}
	case t.is(i, "<", "<=", ">", ">="):
		return t.nameBefore(i), []span{t.nameAfter(i)}
	case t.isKeyword(i, "is"):
		last := i
		for t.isKeyword(last+1, "not", "distinct", "from") {
			last++
		}
		return t.operandBefore(i), []span{t.operandAfter(last)}
	case t.isKeyword(i, "in") && !t.is(i+2, "select", "with", "values"):
		return t.operandBefore(i), t.items(i + 1)
	case t.isKeyword(i, "between"):
		low := t.operandAfter(i)
		high := t.operandAfter(low.end)
		return t.operandBefore(i), []span{low, high}
	case t.is(i, "case"):
		return t.operandAfter(i), t.whenValues(i)
	}
	return span{}, nil
}

// nameBefore returns the dotted name before a token, if nothing else is in its operand. Unlike
// operandBefore, it does not rescan a chain such as a < b < c.
func (t Text) nameBefore(i int) span {
	name := t.qualified(i - 1)
	if t.at(name.first-1).role == operator {
		return span{}
	}
	return name
}

// nameAfter is nameBefore for the other side.
func (t Text) nameAfter(i int) span {
	last := i + 1
	for t.is(last+1, ".") {
		last += 2
	}
	next := t.at(last + 1).role
	if next == operator || next == opening {
		return span{}
	}
	return span{i + 1, last + 1}
}

// whenValues returns what the CASE at a token compares its operand with.
func (t Text) whenValues(i int) []span {
	var values []span
	for j := i + 1; j < t.tokens[i].partner; j = t.lastOf(j) + 1 {
		if t.is(j, "when") {
			values = append(values, t.operandAfter(j))
		}
	}
	return values
}

func (t Text) withoutCollation(s span) span {
	if s.length() > 2 && t.is(s.end-2, "collate") {
		s.end -= 2
	}
	return s
}

func (t Text) isDoubleQuoted(s span) bool {
	return s.length() == 1 && t.at(s.first).kind == doubleQuoted
}

// isReference reports whether an operand is a name, which may have its table and its schema.
func (t Text) isReference(s span) bool {
	const maxTokens = 5 // in schema.table.column
	if s.length()%2 == 0 || s.length() > maxTokens {
		return false
	}
	if t.is(s.first, "null", "true", "false", "current_date", "current_time", "current_timestamp") {
		return false
	}
	for i := s.first; i < s.end; i += 2 {
		isPart := t.isName(i) && t.at(i).role == operand
		isJoined := i == s.first || t.is(i-1, ".")
		if !isPart || !isJoined {
			return false
		}
	}
	return true
}
