package check

import (
	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A columnRead is an instruction that reads the column at a position from a cursor.
type columnRead struct{ cursor, position int }

// inspectProgram reads the program that a query compiles to. That shows every table and
// column on which the result depends, however the query names them.
func (p *Policy) inspectProgram(db *emptyDB, query sqltext.Text) error {
	a := authorizer{policy: p, query: query}
	program, err := a.prepare(db.conn, "EXPLAIN "+query.String())
	if err != nil {
		return err
	}
	defer program.Close()

	cursors := map[int]*allowlist.Table{}
	var reads []columnRead // judged last, since a program need not open a cursor above its use
	for program.Step() {
		op := private.InstructionAt(program)
		switch op.Opcode {
		case "OpenRead", "ReopenIdx":
			table := db.tableOpenedBy(op)
			if table == nil {
				return dialect.NoTable("sqlite_schema", p.spelt)
			}
			cursors[op.P1] = table
		case "VOpen":
			cursors[op.P1] = db.fullText[op.P4]
			if cursors[op.P1] == nil && !db.functions[op.P4] {
				return refuse.New(sinksafe.CodeNotListed, "a function in FROM is not available; use %s", refuse.List(tableFunctions))
			}
		case "Column", "VColumn":
			reads = append(reads, columnRead{cursor: op.P1, position: op.P2})
		}
	}

	for _, read := range reads {
		table := cursors[read.cursor] // nil for the query's own temporary tables
		if table != nil && isHiddenPosition(table, read.position) {
			return p.refuseHiddenRead(table)
		}
	}
	return program.Err()
}

// isHiddenPosition reports whether a table of the complete database has a hidden column at a position.
// After those, a full-text table has the two that it adds.
func isHiddenPosition(table *allowlist.Table, position int) bool {
	return len(table.Columns) <= position && position < len(table.Columns)+len(table.Hidden)
}

// tableOpenedBy returns the listed table that an instruction opens, or nil. Its P2 is a root page,
// and its P3 a database.
func (db *emptyDB) tableOpenedBy(op private.Instruction) *allowlist.Table {
	const mainDatabase = 0
	if op.P3 != mainDatabase {
		return nil
	}
	return db.tables[op.P2]
}
