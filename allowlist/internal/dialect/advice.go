package dialect

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxHints keeps a refusal short where a whole query is in another dialect.
const maxHints = 3

// Advise adds to the refusal of a query how to go on. It looks only at the query and at the
// refusal, so it tells no more of a hidden name than they do. Any other error is returned as it is.
func (p Product) Advise(query string, err error) error {
	refusal, isRefusal := errors.AsType[*sinksafe.Rejection](err)
	if !isRefusal || !isAboutWording[refusal.Code] {
		return err
	}
	code := withoutTextAndComments(query)
	switch {
	case asksForPlan.MatchString(code):
		return refuse.New(sinksafe.CodeUnsupported, "EXPLAIN is not available; send the query itself, with a LIMIT if it may be slow")
	case asksForCatalogue.MatchString(code):
		return refuse.New(sinksafe.CodeUnsupported, "only SELECT is available; %s", seeDescription)
	}

	hints := p.hints(code, refusal)
	if len(hints) == 0 {
		return err
	}
	advised := *refusal
	advised.Reason += ". " + strings.Join(hints[:min(len(hints), maxHints)], ". ")
	return &advised
}

// isAboutWording has the codes of the refusals that other words could avoid.
var isAboutWording = map[string]bool{
	sinksafe.CodeSyntax:      true,
	sinksafe.CodeUnsupported: true,
	sinksafe.CodeNotListed:   true,
	sinksafe.CodeQueryFailed: true,
}

// seeDescription is for a model that tries to read the database's own catalogue.
const seeDescription = "the description of the tables has every table, column, type and key that you can use"

var (
	asksForPlan      = regexp.MustCompile(`(?i)^\s*(?:EXPLAIN\b|(?:DESCRIBE|DESC|ANALYZE)\s+(?:SELECT|WITH)\b)`)
	asksForCatalogue = regexp.MustCompile(`(?i)^\s*(?:(?:PRAGMA|SHOW|DESCRIBE|DESC)\b|\\[dl]|\.(?:tables|schema))`)

	// isCatalogue matches the name of a table in which some database describes itself.
	isCatalogue = regexp.MustCompile(`(?i)(?:^|\.)(?:(?:information_schema|performance_schema|mysql|sys)\.|(?:pg|sqlite|pragma)_)`)

	textOrComment = regexp.MustCompile(`'[^']*'|"[^"]*"|--[^\n]*|(?s:/\*.*?\*/)`)
)

// withoutTextAndComments empties what is in quotes, and drops the comments. It is only good
// enough to choose a hint: no check relies on it.
func withoutTextAndComments(query string) string {
	return textOrComment.ReplaceAllStringFunc(query, func(found string) string {
		isQuoted := found[0] == '\'' || found[0] == '"'
		if isQuoted {
			return found[:1] + found[:1]
		}
		return " "
	})
}

var call = regexp.MustCompile(`\b(\w+)\s*\(`)

// hints returns a sentence for each thing in a query that this product writes in another way.
func (p Product) hints(code string, refusal *sinksafe.Rejection) []string {
	var hints []string
	add := func(hint string) {
		if hint != "" && !strings.Contains(refusal.Reason, hint) {
			hints = AppendNew(hints, hint)
		}
	}
	for _, syntax := range foreignSyntax() {
		if syntax.instead.in(p) != "" && syntax.pattern.MatchString(code) {
			add(p.hint(syntax.what, syntax.spelling))
		}
	}
	if refusal.Code == sinksafe.CodeSyntax || strings.Contains(refusal.Reason, "error in your SQL syntax") {
		for _, hint := range p.gapHints(code) {
			add(hint)
		}
	}

	// A query that did parse is refused for a function by name, and may call the program's own.
	if refusal.Code == sinksafe.CodeSyntax {
		for _, match := range call.FindAllStringSubmatch(code, -1) {
			add(p.functionHint(match[1]))
		}
	}
	if refusal.Code == sinksafe.CodeQueryFailed {
		for _, failure := range commonFailures {
			if strings.Contains(refusal.Reason, failure.message) {
				add(failure.hint)
			}
		}
	}
	return hints
}

// functionHint says what to write for another dialect's function. It is empty for any other name.
func (p Product) functionHint(name string) string {
	name = strings.ToLower(name)
	for _, function := range foreignFunctions {
		if function.instead.in(p) != "" && slices.Contains(strings.Fields(function.names), name) {
			return p.hint(name+"()", function.spelling)
		}
	}
	return ""
}

func (p Product) hint(what string, s spelling) string {
	return fmt.Sprintf("%s is %s syntax; in %s, use %s", what, s.from, p, s.instead.in(p))
}

// QuoteSearchWords is advice on a search that FTS5 cannot read.
const QuoteSearchWords = `In a search, put a word that has punctuation in double quotes, as in '"e-mail"'`

// commonFailures are a database's messages that do not say what to do.
var commonFailures = []struct{ message, hint string }{
	{"function round(double precision, integer) does not exist", "Cast it first, as in round(x::numeric, 2)"},
	{"function round(real, integer) does not exist", "Cast it first, as in round(x::numeric, 2)"},
	{"operator does not exist", "Cast one side, as in x::text"},
	{"fts5: syntax error", QuoteSearchWords},
	{"division by zero", "Divide by nullif(x, 0)"},
}
