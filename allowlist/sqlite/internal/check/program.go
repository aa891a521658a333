package check

import (
	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/rawconn"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A columnRead is an instruction that reads the column at a position from a cursor.
type columnRead struct{ cursor, position int }

// inspectProgram reads the program that a query compiles to. That shows every table and
// column on which the result depends, however the query names them.
func (p *Policy) inspectProgram(db *emptyDB, query string) error {
	program, err := p.Prepare(db.conn, "EXPLAIN "+query, Trust{})
	if err != nil {
		return err
	}
	defer program.Close()
	if program.ColumnName(1) != "opcode" { // the query began with QUERY PLAN
		return dialect.NotOneQuery()
	}

	cursors := map[int]*allowlist.Table{}
	var reads []columnRead // judged last, since a program need not open a cursor above its use
	for program.Step() {
		op := rawconn.InstructionAt(program)
		switch op.Opcode {
		case "OpenRead", "ReopenIdx":
			table := db.tableOpenedBy(op)
			if table == nil {
				return dialect.NoTable("sqlite_schema", p.spelt)
			}
			cursors[op.P1] = table
		case "VOpen":
			if !db.modules[op.P4] {
				return refuse.New(sinksafe.CodeNotListed, "a function in FROM is not available; use %s", refuse.List(tableFunctions))
			}
		case "Column":
			reads = append(reads, columnRead{cursor: op.P1, position: op.P2})
		}
	}

	for _, read := range reads {
		table := cursors[read.cursor] // nil for the query's own temporary tables
		isHidden := table != nil && read.position >= len(table.Columns)
		if isHidden {
			return p.refuseHiddenRead(table)
		}
	}
	return program.Err()
}

// tableOpenedBy returns the listed table that an instruction opens, or nil. Its P2 is a root page,
// and its P3 a database.
func (db *emptyDB) tableOpenedBy(op rawconn.Instruction) *allowlist.Table {
	const mainDatabase = 0
	if op.P3 != mainDatabase {
		return nil
	}
	return db.tables[op.P2]
}
