package check

import (
	"errors"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxRecompiledBytes bounds the work on a query's strings in double quotes, each of which SQLite finds
// by compiling it again.
const maxRecompiledBytes = 4 << 20

// A Query is one that has compiled under the authorizer. It never changes.
type Query struct {
	By *Policy

	// Runnable is the query with no double quotes, and with each search of a full-text table held
	// to the visible columns.
	Runnable  sqltext.Text
	Columns   []string // of the result
	Functions []string // that it calls, folded
	Reads     []Read   // one for each use of a column

	// NeedsSchema reports that the query has something whose meaning the policy does not
	// record: a rowid, which can be any column, or a MATCH, which is up to the table's module.
	NeedsSchema bool

	text string
}

// A Read is a column of a table or a view, as SQLite names it.
type Read struct{ Table, Column string }

// String returns the text that was compiled.
func (q *Query) String() string { return q.text }

// Confirm compiles a query on a replica of the real schema, under the authorizer. This is the sink's
// own judgment, which holds even if the check was wrong or the database has drifted.
func (p *Policy) Confirm(replica *sqlite3.Conn, query string, schema *Schema) (_ *Query, err error) {
	defer private.CatchExhaustion(&err)
	return p.compile(replica, sqltext.Read(query), schema)
}

// compile returns what a text compiles to. The schema is nil for an empty database.
func (p *Policy) compile(conn *sqlite3.Conn, text sqltext.Text, schema *Schema) (*Query, error) {
	if text.StartsWithBracket() {
		return nil, dialect.SQLite.BadSyntax("it cannot start with a bracket; write SELECT * FROM (…) for each part that needs one")
	}
	// The parser acts on some pragmas as it reads them, and would say whether a table to change exists.
	if !text.StartsQuery() {
		return nil, dialect.NotOneQuery()
	}
	strict, seen, err := p.compileStrictly(conn, text, schema)
	if err != nil {
		return nil, err
	}
	if strict.String() != text.String() { // SQLite names columns after the text
		seen, err = p.look(conn, text, schema)
		if err != nil {
			return nil, err
		}
	}
	if !strict.HasClearOperands() {
		return nil, refuse.New(sinksafe.CodeUnsupported, "%v", sqltext.ErrUnclearOperand)
	}

	confined, err := p.confineSearches(strict)
	if err != nil {
		return nil, err
	}
	runnable, isOneQuery := confined.OneQuery()
	if !isOneQuery {
		return nil, dialect.NotOneQuery()
	}
	return &Query{
		By:          p,
		Runnable:    runnable,
		Columns:     seen.columns,
		Functions:   seen.functions,
		Reads:       seen.reads,
		NeedsSchema: text.NamesRowID() || text.Mentions(matchFunction),
		text:        text.String(),
	}, nil
}

// compileStrictly compiles a text with its double quotes replaced, and returns it so. What is in them is
// a name, unless it is compared with a column and SQLite finds no column of that name.
func (p *Policy) compileStrictly(conn *sqlite3.Conn, text sqltext.Text, schema *Schema) (sqltext.Text, compiled, error) {
	quoting := text.StrictQuoting(p.isColumn)
	for work := 0; work < maxRecompiledBytes; work += len(text.String()) {
		strict := quoting.Text()
		seen, err := p.look(conn, strict, schema)
		if !isMissingColumn(err) {
			return strict, seen, err
		}
		next, isString := quoting.WithStringAt(private.Offset(err, strict.String()))
		if !isString {
			return strict, seen, err
		}
		quoting = next
	}
	return text, compiled{}, refuse.New(sinksafe.CodeUnsupported, "put each string in single quotes")
}

func isMissingColumn(err error) bool {
	if !errors.Is(err, sqlite3.ERROR) {
		return false
	}
	kind, _ := private.MissingName(private.Message(err))
	return kind == private.Column
}

// compiled is what SQLite says of a query.
type compiled struct {
	columns, functions []string
	reads              []Read
}

// look compiles a query under the authorizer, only to see what SQLite says of it.
func (p *Policy) look(conn *sqlite3.Conn, query sqltext.Text, schema *Schema) (compiled, error) {
	a := authorizer{policy: p, schema: schema, query: query}
	stmt, err := a.prepare(conn, query.String())
	if err != nil {
		return compiled{}, err
	}
	defer stmt.Close()
	return compiled{private.ColumnNames(stmt), a.functions, a.reads}, nil
}
