package check

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

const maxEmptyDBBytes = 32 << 20

// An emptyDB is a database in memory with the listed tables, no rows, and nothing else.
type emptyDB struct {
	conn   *sqlite3.Conn
	tables map[int]*allowlist.Table // by root page

	// These are by how EXPLAIN names a virtual table.
	fullText  map[string]*allowlist.Table
	functions map[string]bool

	otherModules map[string]bool // the folded names of the virtual tables that SQLite brings, and that are not listed
}

// An emptyPair judges one query at a time.
type emptyPair struct {
	visible  *emptyDB // has no hidden columns, so nothing that SQLite says can tell of them
	complete *emptyDB // has them after the visible ones, and so resolves names as the real database does
}

func (pair emptyPair) close() {
	private.Close(pair.visible.conn)
	private.Close(pair.complete.conn)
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
	defer private.CatchExhaustion(&err)
	conn, err := private.Open(maxEmptyDBBytes)
	if err != nil {
		return nil, err
	}
	db := &emptyDB{
		conn:         conn,
		tables:       map[int]*allowlist.Table{},
		fullText:     map[string]*allowlist.Table{},
		functions:    map[string]bool{},
		otherModules: map[string]bool{},
	}
	if err := db.setUp(p, columnsOf); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return db, nil
}

func (db *emptyDB) setUp(p *Policy, columnsOf func(allowlist.Table) []string) error {
	if err := db.noteOtherModules(); err != nil {
		return err
	}
	for _, name := range p.functions {
		if defaultFunctions[name] { // the application has replaced it, and a stub would take away OVER
			continue
		}
		if err := private.AddStub(db.conn, name); err != nil { // it cannot take OVER or FILTER
			return err
		}
	}
	for i, table := range p.tables {
		if err := db.addTable(&p.tables[i], columnsOf(table)); err != nil {
			return fmt.Errorf("table %q: %w", table.Name, err)
		}
	}
	for _, name := range tableFunctions {
		err := db.eachOpening(name+"(1)", func(op private.Instruction) { db.functions[op.P4] = true })
		if err != nil {
			return err
		}
	}
	return nil
}

// noteOtherModules lists what a query could name in FROM, beside tables and the allowed functions.
// The application can add to that in every connection, even these.
func (db *emptyDB) noteOtherModules() error {
	return private.EachRow(db.conn, "PRAGMA module_list", func(row *sqlite3.Stmt) {
		name := sqltext.Fold(row.ColumnText(0))
		db.otherModules[name] = !slices.Contains(tableFunctions, name)
	})
}

// addTable creates a table, and notes how a program opens it.
func (db *emptyDB) addTable(table *allowlist.Table, columns []string) error {
	name := dialect.Quote(table.Name)
	definitions := strings.Join(dialect.Map(columns, dialect.Quote), ",")
	if isFullText(table) {
		definitions += "," + name + " HIDDEN," + sqltext.RankColumn + " HIDDEN"
		if err := private.AddStandIn(db.conn, table.Name, definitions); err != nil {
			return err
		}
		return db.eachOpening(name, func(op private.Instruction) { db.fullText[op.P4] = table })
	}
	if err := db.conn.Exec("CREATE TABLE " + name + " (" + definitions + ")"); err != nil {
		return err
	}
	return db.eachOpening(name, func(op private.Instruction) { db.tables[op.P2] = table })
}

// eachOpening calls note with the instruction by which a query of a source opens it.
func (db *emptyDB) eachOpening(source string, note func(private.Instruction)) error {
	return private.EachRow(db.conn, "EXPLAIN SELECT * FROM "+source, func(row *sqlite3.Stmt) {
		op := private.InstructionAt(row)
		if op.Opcode == "OpenRead" || op.Opcode == "VOpen" {
			note(op)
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
	if err := private.Compile(db.conn, trial); err != nil {
		return dialect.Quote(name)
	}
	return name
}
