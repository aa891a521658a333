package allowlist

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Table is a table or a view that a model may query. Its names are spelt as the
// database's catalogue has them, without quotes.
type Table struct {
	// Schema may be empty for "public" on Postgres and "main" on SQLite. On MySQL it is
	// the database, and may be empty for the connection's own.
	Schema, Name string
	// Columns may be used and Hidden may not. Together they must be all of the
	// table's columns, or * would show the rest; [Tables.Verify] checks that. Where some
	// are hidden, * means Columns in this order, so list them in the database's.
	Columns, Hidden []string
	// Sources gives, for a column, the other columns whose data it holds, as a partition
	// holds its parent's. If one of them is hidden, so is the column. A dialect's Load
	// fills it in.
	Sources map[string][]Column
	// FullText is set for an FTS5 table on SQLite, which lets queries search it. Load fills it in.
	FullText FullText

	// The rest tells a model how to write its query, and may be left out. A dialect's Load
	// fills it in, and [NewTables] drops whatever would name something hidden.
	Details     map[string]ColumnDetails // by the column's name
	PrimaryKey  []string
	ForeignKeys []ForeignKey
	PartitionOf TableName
	Comment     string

	FullTextIndexes [][]string // on MySQL, the lists of columns that MATCH can search
	OnMariaDB       bool       // which lacks some of MySQL's syntax
}

// A TableName names a table or a view.
type TableName struct{ Schema, Name string }

// A Column names a column of a table. Among [Table.Sources] the zero Column stands for
// every column, since statistics can hold samples of any.
type Column struct{ Schema, Table, Name string }

// A TablesOption changes what [Tables] accepts.
type TablesOption struct{ apply func(*Catalog) error }

// WithHidden hides columns, each written as "table.column" or "schema.table.column".
// It suits tables that were loaded from the database. A name that matches no
// column is an error.
//
// A loaded column that holds a hidden column's data is hidden with it; see
// [Table.Sources]. A table that is left with no other column is not listed.
func WithHidden(columns ...string) TablesOption {
	return TablesOption{func(c *Catalog) error {
		for _, name := range columns {
			if err := c.hide(name); err != nil {
				return err
			}
		}
		return nil
	}}
}

// WithFunctions lets queries call more functions, each named as a query would
// write it: "nlevel" or "geo.distance". On Postgres, a name also allows the
// type or the operator that has it, such as "ltree" or "<@>".
//
// The check cannot see what a function reads or does.
func WithFunctions(names ...string) TablesOption {
	return TablesOption{func(c *Catalog) error {
		c.Functions = append(c.Functions, names...)
		return validateSQLNames(names)
	}}
}

// WithTenant makes every query run for the tenant that its permit names; see
// sink.SQL's AllowTenantSelect. The database reads the tenant under this name, and
// must itself keep the rows apart. On Postgres the name is a setting for row-level
// security, such as "app.tenant". On SQLite it is a function for views to call,
// such as "current_tenant". On MySQL it is such a function too, a stored one of
// yours that returns the user variable of the same name.
//
// Before each query the sink checks that every listed table is set up for that, and
// refuses the query if one is not.
func WithTenant(name string) TablesOption {
	return TablesOption{func(c *Catalog) error {
		c.Tenant = name
		return validateSQLName(name)
	}}
}

// newCatalog applies the options to a copy of the tables, and then hides each column
// that holds a hidden column's data.
func newCatalog(tables []Table, opts []TablesOption) (Catalog, error) {
	var c Catalog
	for _, table := range tables {
		table.Columns = slices.Clone(table.Columns)
		table.Hidden = slices.Clone(table.Hidden)
		c.Tables = append(c.Tables, table)
	}
	for _, opt := range opts {
		if err := opt.apply(&c); err != nil {
			return Catalog{}, err
		}
	}
	for _, table := range c.Tables {
		if err := table.validate(); err != nil {
			return Catalog{}, fmt.Errorf("table %q: %w", table.Name, err)
		}
	}

	c.Hidden = hiddenColumns(c.Tables)
	listed := withCopiesHidden(c.Tables, c.Hidden)
	if len(listed) == 0 {
		return Catalog{}, errors.New("every column that is not hidden holds the data of one that is")
	}
	c.Tables = withoutHiddenDetails(listed, c.Tables)
	return c, nil
}

// hide hides a column in each table that the name could mean.
func (c *Catalog) hide(name string) error {
	found := false
	for i := range c.Tables {
		if c.Tables[i].hide(name) {
			found = true
		}
	}
	if !found {
		return fmt.Errorf("there is no column %q to hide", name)
	}
	return nil
}

// hide hides the column that a dotted name means, and reports whether t has such a column.
func (t *Table) hide(name string) bool {
	isNamed := func(column string) bool {
		withTable := t.Name + "." + column
		return name == withTable || name == t.Schema+"."+withTable
	}
	i := slices.IndexFunc(t.Columns, isNamed)
	if i >= 0 {
		t.Hidden = append(t.Hidden, t.Columns[i])
		t.Columns = slices.Delete(t.Columns, i, i+1)
	}
	return slices.ContainsFunc(t.Hidden, isNamed)
}

// hiddenColumns returns the hidden columns of all the tables.
func hiddenColumns(tables []Table) []Column {
	var hidden []Column
	for _, table := range tables {
		for _, name := range table.Hidden {
			hidden = append(hidden, Column{table.Schema, table.Name, name})
		}
	}
	return hidden
}

// withCopiesHidden hides each column that has a hidden one among its sources, and leaves
// out the tables that then have no visible column.
func withCopiesHidden(tables []Table, hidden []Column) []Table {
	var listed []Table
	for _, table := range tables {
		var visible []string
		for _, name := range table.Columns {
			if anyHidden(table.Sources[name], hidden) {
				table.Hidden = append(table.Hidden, name)
			} else {
				visible = append(visible, name)
			}
		}
		table.Columns = visible
		if len(visible) > 0 {
			listed = append(listed, table)
		}
	}
	return listed
}

func anyHidden(sources, hidden []Column) bool {
	for _, source := range sources {
		if slices.ContainsFunc(hidden, source.covers) {
			return true
		}
	}
	return false
}

// covers reports whether c is or stands for a listed column, whose schema may be left out.
func (c Column) covers(listed Column) bool {
	if listed.Schema == "" {
		listed.Schema = c.Schema
	}
	isEveryColumn := c == Column{}
	return isEveryColumn || c == listed
}

func (t *Table) validate() error {
	if len(t.Columns) == 0 {
		return errors.New("it has no column that may be used; list some, or leave the table out")
	}
	all := slices.Concat(t.Columns, t.Hidden)
	slices.Sort(all)
	for i := 1; i < len(all); i++ {
		if all[i] == all[i-1] {
			return fmt.Errorf("the column %q is listed twice", all[i])
		}
	}
	all = append(all, t.Name)
	if t.Schema != "" {
		all = append(all, t.Schema)
	}
	return validateSQLNames(all)
}

func validateSQLNames(names []string) error {
	for _, name := range names {
		if err := validateSQLName(name); err != nil {
			return err
		}
	}
	return nil
}

func validateSQLName(name string) error {
	if name == "" {
		return errors.New("a name is empty")
	}
	if !isSQLText(name) {
		return fmt.Errorf("the name %q has a NUL or invalid UTF-8", name)
	}
	return nil
}

// isSQLText reports whether a parser written in C would read all of s, and as Go does.
func isSQLText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }
