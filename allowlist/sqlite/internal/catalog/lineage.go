package catalog

import (
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

var (
	// shadowSuffixes end the names of the tables in which the full-text and R*Tree modules keep their
	// data. SQLite itself recognises one only if its module is registered.
	shadowSuffixes = dialect.Words("content data idx docsize config segments segdir stat node rowid parent")

	// These modules keep their own data, list the words of a full-text table, or show the file's pages.
	storingModules    = dialect.Words("fts3 fts4 fts5 rtree rtree_i32 geopoly")
	vocabularyModules = dialect.Words("fts5vocab fts4aux")
	pageModules       = dialect.Words("dbstat sqlite_dbpage")
)

// ownerOf returns the virtual table whose data a shadow table holds, or nil for any other table.
func (d *Database) ownerOf(table string) *relation {
	table = sqltext.Fold(table)
	underscore := strings.LastIndexByte(table, '_')
	if underscore < 0 || !shadowSuffixes[table[underscore+1:]] {
		return nil
	}
	owner := d.find(table[:underscore])
	if owner == nil || !owner.isVirtual() {
		return nil
	}
	if owner.module.Options["content"] == table { // it is the application's own, and only has such a name
		return nil
	}
	return owner
}

// lineage finds where the columns of the database get their data.
func (d *Database) lineage() (*dialect.Lineage, error) {
	lineage := dialect.NewLineage(d.tables())
	for _, r := range d.relations {
		if owner := d.ownerOf(r.Name); owner != nil {
			lineage.HoldsInEach(r.Table, owner.whole())
		}
		switch {
		case r.isVirtual():
			d.addVirtualTable(lineage, r)
		case !r.isView:
			addGeneratedColumns(lineage, r)
		}
	}
	for _, r := range d.relations {
		if !r.isView || r.err != nil {
			continue
		}
		if err := d.addView(lineage, r); err != nil {
			return nil, err
		}
	}
	return lineage, nil
}

func addGeneratedColumns(lineage *dialect.Lineage, table *relation) {
	generated := table.definition.GeneratedColumns()
	for _, name := range table.Columns {
		inputs := generated[sqltext.Fold(name)]
		for _, other := range table.Columns {
			if sqltext.HasName(inputs, other) {
				lineage.Holds(table.column(name), table.column(other))
			}
		}
	}
}

func (d *Database) addVirtualTable(lineage *dialect.Lineage, table *relation) {
	module := table.module
	switch {
	case storingModules[module.Name]:
		lineage.Holds(table.column(table.Name), table.whole()) // the column that MATCH and snippet take
		lineage.Holds(table.column(sqltext.RankColumn), table.whole())
		if content := d.find(module.Options["content"]); content != nil {
			addExternalContent(lineage, table, content)
		}
	case vocabularyModules[module.Name]:
		for _, arg := range module.Args {
			if indexed := d.find(arg); indexed != nil {
				lineage.HoldsInEach(table.Table, indexed.whole())
			}
		}
	case pageModules[module.Name]:
		lineage.HoldsInEach(table.Table, dialect.AnyColumn)
	default: // it could read anything, so it is trusted only as a view is
		for _, name := range table.Columns {
			lineage.Computes(table.column(name), dialect.AnyColumn)
		}
	}
}

// addExternalContent takes a full-text table that shows the columns of another.
func addExternalContent(lineage *dialect.Lineage, index, content *relation) {
	if len(index.Columns) == 0 { // its module is not registered
		lineage.Holds(index.whole(), content.whole())
	}
	for _, source := range content.Columns {
		for _, name := range index.Columns {
			if sqltext.SameName(name, source) {
				lineage.Holds(index.column(name), content.column(source))
				lineage.Holds(content.column(source), index.column(name))
			}
		}
		isRowID := source == content.rowID || sqltext.SameName(source, index.module.Options["content_rowid"])
		if isRowID { // any query of the index can read it
			lineage.HoldsInEach(index.Table, content.column(source))
		}
	}
}
