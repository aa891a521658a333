package catalog

import (
	"slices"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/private"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// sampleTables are SQLite's own tables that hold values of any column.
var sampleTables = dialect.Words("sqlite_stat2 sqlite_stat3 sqlite_stat4 sqlite_dbpage")

// A viewShape is what is known of a view, and of all the views beneath it.
type viewShape struct {
	reads      []allowlist.Column // of other tables and views
	readsViews bool
	isCompound bool // there is a UNION, an INTERSECT, an EXCEPT or a VALUES
	mergesKeys bool // a FULL JOIN may make one column of two
}

func (d *Database) shapeOf(view *relation) (viewShape, error) {
	used, err := d.UsageOf(view.Name)
	if err != nil {
		return viewShape{}, err
	}
	var shape viewShape
	for _, read := range used.Columns {
		if read.Table != view.Name {
			shape.reads = append(shape.reads, read)
		}
	}
	for _, name := range used.Tables {
		part := d.find(name)
		if part == nil || !part.isView {
			continue
		}
		if part != view {
			shape.readsViews = true
		}
		if part.definition.Has("union", "intersect", "except", "values") {
			shape.isCompound = true
		}
		if part.definition.Has("full") && part.definition.Has("using", "natural") {
			shape.mergesKeys = true
		}
	}
	return shape, nil
}

// addView asks SQLite what each column of a view depends on.
func (d *Database) addView(lineage *dialect.Lineage, view *relation) error {
	shape, err := d.shapeOf(view)
	if err != nil {
		return err
	}
	for position, name := range view.Columns {
		column := view.column(name)
		origin := view.origins[position]
		isCopy := d.find(origin.Table) != nil || sampleTables[origin.Table]
		if isCopy {
			d.addCopy(lineage, column, origin, shape.reads)
		}
		if isCopy && !shape.isCompound { // of a compound, SQLite gives the origin in just one part
			continue
		}

		if shape.mergesKeys { // SQLite does not say what USING and NATURAL read
			lineage.Computes(column, dialect.AnyColumn)
		}
		inputs, err := dependencies(d.Replica, column, candidateInputs(view, position, shape))
		if err != nil {
			return err
		}
		for _, input := range inputs {
			lineage.Computes(column, sourceFor(input))
			if isCopy && sqltext.SameName(input.Name, name) { // in another part of a compound
				lineage.Holds(column, sourceFor(input))
			}
		}
	}
	return nil
}

// addCopy records a column's origin in a table, and the columns of the views in between.
func (d *Database) addCopy(lineage *dialect.Lineage, column, origin allowlist.Column, reads []allowlist.Column) {
	lineage.Holds(column, sourceFor(origin))
	for _, read := range reads {
		between := d.find(read.Table)
		if between == nil {
			continue
		}
		position := slices.Index(between.Columns, read.Name)
		if position >= 0 && between.origins[position] == origin {
			lineage.Holds(column, read)
		}
	}
}

// candidateInputs returns the reads from which a view's column could be computed. Where the text
// shows all that the column names, the other reads only choose the rows.
func candidateInputs(view *relation, position int, shape viewShape) []allowlist.Column {
	names, areAll := view.definition.SelectedNames(position)
	if !areAll || shape.readsViews {
		return shape.reads
	}
	var candidates []allowlist.Column
	for _, read := range shape.reads {
		if sqltext.HasName(names, read.Name) {
			candidates = append(candidates, read)
		}
	}
	return candidates
}

// dependencies returns the candidates without which a view's column compiles to another
// program, or does not compile.
func dependencies(conn *sqlite3.Conn, column allowlist.Column, candidates []allowlist.Column) ([]allowlist.Column, error) {
	original, err := programWithout(conn, column, allowlist.Column{})
	if err != nil {
		return nil, err
	}
	var inputs []allowlist.Column
	for _, candidate := range candidates {
		changed, err := programWithout(conn, column, candidate)
		if err != nil || !slices.Equal(changed, original) {
			inputs = append(inputs, candidate)
		}
	}
	return inputs, nil
}

// programWithout returns what reading one column of a view compiles to, if another column is taken to be null.
func programWithout(conn *sqlite3.Conn, column, ignored allowlist.Column) ([]private.Instruction, error) {
	ignore := func(action sqlite3.AuthorizerActionCode, table, name, _, _ string) sqlite3.AuthorizerReturnCode {
		if action == sqlite3.AUTH_READ && table == ignored.Table && name == ignored.Name {
			return sqlite3.AUTH_IGNORE
		}
		return sqlite3.AUTH_OK
	}
	if err := conn.SetAuthorizer(ignore); err != nil {
		return nil, err
	}
	defer conn.SetAuthorizer(nil) //nolint:errcheck // fails only on a closed connection

	var program []private.Instruction
	query := "EXPLAIN SELECT " + dialect.Quote(column.Name) + " FROM main." + dialect.Quote(column.Table)
	err := private.EachRow(conn, query, func(row *sqlite3.Stmt) {
		op := private.InstructionAt(row)
		if op.Opcode == "OpenRead" { // P4 is the number of columns that the text names, used or not
			op.P4 = ""
		}
		program = append(program, op)
	})
	return program, err
}

// sourceFor returns the column whose data a read gives.
func sourceFor(read allowlist.Column) allowlist.Column {
	if sampleTables[read.Table] {
		return dialect.AnyColumn
	}
	return read
}
