package dialect

import (
	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/typo"
)

const (
	maxSyntaxMessageBytes  = 200
	maxFailureMessageBytes = 300
)

// NotGranted refuses a query that did not come through a sink.
func NotGranted() error {
	refusal := refuse.New(sinksafe.CodeNotGranted, "this query has no grant; do not retry")
	refusal.Detail = "a dialect's engine runs only what sink.SQL.Select gives it"
	return refusal
}

// NotOneQuery refuses anything but a single read-only query.
func NotOneQuery() error {
	return refuse.New(sinksafe.CodeUnsupported, "send exactly one SELECT statement, which neither changes nor locks anything")
}

// BadSyntax passes on what a product's parser said.
func (p Product) BadSyntax(message string) error {
	return refuse.New(sinksafe.CodeSyntax, "the query is not valid %s: %s", p, refuse.Clip(message, maxSyntaxMessageBytes))
}

// Parameters refuses a query with placeholders.
func Parameters() error {
	return refuse.New(sinksafe.CodeUnsupported, "the query cannot have parameters; write the values into it")
}

// NoTable refuses a table, whether or not it exists, and offers the listed ones.
func NoTable(name string, listed []allowlist.Table) error {
	var choices []string
	for _, table := range listed {
		choices = append(choices, table.Name)
	}
	hint := typo.Offer(name, choices)
	if isCatalogue.MatchString(name) {
		hint = seeDescription + ": " + refuse.List(choices)
	}
	return refuse.New(sinksafe.CodeNotListed, "the table %s is not available; %s", refuse.Quote(name), hint)
}

// NoColumn refuses a column, whether or not it exists, and offers the nearest of the visible ones.
func NoColumn(name string, choices []string) error {
	hint := noneInScope
	if len(choices) > 0 {
		hint = typo.Offer(name, choices)
	}
	return refuse.New(sinksafe.CodeNotListed, "the column %s is not available here; %s", refuse.Quote(name), hint)
}

// NoWholeRow refuses a query that would use a hidden column without naming it.
func NoWholeRow(choices []string) error {
	return refuse.New(sinksafe.CodeNotListed,
		"name each column with its table, put text in single quotes, and avoid *, whole rows, lists of column aliases and NATURAL here; %s", offer(choices))
}

// NoFunction refuses a function, an operator or a type.
func (p Product) NoFunction(kind, name string) error {
	hint := "use this database's standard ones for numbers, text, dates, JSON, aggregates and windows"
	foreign := p.functionHint(name)
	switch {
	case kind == "type":
		hint = "leave the cast out, or cast to a built-in type such as text"
	case isCatalogue.MatchString(name):
		hint = seeDescription
	case foreign != "":
		hint = foreign
	}
	return refuse.New(sinksafe.CodeNotListed, "the %s %s is not available; %s", kind, refuse.Quote(name), hint)
}

// Failed passes on a mistake that the database found.
func Failed(message string) error {
	return refuse.New(sinksafe.CodeQueryFailed, "the query failed: %s", refuse.Clip(message, maxFailureMessageBytes))
}

// TooComplex refuses a query that would cost too much to check.
func TooComplex() error {
	return refuse.New(sinksafe.CodeTooDeep, "the query is nested too deeply or is too complex; simplify it")
}

// HugeValue refuses a query that makes more data at once than can be held.
func HugeValue() error {
	return refuse.New(sinksafe.CodeTooLarge, "the query makes or reads a value that is too large, even in passing; leave it out")
}

// NewColumn refuses a query that could reach a column which a table has gained since the policy was made.
func NewColumn(table string) error {
	refusal := refuse.New(sinksafe.CodeNotListed, "a table has changed since it was described; name each column with its table, and avoid * and NATURAL")
	refusal.Detail = table + " has a column that the policy neither lists nor hides; load the tables again"
	return refusal
}

// NoIsolation refuses every query of a policy with tenants, on a database that would mix them.
func NoIsolation(problem string) error {
	refusal := refuse.New(sinksafe.CodeUnavailable, "the database is not set up to run queries safely; do not retry")
	refusal.Detail = problem
	return refusal
}

const noneInScope = "no column is known to be in scope"

// offer tells the model which columns it may use.
func offer(columns []string) string {
	if len(columns) == 0 {
		return noneInScope
	}
	return "use " + refuse.List(columns)
}
