package syntax

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxExcerptBytes = 120

// parsersExcerpt matches how the parser quotes the text from where it stopped.
var parsersExcerpt = regexp.MustCompile(`(?s)^line \d+ column \d+ near "(.*)"`)

// unparsed refuses a query with the parser's message about a text, which is the query or its stand-in.
// It does not say that the query is wrong, since the servers have syntax that the parser lacks.
func unparsed(message, text, query string) error {
	const opening = "the query is not valid MySQL, or has syntax that cannot be checked"
	parts := parsersExcerpt.FindStringSubmatch(message)
	if parts == nil || !strings.Contains(text, parts[1]) {
		return refuse.New(sinksafe.CodeSyntax, "%s: %s", opening, refuse.Clip(strings.TrimSpace(message), maxExcerptBytes))
	}

	offset := strings.LastIndex(text, parts[1])
	rest := query[offset:]
	if rest == "" {
		return refuse.New(sinksafe.CodeSyntax, "%s: it ends too soon", opening)
	}
	line := 1 + strings.Count(query[:offset], "\n")
	return refuse.New(sinksafe.CodeSyntax, `%s: line %d, near "%s"%s`, opening, line, refuse.Clip(rest, maxExcerptBytes), reservedWordAdvice(rest))
}

// reservedWordAdvice is for a text that starts with a reserved word, which is often meant as an alias.
func reservedWordAdvice(rest string) string {
	word := rest[:skip(rest, 0, isWordByte)]
	if !IsReserved(word) {
		return ""
	}
	return ". If " + word + " is meant as a name, put it in backticks"
}
