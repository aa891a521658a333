package sqltext

import (
	"regexp"
	"strings"
)

// searchToken matches a token of FTS5's query syntax: a string, which may lack its closing quote,
// a bare word, or any other character but a space.
var searchToken = regexp.MustCompile(`(?:"[^"]*"?)+|[\w\x1a[:^ascii:]]+|[^ \t\n\r]`)

// SearchedColumns returns the names in the column filters of an FTS5 query, as in title: tea and
// {title body}: tea. It reports false unless the query pairs its quotes and its brackets, and so
// cannot break out of a filter that is put around it.
func SearchedColumns(search string) (columns []string, ok bool) {
	depth := 0
	inBraces := false
	previous := ""
	for _, found := range searchToken.FindAllString(search, -1) {
		switch {
		case found == "(":
			depth++
		case found == ")":
			depth--
		case found == "{" || found == "}":
			inBraces = found == "{"
		case inBraces:
			columns = append(columns, searchName(found))
		case found == ":" && previous != "" && previous != "}":
			columns = append(columns, searchName(previous))
		}
		if depth < 0 || !isClosed(found) {
			return nil, false
		}
		previous = found
	}
	return columns, depth == 0
}

// MarksOnlyMatches reports whether snippet and highlight mark just the words that make a row match an
// FTS5 query. In a branch of OR or NOT that does not match, SQLite may mark the words of a NEAR or of a NOT
// all the same. Whether it does depends on what the index has in any column.
func MarksOnlyMatches(search string) bool {
	count := map[string]int{}
	for _, found := range searchToken.FindAllString(search, -1) {
		count[found]++
	}
	partial := count["NEAR"] + count["NOT"]
	return partial == 0 || partial+count["OR"] == 1
}

// searchName returns a closed token without its quotes.
func searchName(token string) string {
	if token[0] != '"' {
		return token
	}
	return strings.ReplaceAll(token[1:len(token)-1], `""`, `"`)
}
