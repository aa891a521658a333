package check

import (
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// join checks a JOIN, and adds its relations to s. With an alias, they become one.
func (c *checker) join(n *syntax.Node, s *scope.Scope) {
	start := len(s.Relations)
	c.fromItem(n.Child("larg"), s)
	middle := len(s.Relations)
	c.fromItem(n.Child("rarg"), s)

	c.expr(n.Field("quals"), &scope.Scope{Outer: s.Outer, Relations: s.Relations[start:]})

	c.noteOuterJoin(n, s.Relations[start:middle], s.Relations[middle:])

	if n.Has("isNatural") {
		c.reach.AnyName = true
	}
	if n.Has("isNatural") || n.Has("usingClause") {
		c.merge(n, s, s.Relations[start:middle], s.Relations[middle:])
	}
	if n.Has("alias") {
		whole := &scope.Relation{Columns: c.Star(s.Relations[start:])}
		s.Relations = s.Relations[:start]
		c.addRelation(s, n, whole)
	}
}

// merge checks a NATURAL join or one with USING, and adds to s the relations that stand for its sides.
func (c *checker) merge(n *syntax.Node, s *scope.Scope, left, right []*scope.Relation) {
	merged, keys := c.Merge(scope.Join{
		First:  left,
		Second: right,
		Using:  n.Field("usingClause").Names(),
		IsFull: n.Get("jointype") == "JOIN_FULL",
	})
	s.Relations = append(s.Relations, merged)

	if n.Has("join_using_alias") {
		alias := scope.Name{Name: n.Field("join_using_alias").Get("aliasname")}
		s.Relations = append(s.Relations, &scope.Relation{Name: alias, Columns: keys, Merged: true})
	}
}
