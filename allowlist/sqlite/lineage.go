package sqlite

import (
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/dialect"
)

var (
	// shadowSuffixes end the names of the tables in which the full-text and R*Tree modules keep their
	// data. SQLite itself recognises one only if its module is registered.
	shadowSuffixes = dialect.Words("content data idx docsize config segments segdir stat node rowid parent")

	// These modules keep their own data, list the words of a full-text table, or show the file's pages.
	storingModules    = dialect.Words("fts3 fts4 fts5 rtree rtree_i32 geopoly")
	vocabularyModules = dialect.Words("fts5vocab fts4aux")
	pageModules       = dialect.Words("dbstat sqlite_dbpage")

	// samples are SQLite's own tables that hold values of any column.
	samples = dialect.Words("sqlite_stat2 sqlite_stat3 sqlite_stat4 sqlite_dbpage")
)

// ownerOf returns the virtual table whose data a shadow table holds, or nil.
func (d *database) ownerOf(table string) *object {
	cut := strings.LastIndexByte(table, '_')
	if cut < 0 || !shadowSuffixes[fold(table[cut+1:])] {
		return nil
	}
	owner := d.find(table[:cut])
	if owner == nil || owner.module.Name == "" || owner.module.Options["content"] == fold(table) {
		return nil
	}
	return owner
}

// lineage finds where the columns of the database get their data.
func (d *database) lineage() (*dialect.Lineage, error) {
	l := dialect.NewLineage(d.tables())
	for _, o := range d.objects {
		if owner := d.ownerOf(o.Name); owner != nil {
			o.holdsAll(l, owner.whole())
		}
		if o.module.Name != "" {
			d.addVirtualTable(l, o)
		} else if !o.isView {
			o.addGeneratedColumns(l)
		}
	}
	for _, view := range d.objects {
		if !view.isView || view.err != nil {
			continue
		}
		if err := d.addView(l, view); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (o *object) holdsAll(l *dialect.Lineage, source allowlist.Column) {
	for _, name := range o.Columns {
		l.Holds(o.column(name), source)
	}
}

func (o *object) addGeneratedColumns(l *dialect.Lineage) {
	generated := o.text.GeneratedColumns()
	for _, name := range o.Columns {
		for _, input := range o.Columns {
			if slices.Contains(generated[fold(name)], fold(input)) {
				l.Holds(o.column(name), o.column(input))
			}
		}
	}
}

func (d *database) addVirtualTable(l *dialect.Lineage, o *object) {
	switch module := o.module; {
	case storingModules[module.Name]:
		l.Holds(o.column(o.Name), o.whole()) // the column that MATCH and snippet take
		if content := d.find(module.Options["content"]); content != nil {
			o.addContent(l, content)
		}
	case vocabularyModules[module.Name]:
		for _, arg := range module.Args {
			if indexed := d.find(arg); indexed != nil {
				o.holdsAll(l, indexed.whole())
			}
		}
	case pageModules[module.Name]:
		o.holdsAll(l, dialect.AnyColumn)
	default: // it could read anything, so it is trusted only as a view is
		for _, name := range o.Columns {
			l.Computes(o.column(name), dialect.AnyColumn)
		}
	}
}

// addContent takes a full-text table that shows the columns of another.
func (o *object) addContent(l *dialect.Lineage, content *object) {
	if len(o.Columns) == 0 { // its module is not registered
		l.Holds(o.whole(), content.whole())
	}
	for _, source := range content.Columns {
		for _, name := range o.Columns {
			if same(name, source) {
				l.Holds(o.column(name), content.column(source))
				l.Holds(content.column(source), o.column(name))
			}
		}
		if same(source, o.module.Options["content_rowid"]) || source == content.key { // any query of o can read its rowid
			o.holdsAll(l, content.column(source))
		}
	}
}

// addView asks SQLite what each column of a view depends on.
func (d *database) addView(l *dialect.Lineage, view *object) error {
	used, err := usageOf(d.conn, view.Name)
	if err != nil {
		return err
	}
	var isCompound, mergesKeys, readsViews bool
	for _, name := range used.tables {
		if o := d.find(name); o != nil && o.isView {
			readsViews = readsViews || o != view
			isCompound = isCompound || o.text.Has("union", "intersect", "except", "values")
			mergesKeys = mergesKeys || o.text.Has("full") && o.text.Has("using", "natural")
		}
	}
	reads := slices.DeleteFunc(used.columns, func(read allowlist.Column) bool { return read.Table == view.Name })

	for i, name := range view.Columns {
		column, origin := view.column(name), view.origins[i]
		isCopy := d.find(origin.Table) != nil || samples[origin.Table]
		if isCopy {
			d.addCopy(l, column, origin, reads)
		}
		if isCopy && !isCompound { // SQLite gives the origin in just one part of a compound
			continue
		}
		if mergesKeys { // SQLite does not say what USING and NATURAL read
			l.Computes(column, dialect.AnyColumn)
		}
		candidates := reads
		if names, ok := view.text.SelectedNames(i); ok && !readsViews { // the rest only choose the rows
			candidates = slices.DeleteFunc(slices.Clone(reads), func(read allowlist.Column) bool { return !contains(names, read.Name) })
		}
		if err := addDependencies(d.conn, l, column, isCopy, candidates); err != nil {
			return err
		}
	}
	return nil
}

// addCopy records a column's origin in a table, and the columns of the views in between.
func (d *database) addCopy(l *dialect.Lineage, column, origin allowlist.Column, reads []allowlist.Column) {
	l.Holds(column, sourceFor(origin))
	for _, read := range reads {
		between := d.find(read.Table)
		if between == nil {
			continue
		}
		if i := slices.Index(between.Columns, read.Name); i >= 0 && between.origins[i] == origin {
			l.Holds(column, read)
		}
	}
}

func addDependencies(c *sqlite3.Conn, l *dialect.Lineage, column allowlist.Column, isCopy bool, reads []allowlist.Column) error {
	program, err := programWithout(c, column, allowlist.Column{})
	if err != nil {
		return err
	}
	for _, read := range reads {
		changed, err := programWithout(c, column, read)
		if err == nil && changed == program { // a view that does not compile without a column depends on it too
			continue
		}
		l.Computes(column, sourceFor(read))
		if isCopy && same(read.Name, column.Name) { // in another part of a compound
			l.Holds(column, sourceFor(read))
		}
	}
	return nil
}

func sourceFor(read allowlist.Column) allowlist.Column {
	if samples[read.Table] {
		return dialect.AnyColumn
	}
	return read
}
