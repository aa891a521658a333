package engine

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/session"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// Some of the servers' numbers for errors.
const (
	mariaDBBadPattern   = 1139
	readOnlyTransaction = 1792
	mariaDBTimeout      = 1969
	mySQLTimeout        = 3024
)

// mistakeClasses are the classes of SQLSTATE that a better query avoids.
var mistakeClasses = []string{
	"0A", // feature not supported
	"21", // cardinality violation
	"22", // data exception
	"23", // in a query, an ambiguous column
	"42", // syntax error or access rule violation
}

// operatorErrors are in those classes, but are for the operator to fix. Most name a user and a host.
var operatorErrors = []int{
	1044, 1142, 1143, 1227, 1370, // access is denied
	1046, 1049, 1146, // a database or a table is missing
	1203, 1226, // the user is over a limit
}

// generalMistakes are the ranges of mistakes whose SQLSTATE is only the general one.
var generalMistakes = [][2]int{
	{1096, 1096}, {1111, 1111}, {1116, 1117}, // a star with no table, a misplaced aggregate, too many tables or columns
	{1191, 1191}, {1210, 1210}, {1221, 1221}, // no full-text index, wrong arguments or usage
	{1267, 1267}, {1270, 1271}, {1300, 1300}, // collations and character sets
	{1353, 1353}, {1436, 1436}, {1473, 1473}, // a list of column names, too much nesting
	{1525, 1525},                             // a wrong date
	{3028, 3029}, {3065, 3065}, {3087, 3088}, // MySQL's ORDER BY and GROUP BY
	{3568, 3602}, {3636, 3636}, // MySQL's windows and CTEs
	{3684, 3700}, {3854, 3854}, {3995, 3995}, // MySQL's regular expressions and conversions
	{4002, 4024}, {4074, 4074}, {4078, 4079}, // MariaDB's CTEs, windows and types
}

// explain turns an error that the model can act on into a rejection.
func (e *Engine) explain(product dialect.Product, query string, err error) error {
	server, fromServer := session.AsServerError(err)
	switch {
	case !fromServer:
		return err
	case server.Number == mariaDBTimeout || server.Number == mySQLTimeout:
		return fmt.Errorf("%w: %w", context.DeadlineExceeded, err)
	case server.Number == readOnlyTransaction:
		return dialect.NotOneQuery()
	case server.Number == mariaDBBadPattern:
		return product.Advise(query, dialect.Failed(server.Message)) // it quotes only the library's fixed text
	case isMistake(server):
		return product.Advise(query, dialect.Failed(e.redact(query, server.Message)))
	}
	return err
}

func isMistake(err session.ServerError) bool {
	if slices.Contains(operatorErrors, err.Number) {
		return false
	}
	isClass := func(class string) bool { return strings.HasPrefix(err.State, class) }
	isInRange := func(r [2]int) bool { return r[0] <= err.Number && err.Number <= r[1] }
	return slices.ContainsFunc(mistakeClasses, isClass) || slices.ContainsFunc(generalMistakes, isInRange)
}

var (
	// quotedPart matches where a message quotes a name, a value or an expression, and not the apostrophe of "can't".
	quotedPart = regexp.MustCompile(`(?s)\B'.*?(?:'(?:$|[ ,.;])|$)|` + syntax.QuotedNamePattern)

	// databasePrefix matches the start of db.name, which some messages do not quote.
	databasePrefix = regexp.MustCompile(`(FUNCTION|PROCEDURE) [^ .]+\.`)

	messageWord = regexp.MustCompile(`[\w$\x{80}-\x{10FFFF}]+`)

	// clauseWords are how the servers quote a place in a query.
	clauseWords = dialect.Words("field list where on from order group having window partition by select clause statement in all any subquery")
)

// redact leaves, in the quoted parts of a message, only the words that the model already has.
// A server quotes a query as it has rewritten it, with the tables, columns and values beneath a view.
func (e *Engine) redact(query, message string) string {
	known := wordsOf(query + " " + e.Describe())
	hideUnknown := func(word string) string {
		if folded := syntax.Fold(word); known[folded] || clauseWords[folded] {
			return word
		}
		return "…"
	}
	message = databasePrefix.ReplaceAllString(message, "$1 ")
	return quotedPart.ReplaceAllStringFunc(message, func(quoted string) string {
		return messageWord.ReplaceAllStringFunc(quoted, hideUnknown)
	})
}

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for _, word := range messageWord.FindAllString(syntax.Fold(text), -1) {
		words[word] = true
	}
	return words
}
