package sqlite

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const shadowBytes = 32 << 20

// A shadow is an empty database with the listed tables and nothing else.
type shadow struct {
	*sqlite3.Conn
	pages   map[int]*allowlist.Table // by root page
	modules map[string]bool          // how EXPLAIN names the table functions
}

// shadows judge one query at a time. What SQLite says of the visible one cannot
// tell of hidden columns, since it has none. The whole one resolves names as the
// real database does.
type shadows struct{ visible, whole *shadow }

func (s *shadows) close() {
	var err error
	defer catchExhaustion(&err)
	_, _ = s.visible.Close(), s.whole.Close()
}

func (e *engine) borrow() (*shadows, error) {
	e.mu.Lock()
	if n := len(e.idle); n > 0 {
		defer e.mu.Unlock()
		s := e.idle[n-1]
		e.idle = e.idle[:n-1]
		return s, nil
	}
	e.mu.Unlock()

	visible, err := e.newShadow(false)
	if err != nil {
		return nil, err
	}
	whole, err := e.newShadow(true)
	if err != nil {
		return nil, errors.Join(err, visible.Close())
	}
	s := &shadows{visible, whole}
	runtime.AddCleanup(s, func(dropped shadows) { dropped.close() }, *s) // their memory is not Go's
	return s, nil
}

func (e *engine) giveBack(s *shadows) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.idle = append(e.idle, s)
}

func (e *engine) newShadow(withHidden bool) (_ *shadow, err error) {
	defer catchExhaustion(&err)
	c, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), shadowBytes), ":memory:")
	if err != nil {
		return nil, err
	}
	s := &shadow{c, map[int]*allowlist.Table{}, map[string]bool{}}
	if err := s.fill(e, withHidden); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return s, nil
}

func (s *shadow) fill(e *engine, withHidden bool) error {
	allowQuotedStrings(s.Conn, true)
	err := s.Exec("PRAGMA page_size = 512")
	for _, name := range e.Functions {
		// A stand-in, which is never called. It cannot take OVER or FILTER.
		err = errors.Join(err, s.CreateFunction(name, -1, 0, func(sqlite3.Context, ...sqlite3.Value) {}))
	}
	if err != nil {
		return err
	}
	for i, t := range e.Tables {
		columns := t.Columns
		if withHidden {
			columns = slices.Concat(t.Columns, t.Hidden)
		}
		if err := s.Exec(fmt.Sprintf("CREATE TABLE %s (%s)", dialect.Quote(t.Name), strings.Join(dialect.Each(columns, dialect.Quote), ","))); err != nil {
			return fmt.Errorf("table %q: %w", t.Name, err)
		}
		if err := s.learn(dialect.Quote(t.Name), &e.Tables[i]); err != nil {
			return err
		}
	}
	for _, name := range tableFunctions {
		if err := s.learn(name+"(1)", nil); err != nil {
			return err
		}
	}
	return nil
}

// learn notes how a program opens a table or a table function.
func (s *shadow) learn(name string, t *allowlist.Table) error {
	stmt, _, err := s.Prepare("EXPLAIN SELECT * FROM " + name)
	if err != nil {
		return err
	}
	defer stmt.Close()
	for stmt.Step() {
		switch op := instructionAt(stmt); {
		case op.name == "OpenRead" && t != nil:
			s.pages[op.p2] = t
		case op.name == "VOpen":
			s.modules[op.p4] = true
		}
	}
	return stmt.Err()
}

// spell quotes a name if a query must.
func (s *shadow) spell(name string) string {
	if plainName.MatchString(name) && !strings.HasPrefix(fold(name), "current_") {
		if stmt, _, err := s.Prepare(fmt.Sprintf("SELECT %s FROM (SELECT 1 AS %[1]s) %[1]s", name)); err == nil && stmt.Close() == nil {
			return name
		}
	}
	return dialect.Quote(name)
}

// An instruction is one row of EXPLAIN.
type instruction struct {
	name       string
	p1, p2, p3 int
	p4         string
}

func (op instruction) String() string {
	return fmt.Sprintln(op.name, op.p1, op.p2, op.p3, op.p4)
}

func instructionAt(stmt *sqlite3.Stmt) instruction {
	return instruction{stmt.ColumnText(1), stmt.ColumnInt(2), stmt.ColumnInt(3), stmt.ColumnInt(4), stmt.ColumnText(5)}
}

// inspect reads the program that a query compiles to. That shows every table and
// column on which the result depends, however the query names them.
func (s *shadow) inspect(e *engine, query string) error {
	stmt, err := (&authorizer{engine: e}).prepare(s.Conn, "EXPLAIN "+query)
	if err != nil {
		return err
	}
	defer stmt.Close()
	if stmt.ColumnName(1) != "opcode" { // the query began with QUERY PLAN
		return dialect.NotOneQuery()
	}
	cursors := map[int]*allowlist.Table{}
	var reads []instruction
	for stmt.Step() {
		switch op := instructionAt(stmt); op.name {
		case "OpenRead", "ReopenIdx":
			if cursors[op.p1] = s.pages[op.p2]; cursors[op.p1] == nil || op.p3 != 0 {
				return e.noTable("sqlite_schema")
			}
		case "VOpen":
			if !s.modules[op.p4] {
				return refuse.New(sinksafe.CodeNotListed, "a function in FROM is not available; use %s", refuse.List(tableFunctions))
			}
		case "Column":
			reads = append(reads, op)
		}
	}
	for _, op := range reads {
		if t := cursors[op.p1]; t != nil && op.p2 >= len(t.Columns) {
			return dialect.NoWholeRow(e.columnsOf(dialect.Quote(t.Name)))
		}
	}
	return stmt.Err()
}
