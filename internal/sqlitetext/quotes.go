package sqlitetext

import "strings"

// StrictNames returns the edits that put double-quoted text in backticks, where SQLite cannot take
// it for a string, unless it is compared with a column. If both sides of a comparison are in double
// quotes, isColumn, which is given a folded name, says whether the right one is the column.
func (t Text) StrictNames(isColumn func(name string) bool) []Edit {
	mayBeString := map[int]bool{}
	mustBeColumn := map[int]bool{}
	for i := range t.tokens {
		for _, pair := range t.comparedAt(i) {
			column, value := pair[0], pair[1]
			rightIsColumn := t.isColumn(value) && (!t.isDoubleQuoted(value) || isColumn(t.at(value.first).text))
			if t.isDoubleQuoted(column) && !isColumn(t.at(column.first).text) && rightIsColumn {
				column, value = value, column
			}
			if t.isColumn(column) && t.isDoubleQuoted(value) {
				mayBeString[value.first] = true
				mustBeColumn[column.first] = true
			}
		}
	}

	var edits []Edit
	for i, found := range t.tokens {
		isClosed := found.end-found.start >= 2 && strings.Count(t.sql[found.start:found.end], `"`)%2 == 0
		if found.kind != doubleQuoted || mayBeString[i] && !mustBeColumn[i] || !isClosed {
			continue
		}
		name := strings.ReplaceAll(t.sql[found.start+1:found.end-1], `""`, `"`)
		// The spaces keep it apart from a neighbour in backticks.
		edits = append(edits, Edit{found.start, found.end, " `" + strings.ReplaceAll(name, "`", "``") + "` "})
	}
	return edits
}

// comparedAt returns the pairs of operands that a token compares.
func (t Text) comparedAt(i int) [][2]span {
	var left span
	var right []span
	switch {
	case t.isKeyword(i, "=", "==", "!=", "<>", "like", "glob", "regexp"):
		left = t.operandBefore(i)
		right = []span{t.operandAfter(i)}
	case t.is(i, "<", "<=", ">", ">="):
		left = t.nameAround(i-1, -1)
		right = []span{t.nameAround(i+1, +1)}
	case t.isKeyword(i, "is"):
		last := i
		for t.isKeyword(last+1, "not", "distinct", "from") {
			last++
		}
		left = t.operandBefore(i)
		right = []span{t.operandAfter(last)}
	case t.isKeyword(i, "in") && !t.is(i+2, "select", "with", "values"):
		left = t.operandBefore(i)
		right = t.items(i + 1)
	case t.isKeyword(i, "between"):
		low := t.operandAfter(i)
		left = t.operandBefore(i)
		right = []span{low, t.operandAfter(low.end)}
	case t.is(i, "case"):
		left = t.operandAfter(i)
		right = t.whenValues(i)
	}
	pairs := make([][2]span, len(right))
	for j, value := range right {
		pairs[j] = [2]span{t.withoutCollation(left), t.withoutCollation(value)}
	}
	return pairs
}

// nameAround returns a dotted name that ends or starts at a token, by the direction, if nothing
// else is in its operand. Unlike operandBefore, it does not rescan a chain such as a < b < c.
func (t Text) nameAround(i, direction int) span {
	far := i
	for t.is(far+direction, ".") {
		far += 2 * direction
	}
	beyond := t.at(far + direction).role
	if beyond == operator || direction > 0 && beyond == opening {
		return span{}
	}
	return span{min(i, far), max(i, far) + 1}
}

// whenValues returns what the CASE at a token compares its operand with.
func (t Text) whenValues(i int) []span {
	var values []span
	for j := i + 1; j < t.tokens[i].mate; j++ {
		switch {
		case t.tokens[j].role == opening:
			j = t.tokens[j].mate
		case t.is(j, "when"):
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

// isColumn reports whether an operand is a name, which may have its table and its schema.
func (t Text) isColumn(s span) bool {
	const longest = len("s.t.c")
	if s.length()%2 == 0 || s.length() > longest || t.is(s.first, "null", "true", "false", "current_date", "current_time", "current_timestamp") {
		return false
	}
	for i := s.first; i < s.end; i += 2 {
		if !t.isName(i) || t.at(i).role != operand || i > s.first && !t.is(i-1, ".") {
			return false
		}
	}
	return true
}
