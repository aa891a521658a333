package check

import (
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// reference checks a ColumnRef that is one value: a column or a whole row.
func (c *checker) reference(n *syntax.Node, s *scope.Scope) {
	fields := n.Field("fields")
	name := fields.LastName()
	if len(fields.Items) == 1 {
		c.bareReference(name, s, scope.NotFound)
		return
	}

	r := c.qualifier(n, s)
	switch {
	case r == nil:
	case name == syntax.Star:
		c.useAll(r.Columns)
	default:
		c.qualifiedReference(name, r.Columns)
	}
}

// qualifier returns the relation before the last dot of a ColumnRef. It refuses if there is none.
func (c *checker) qualifier(n *syntax.Node, s *scope.Scope) *scope.Relation {
	parts := n.Field("fields").Names()
	written := parts[:len(parts)-1]
	r := c.FindRelation(scope.Name(syntax.NameOf(written)), s)
	if r == nil {
		c.RefuseQualifier(strings.Join(written, "."))
		return nil
	}
	if len(written) > 1 {
		c.noteSchema(r, n, s)
	}
	return r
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
	c.noteBareName(name, s)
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
