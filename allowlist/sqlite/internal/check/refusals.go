package check

import (
	"errors"
	"regexp"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

var (
	badSyntax = regexp.MustCompile(`syntax error|incomplete input|unrecognized token`)
	overLimit = regexp.MustCompile(`(?i)too many|too large|too deep|at most \d+|stack overflow|recursion limit`)
)

// explain turns what SQLite says of a query's text into a rejection.
func (p *Policy) explain(err error, query sqltext.Text) error {
	if errors.Is(err, sqlite3.INTERRUPT) || errors.Is(err, sqlite3.TOOBIG) {
		return dialect.TooComplex()
	}
	if !errors.Is(err, sqlite3.ERROR) {
		return err
	}

	message := private.Message(err)
	kind, name := private.MissingName(message)
	switch {
	case kind == private.Table:
		return dialect.NoTable(name, p.spelt)
	case kind == private.Function:
		return dialect.SQLite.NoFunction("function", name)
	case kind == private.Column:
		return p.refuseColumn(name, query)
	case badSyntax.MatchString(message):
		return dialect.SQLite.BadSyntax(message)
	case overLimit.MatchString(message):
		return dialect.TooComplex()
	}
	return dialect.Failed(message)
}

// refuseColumn refuses a name, in the same words whether it is hidden or does not exist.
func (p *Policy) refuseColumn(name string, query sqltext.Text) error {
	refusal := dialect.NoColumn(name, p.suggestions(query))
	inDoubleQuotes := strings.Contains(query.String(), dialect.Quote(name))
	if inDoubleQuotes {
		return refuse.New(sinksafe.CodeNotListed, "%v. If it is text, put it in single quotes", refusal)
	}
	return refusal
}

// suggestions returns the visible columns of the tables that a query seems to name.
func (p *Policy) suggestions(query sqltext.Text) []string {
	var columns []string
	for i, table := range p.tables {
		if !query.Mentions(sqltext.Fold(table.Name)) {
			continue
		}
		for _, column := range p.spelt[i].Columns {
			columns = dialect.AppendNew(columns, column)
		}
	}
	return columns
}

// columnsOf returns the visible columns of a table, as a query would write them.
func (p *Policy) columnsOf(table *allowlist.Table) []string {
	return p.suggestions(sqltext.Read(dialect.Quote(table.Name)))
}

// refuseHiddenRead refuses a query that reads a table's hidden column without naming it.
func (p *Policy) refuseHiddenRead(table *allowlist.Table) error {
	return dialect.NoWholeRow(p.columnsOf(table))
}
