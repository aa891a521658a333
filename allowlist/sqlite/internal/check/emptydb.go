package check

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/rawconn"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

const maxEmptyDBBytes = 32 << 20

// An emptyDB is a database in memory with the listed tables, no rows, and nothing else.
type emptyDB struct {
	conn    *sqlite3.Conn
	tables  map[int]*allowlist.Table // by root page
	modules map[string]bool          // how EXPLAIN names the table functions
}

// An emptyPair judges one query at a time.
type emptyPair struct {
	visible  *emptyDB // has no hidden columns, so nothing that SQLite says can tell of them
	complete *emptyDB // has them after the visible ones, and so resolves names as the real database does
}

func (pair emptyPair) close() {
	var ignored error
	defer rawconn.CatchExhaustion(&ignored)
	_ = pair.visible.conn.Close()
	_ = pair.complete.conn.Close()
}

// borrow returns a pair that nothing else is using.
func (p *Policy) borrow() (*emptyPair, error) {
	if pair := p.takeIdle(); pair != nil {
		return pair, nil
	}
	visible, err := p.newEmptyDB(visibleColumns)
	if err != nil {
		return nil, err
	}
	complete, err := p.newEmptyDB(allColumns)
	if err != nil {
		return nil, errors.Join(err, visible.conn.Close())
	}
	pair := &emptyPair{visible, complete}
	runtime.AddCleanup(pair, emptyPair.close, *pair) // their memory is not Go's
	return pair, nil
}

func visibleColumns(table allowlist.Table) []string { return table.Columns }
func allColumns(table allowlist.Table) []string     { return slices.Concat(table.Columns, table.Hidden) }

// takeIdle returns a pair that was given back, or nil.
func (p *Policy) takeIdle() *emptyPair {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	last := len(p.idle) - 1
	pair := p.idle[last]
	p.idle = p.idle[:last]
	return pair
}

func (p *Policy) giveBack(pair *emptyPair) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, pair)
}

func (p *Policy) newEmptyDB(columnsOf func(allowlist.Table) []string) (_ *emptyDB, err error) {
	defer rawconn.CatchExhaustion(&err)
	bounded := sqlite3.WithMaxMemory(context.Background(), maxEmptyDBBytes)
	conn, err := sqlite3.OpenContext(bounded, ":memory:")
	if err != nil {
		return nil, err
	}
	db := &emptyDB{conn: conn, tables: map[int]*allowlist.Table{}, modules: map[string]bool{}}
	if err := db.setUp(p, columnsOf); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return db, nil
}

func (db *emptyDB) setUp(p *Policy, columnsOf func(allowlist.Table) []string) error {
	rawconn.AllowQuotedStrings(db.conn, true)
	if err := db.conn.Exec("PRAGMA page_size = 512"); err != nil { // the least, since each table takes a page
		return err
	}
	for _, name := range p.functions {
		if err := db.addStub(name); err != nil {
			return err
		}
	}
	for i, table := range p.tables {
		if err := db.addTable(&p.tables[i], columnsOf(table)); err != nil {
			return err
		}
	}
	for _, name := range tableFunctions {
		if err := db.noteTableFunction(name); err != nil {
			return err
		}
	}
	return nil
}

// addStub lets a query that calls one of the program's functions compile. The stub is never
// called, and cannot take OVER or FILTER.
func (db *emptyDB) addStub(name string) error {
	const anyArguments = -1
	return db.conn.CreateFunction(name, anyArguments, 0, func(sqlite3.Context, ...sqlite3.Value) {})
}

// addTable creates a table, and notes its root page.
func (db *emptyDB) addTable(table *allowlist.Table, columns []string) error {
	name := dialect.Quote(table.Name)
	definitions := strings.Join(dialect.Map(columns, dialect.Quote), ",")
	if err := db.conn.Exec("CREATE TABLE " + name + " (" + definitions + ")"); err != nil {
		return fmt.Errorf("table %q: %w", table.Name, err)
	}
	return rawconn.EachRow(db.conn, "EXPLAIN SELECT * FROM "+name, func(row *sqlite3.Stmt) {
		op := rawconn.InstructionAt(row)
		if op.Opcode == "OpenRead" {
			db.tables[op.P2] = table
		}
	})
}

// noteTableFunction notes how a program opens a table function.
func (db *emptyDB) noteTableFunction(name string) error {
	return rawconn.EachRow(db.conn, "EXPLAIN SELECT * FROM "+name+"(1)", func(row *sqlite3.Stmt) {
		op := rawconn.InstructionAt(row)
		if op.Opcode == "VOpen" {
			db.modules[op.P4] = true
		}
	})
}

// spell quotes a name if a query must.
func (db *emptyDB) spell(name string) string {
	mayBeClock := strings.HasPrefix(sqltext.Fold(name), "current_") // which compiles, but as a function
	if !plainName.MatchString(name) || mayBeClock {
		return dialect.Quote(name)
	}
	trial := fmt.Sprintf("SELECT %[1]s FROM (SELECT 1 AS %[1]s) %[1]s", name)
	if err := rawconn.Compile(db.conn, trial); err != nil {
		return dialect.Quote(name)
	}
	return name
}
