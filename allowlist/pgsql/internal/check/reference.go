package check

import (
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// reference checks a ColumnRef: a column, a whole row or a star. For a star it returns the columns.
func (c *checker) reference(n *syntax.Node, s *scope.Scope) []scope.Column {
	parts := n.Field("fields").Names()
	qualifier := parts[:len(parts)-1]
	name := parts[len(parts)-1]

	if len(qualifier) == 0 && name == syntax.Star {
		columns := c.Star(s.Relations)
		c.useAll(columns)
		return columns
	}
	if len(qualifier) == 0 {
		c.bareReference(name, s, scope.NotFound)
		return nil
	}

	r := c.FindRelation(scope.Name(syntax.NameOf(qualifier)), s)
	if r == nil {
		c.RefuseQualifier(strings.Join(qualifier, "."))
		return nil
	}
	if name == syntax.Star {
		c.useAll(r.Columns)
		return r.Columns
	}
	c.qualifiedReference(name, r.Columns)
	return nil
}

// qualifiedReference checks x.name, which Postgres reads as name(x) if x has no such column.
func (c *checker) qualifiedReference(name string, columns []scope.Column) {
	c.Grow(c.SizeOf(name, columns))
	found := c.Find(name, columns)
	if found == scope.FoundVisible {
		return
	}
	isSafeAsCall := found == scope.FoundGuessed && (functions[name] || name == ordinalityColumn)
	if isSafeAsCall {
		c.useAll(columns)
		return
	}
	c.RefuseColumn(name, columns)
}

// bareReference checks a name with no qualifier: the nearest column that has it, or else a whole
// row. inOutput is what the name matches in the select list, where a clause looks there first.
func (c *checker) bareReference(name string, s *scope.Scope, inOutput scope.Finding) {
	c.Grow(c.SizeInScope(name, s))
	found := inOutput
	if found < scope.FoundVisible {
		found = max(found, c.FindNearest(name, s))
	}
	if found == scope.FoundVisible || c.Refused() {
		return
	}

	row := c.FindRelation(scope.Name{Name: name}, s)
	switch {
	case found != scope.FoundHidden && row != nil:
		c.useAll(row.Columns)
	case found != scope.FoundGuessed:
		c.RefuseColumn(name, c.InScope(s))
	}
}

// useAll checks a use of all the columns, as by a star or a whole row.
func (c *checker) useAll(columns []scope.Column) {
	c.RequireNoneHidden(columns)
	for _, col := range columns {
		c.Grow(1 + col.Size)
	}
}
