package check

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/rawconn"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxCheckTime is a last resort. An ordinary query takes under a millisecond.
const maxCheckTime = 5 * time.Second

const (
	space        = `[ \t\n\f\r]`
	blockComment = `/\*(?:[^*]|\*+[^*/])*\*+/`
)

// startsQuery keeps other statements from the parser, which acts on some pragmas
// as it reads them, and would say whether a table to change exists.
var startsQuery = regexp.MustCompile(`(?i)\A(?:` + space + `|--[^\n]*\n|` + blockComment + `)*(?:SELECT|WITH|VALUES)\b`)

// Check returns a rejection unless query is one read-only query within the policy.
func (p *Policy) Check(query string) error {
	if !startsQuery.MatchString(query) {
		return dialect.NotOneQuery()
	}
	pair, err := p.borrow()
	if err != nil {
		return err
	}
	err = p.checkOn(pair, query)
	if errors.Is(err, rawconn.ErrExhausted) {
		pair.close() // it is no longer sound
		return dialect.TooComplex()
	}
	p.giveBack(pair)
	return p.explain(err, query)
}

// checkOn compiles a query twice. The first time there are no hidden columns, so SQLite's errors
// are safe to pass on. The second finds what would reach a hidden column in the real database.
func (p *Policy) checkOn(pair *emptyPair, query string) (err error) {
	defer rawconn.CatchExhaustion(&err)
	ctx, cancel := context.WithTimeout(context.Background(), maxCheckTime)
	defer cancel()
	pair.visible.conn.SetInterrupt(ctx)
	pair.complete.conn.SetInterrupt(ctx)

	text := sqltext.Read(query)
	strict := text.Apply(text.StrictNames(p.IsColumn))
	stmt, err := p.Prepare(pair.visible.conn, strict, Trust{})
	if err != nil {
		return err
	}
	_ = stmt.Close()

	if _, err := MeterEdits(text); err != nil {
		return err
	}

	err = p.inspectProgram(pair.complete, query)
	if errors.Is(err, sqlite3.ERROR) { // its text could name a hidden column
		return dialect.NoWholeRow(p.suggestions(query))
	}
	return err
}

// MeterEdits returns the edits that meter a query's searches, or refuses a query that cannot be metered.
func MeterEdits(text sqltext.Text) ([]sqltext.Edit, error) {
	edits, ok := text.Meter()
	if !ok {
		return nil, refuse.New(sinksafe.CodeUnsupported, "put brackets around each side of LIKE, GLOB or REGEXP")
	}
	return edits, nil
}

var (
	badSyntax = regexp.MustCompile(`syntax error|incomplete input|unrecognized token`)
	overLimit = regexp.MustCompile(`(?i)too many|too large|too deep|at most \d+|stack overflow|recursion limit`)
)

// explain turns what SQLite says of a query's text into a rejection.
func (p *Policy) explain(err error, query string) error {
	if errors.Is(err, sqlite3.INTERRUPT) || errors.Is(err, sqlite3.TOOBIG) {
		return dialect.TooComplex()
	}
	if !errors.Is(err, sqlite3.ERROR) {
		return err
	}

	kind, name := rawconn.MissingName(err)
	message := rawconn.Message(err)
	switch {
	case kind == rawconn.Table:
		return dialect.NoTable(name, p.spelt)
	case kind == rawconn.Function:
		return dialect.SQLite.NoFunction("function", name)
	case kind == rawconn.Column:
		return p.refuseColumn(name, query)
	case badSyntax.MatchString(message):
		return dialect.SQLite.BadSyntax(message)
	case overLimit.MatchString(message):
		return dialect.TooComplex()
	}
	return dialect.Failed(message)
}

// refuseColumn refuses a name, in the same words whether it is hidden or does not exist.
func (p *Policy) refuseColumn(name, query string) error {
	refusal := dialect.NoColumn(name, p.suggestions(query))
	inDoubleQuotes := strings.Contains(query, dialect.Quote(name))
	if inDoubleQuotes {
		return refuse.New(sinksafe.CodeNotListed, "%v. If it is text, put it in single quotes", refusal)
	}
	return refusal
}
