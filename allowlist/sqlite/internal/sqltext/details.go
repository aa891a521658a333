package sqltext

import (
	"slices"
	"strings"
)

// Enums returns, by folded column, the values that a CREATE TABLE allows it with a plain
// CHECK (column IN ('a', 'b')).
func (t Text) Enums() map[string][]string {
	enums := map[string][]string{}
	for i := range t.tokens {
		column := i + 2
		list := i + 4
		isCheckOfList := t.is(i, "check") && t.is(i+1, "(") && t.isName(column) && t.is(i+3, "in") && t.is(list, "(")
		if isCheckOfList && t.lastOf(list)+1 == t.lastOf(i+1) {
			enums[t.at(column).text] = t.stringsIn(list)
		}
	}
	return enums
}

// stringsIn returns the items in the brackets that open at a token, or nil unless all are strings.
func (t Text) stringsIn(open int) []string {
	var values []string
	for _, item := range t.items(open) {
		isString := item.length() == 1 && (t.at(item.first).kind == singleQuoted || t.isDoubleQuoted(item))
		if !isString {
			return nil
		}
		values = append(values, t.unquoted(item.first))
	}
	return values
}

// Comments returns the comment of a CREATE TABLE, and those of its columns by folded name. The table's
// comes before the columns, or on the line of their bracket. A column's is within its definition,
// after it on the same line, or on the lines above it.
func (t Text) Comments() (table string, columns map[string]string) {
	open := t.columnList()
	definitions := t.items(open)
	if len(definitions) == 0 {
		return "", nil
	}
	ofTable := t.commentsWithin(span{0, open + 1})
	sameLine, above := t.commentsAround(open)
	ofTable = append(ofTable, sameLine...)

	columns = map[string]string{}
	for _, definition := range definitions {
		own := slices.Concat(above, t.commentsWithin(span{definition.first, definition.end + 1}))
		sameLine, above = t.commentsAround(definition.end)
		own = append(own, sameLine...)
		if !t.is(definition.first, "constraint", "primary", "unique", "check", "foreign") {
			columns[t.at(definition.first).text] = strings.Join(own, " ")
		}
	}
	return strings.Join(ofTable, " "), columns
}

// ViewComment returns the comments of a CREATE VIEW that come before its query.
func (t Text) ViewComment() string {
	return strings.Join(t.commentsWithin(span{0, t.viewBody().first + 1}), " ")
}

// commentsWithin returns the comments between the tokens of a span.
func (t Text) commentsWithin(s span) []string {
	var comments []string
	for i := s.first; i < s.end-1; i++ {
		comments = append(comments, commentsIn(t.gapAfter(i))...)
	}
	return comments
}

// commentsAround returns the comments after a token: those that end its line, and the rest.
func (t Text) commentsAround(i int) (sameLine, rest []string) {
	gap := t.gapAfter(i)
	for offset := 0; offset < len(gap); {
		offset += blankLength(gap[offset:])
		if gap[offset-1] == '\n' {
			return commentsIn(gap[:offset]), commentsIn(gap[offset:])
		}
	}
	return nil, commentsIn(gap)
}

// gapAfter returns the space and the comments between a token and the next.
func (t Text) gapAfter(i int) string {
	if i+1 >= len(t.tokens) {
		return ""
	}
	return t.sql[t.tokens[i].end:t.tokens[i+1].start]
}

// commentsIn returns the words of each comment in a gap.
func commentsIn(gap string) []string {
	var comments []string
	for gap != "" {
		blank := gap[:blankLength(gap)]
		gap = gap[len(blank):]
		words := ""
		switch {
		case strings.HasPrefix(blank, "--"):
			words = strings.TrimLeft(blank, "-")
		case strings.HasPrefix(blank, "/*"):
			words = strings.TrimSuffix(blank[len("/*"):], "*/")
		}
		words = strings.TrimSpace(words)
		if words != "" {
			comments = append(comments, words)
		}
	}
	return comments
}
