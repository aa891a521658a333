package sqltext

import "strings"

// StrictNames returns the edits that put double-quoted text in backticks, where SQLite cannot take
// it for a string, unless it is compared with a column. If both sides of a comparison are in double
// quotes, isColumn, which is given a folded name, says whether the right one is the column.
func (t Text) StrictNames(isColumn func(name string) bool) []Edit {
	mayBeString := map[int]bool{}
	mustBeColumn := map[int]bool{}
	for i := range t.tokens {
		left, rights := t.comparedAt(i)
		for _, right := range rights {
			column, value := t.columnAndValue(t.withoutCollation(left), t.withoutCollation(right), isColumn)
			if t.isReference(column) && t.isDoubleQuoted(value) {
				mayBeString[value.first] = true
				mustBeColumn[column.first] = true
			}
		}
	}

	var edits []Edit
	for i, found := range t.tokens {
		staysAsItIs := mayBeString[i] && !mustBeColumn[i]
		if found.kind == doubleQuoted && !staysAsItIs && isClosed(t.written(i)) {
			edits = append(edits, Edit{start: found.start, end: found.end, with: inBackticks(t.written(i))})
		}
	}
	return edits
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

// inBackticks rewrites a double-quoted token. The spaces keep it apart from a neighbour in backticks.
func inBackticks(written string) string {
	name := strings.ReplaceAll(written[1:len(written)-1], `""`, `"`)
	return " `" + strings.ReplaceAll(name, "`", "``") + "` "
}

// comparedAt returns the left operand of the comparison at a token, and each one that it is compared with.
func (t Text) comparedAt(i int) (left span, rights []span) {
	switch {
	case t.isKeyword(i, "=", "==", "!=", "<>", "like", "glob", "regexp"):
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
	first := i - 1
	for t.is(first-1, ".") {
		first -= 2
	}
	if t.at(first-1).role == operator {
		return span{}
	}
	return span{first, i}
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
