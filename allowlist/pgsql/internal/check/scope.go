package check

import (
	"slices"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// A scope is one level of names, as Postgres's parser keeps them.
type scope struct {
	outer     *scope
	relations []relation
	ctes      map[string]*cte
}

// A relation is something in FROM.
type relation struct {
	name    syntax.Name // with a schema only for a table that has no alias
	columns []column
	isTable bool // so it has system columns too
	merged  bool // by USING or NATURAL, so that only a qualified name reaches its columns
}

// A column is one of a relation, or of a query's output.
type column struct {
	name   string
	hidden bool
	// A guessed column may not exist: that depends on types, or on the order of a
	// table's columns. Postgres would then read its name as something further out,
	// or as a function, so those readings must be safe too.
	guessed bool
	size    int // of the expression that the planner puts in place of each use
}

// unknownColumns stands for any number of columns with any names.
var unknownColumns = column{name: syntax.UnknownName, guessed: true}

// systemColumns are in every table, and count as hidden.
var systemColumns = dialect.Words("ctid xmin xmax cmin cmax tableoid")

func (col column) isVisible() bool { return !col.hidden && !col.guessed }
func (col column) isUnknown() bool { return col.guessed && col.name == syntax.UnknownName }

func anyHidden(columns []column) bool {
	return slices.ContainsFunc(columns, func(col column) bool { return col.hidden })
}

func anyGuessed(columns []column) bool {
	return slices.ContainsFunc(columns, func(col column) bool { return col.guessed })
}

// columnsNamed returns a visible column for each name.
func columnsNamed(names []string) []column {
	columns := make([]column, len(names))
	for i, name := range names {
		columns[i].name = name
	}
	return columns
}

// A finding is what a name matches. Of several, the greatest counts.
type finding uint8

const (
	notFound finding = iota
	foundGuessed
	foundVisible
	foundHidden
)

// find looks for a name among some columns.
func (c *checker) find(name string, columns []column) finding {
	c.spend(1 + len(columns))
	if c.refused() {
		return notFound
	}
	found := notFound
	for _, col := range columns {
		if col.name != name {
			continue
		}
		switch {
		case col.hidden:
			return foundHidden
		case col.guessed:
			found = max(found, foundGuessed)
		default:
			found = foundVisible
		}
	}
	return found
}

// findInScope looks for an unqualified column at one level.
func (c *checker) findInScope(name string, s *scope) finding {
	c.spend(len(s.relations))
	if c.refused() {
		return notFound
	}
	found := notFound
	for i := range s.relations {
		r := &s.relations[i]
		if r.merged {
			continue
		}
		here := c.find(name, r.columns)
		isSystemColumn := here == notFound && r.isTable && systemColumns[name]
		if isSystemColumn {
			return foundHidden
		}
		found = max(found, here)
	}
	return found
}

// findRelation returns the nearest relation that has a name, or nil.
func (c *checker) findRelation(name syntax.Name, s *scope) *relation {
	for level := s; level != nil; level = level.outer {
		c.spend(1 + len(level.relations))
		if c.refused() {
			return nil
		}
		for i := range level.relations {
			r := &level.relations[i]
			schemaFits := name.Schema == "" || name.Schema == r.name.Schema
			if schemaFits && r.name.Name == name.Name {
				return r
			}
		}
	}
	return nil
}

// findCTE returns the nearest CTE that has a name, or nil. A name with a schema is never a CTE's.
func (c *checker) findCTE(name syntax.Name, s *scope) *cte {
	if name.Schema != "" {
		return nil
	}
	for level := s; level != nil; level = level.outer {
		c.spend(1)
		if c.refused() {
			return nil
		}
		if found := level.ctes[name.Name]; found != nil {
			return found
		}
	}
	return nil
}

// starColumns returns the columns that * means.
func (c *checker) starColumns(relations []relation) []column {
	c.spend(len(relations))
	if c.refused() {
		return nil
	}
	var columns []column
	for _, r := range relations {
		if !r.merged {
			columns = c.appendColumns(columns, r.columns...)
		}
	}
	return columns
}
