package sqlite

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/sqlitetext"
)

// maxCheckTime is a last resort. An ordinary query takes under a millisecond.
const maxCheckTime = 5 * time.Second

// startsQuery keeps other statements from the parser, which acts on some pragmas
// as it reads them, and would say whether a table to change exists.
var startsQuery = regexp.MustCompile(`(?i)\A(?:[ \t\n\f\r]|--[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*(?:SELECT|WITH|VALUES)\b`)

func (e *engine) Check(query string) error {
	if !startsQuery.MatchString(query) {
		return dialect.NotOneQuery()
	}
	s, err := e.borrow()
	if err != nil {
		return err
	}
	if err = s.check(e, query); errors.Is(err, errExhausted) {
		s.close()
		return dialect.TooComplex()
	}
	e.giveBack(s)
	return e.explain(err, query)
}

func (s *shadows) check(e *engine, query string) (err error) {
	defer catchExhaustion(&err)
	ctx, cancel := context.WithTimeout(context.Background(), maxCheckTime)
	defer cancel()
	s.visible.SetInterrupt(ctx)
	s.whole.SetInterrupt(ctx)

	text := sqlitetext.Read(query)
	stmt, err := (&authorizer{engine: e}).prepare(s.visible.Conn, text.Apply(text.StrictNames(e.isColumn)))
	if err != nil {
		return err
	}
	_ = stmt.Close()
	if _, ok := text.Meter(meterFunction); !ok {
		return unclearOperand()
	}
	if err = s.whole.inspect(e, query); errors.Is(err, sqlite3.ERROR) { // its text could name a hidden column
		return dialect.NoWholeRow(e.columnsOf(query))
	}
	return err
}

func unclearOperand() error {
	return refuse.New(sinksafe.CodeUnsupported, "put brackets around each side of LIKE, GLOB or REGEXP")
}

var (
	missingName = regexp.MustCompile(`(?s)\A(?:no such (table|column|function): |cannot join using column )(.*?)(?: - .*)?\z`)
	badSyntax   = regexp.MustCompile(`syntax error|incomplete input|unrecognized token`)
	overLimit   = regexp.MustCompile(`(?i)too many|too large|too deep|at most \d+|stack overflow|recursion limit`)
)

// explain turns what SQLite says of a query's text into a rejection.
func (e *engine) explain(err error, query string) error {
	switch {
	case errors.Is(err, sqlite3.INTERRUPT), errors.Is(err, sqlite3.TOOBIG):
		return dialect.TooComplex()
	case !errors.Is(err, sqlite3.ERROR):
		return err
	}
	switch m := missingName.FindStringSubmatch(message(err)); {
	case m != nil && m[1] == "table":
		return e.noTable(m[2])
	case m != nil && m[1] == "function":
		return dialect.NoFunction("function", m[2])
	case m != nil && strings.Contains(query, dialect.Quote(m[2])):
		return refuse.New(sinksafe.CodeNotListed, "%v. If it is text, put it in single quotes", dialect.NoColumn(m[2], e.columnsOf(query)))
	case m != nil:
		return dialect.NoColumn(m[2], e.columnsOf(query))
	case badSyntax.MatchString(message(err)):
		return refuse.New(sinksafe.CodeSyntax, "the query is not valid SQLite: %s", refuse.Clip(message(err), 200))
	case overLimit.MatchString(message(err)):
		return dialect.TooComplex()
	}
	return dialect.Failed(message(err))
}

func message(err error) string { return strings.TrimPrefix(err.Error(), sqlite3.ERROR.Error()+": ") }

func (e *engine) noTable(name string) error {
	var tables []string
	for _, t := range e.shown {
		tables = append(tables, t.Name)
	}
	return dialect.NoTable(name, tables)
}

// columnsOf returns the visible columns of the tables that a query seems to name.
func (e *engine) columnsOf(query string) (columns []string) {
	text := sqlitetext.Read(query)
	for i, t := range e.Tables {
		if text.Mentions(fold(t.Name)) {
			for _, c := range e.shown[i].Columns {
				if !slices.Contains(columns, c) {
					columns = append(columns, c)
				}
			}
		}
	}
	return columns
}
