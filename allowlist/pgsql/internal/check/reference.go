package check

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// reference checks a ColumnRef: a column, a whole row or a star. For a star it returns the columns.
func (c *checker) reference(n *syntax.Node, s *scope) []column {
	parts := n.Field("fields").Names()
	qualifier := parts[:len(parts)-1]
	name := parts[len(parts)-1]

	if len(qualifier) == 0 && name == syntax.Star {
		columns := c.starColumns(s.relations)
		c.useAll(columns)
		return columns
	}
	if len(qualifier) == 0 {
		c.bareReference(name, s, notFound)
		return nil
	}

	r := c.findRelation(syntax.NameOf(qualifier), s)
	if r == nil {
		written := strings.Join(qualifier, ".")
		c.refuse(refuse.New(sinksafe.CodeNotListed, "%s is not a table or an alias in FROM here", refuse.Quote(written)))
		return nil
	}
	if name == syntax.Star {
		c.useAll(r.columns)
		return r.columns
	}
	c.qualifiedReference(name, r.columns)
	return nil
}

// qualifiedReference checks x.name, which Postgres reads as name(x) if x has no such column.
func (c *checker) qualifiedReference(name string, columns []column) {
	c.grow(sizeOf(name, columns))
	found := c.find(name, columns)
	if found == foundVisible {
		return
	}
	isSafeAsCall := found == foundGuessed && (functions[name] || name == ordinalityColumn)
	if isSafeAsCall {
		c.useAll(columns)
		return
	}
	c.refuseColumn(name, columns)
}

// bareReference checks a name with no qualifier: the nearest column that has it, or else a whole
// row. inOutput is what the name matches in the select list, where a clause looks there first.
func (c *checker) bareReference(name string, s *scope, inOutput finding) {
	c.grow(c.sizeInScope(name, s))
	found := inOutput
	for level := s; level != nil; level = level.outer {
		isCertain := found == foundVisible || found == foundHidden
		if isCertain || c.refused() {
			break
		}
		c.spend(1)
		found = max(found, c.findInScope(name, level))
	}
	if found == foundVisible || c.refused() {
		return
	}

	row := c.findRelation(syntax.Name{Name: name}, s)
	switch {
	case found != foundHidden && row != nil:
		c.useAll(row.columns)
	case found != foundGuessed:
		c.refuseColumn(name, c.columnsInScope(s))
	}
}

// columnsInScope returns the columns of every level, from the nearest outwards.
func (c *checker) columnsInScope(s *scope) []column {
	var columns []column
	for level := s; level != nil; level = level.outer {
		columns = append(columns, c.starColumns(level.relations)...)
	}
	return columns
}

// useAll checks a use of all the columns, as by a star or a whole row.
func (c *checker) useAll(columns []column) {
	c.requireNoneHidden(columns)
	for _, col := range columns {
		c.grow(1 + col.size)
	}
}

func (c *checker) requireNoneHidden(columns []column) {
	c.spend(len(columns))
	if !c.refused() && anyHidden(columns) {
		c.refuse(dialect.NoWholeRow(suggestions(columns)))
	}
}

// refuseColumn refuses a name, in the same words whether it is hidden or does not exist.
func (c *checker) refuseColumn(name string, inScope []column) {
	if c.refused() {
		return
	}
	isVisibleMatch := func(col column) bool { return col.name == name && col.isVisible() }
	if slices.ContainsFunc(inScope, isVisibleMatch) {
		c.refuse(refuse.New(sinksafe.CodeNotListed, "write the column %s with its table", refuse.Quote(name)))
		return
	}
	refusal := dialect.NoColumn(name, suggestions(inScope))
	if anyGuessed(inScope) {
		refusal = refuse.New(sinksafe.CodeNotListed, "%v. Name all the columns of a function in FROM, as in AS t(a, b)", refusal)
	}
	c.refuse(refusal)
}

// suggestions returns the names of the visible columns, as a query would write them.
func suggestions(columns []column) []string {
	const enough = 200 // to fill a message
	var names []string
	for _, col := range columns {
		if col.isVisible() && len(names) < enough {
			names = dialect.AppendNew(names, col.name)
		}
	}
	return dialect.Map(names, syntax.Spell)
}
