package check

import (
	"slices"

	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// join checks a JOIN, and adds its relations to s. With an alias, they become one.
func (c *checker) join(n *syntax.Node, s *scope) {
	start := len(s.relations)
	c.fromItem(n.Child("larg"), s)
	middle := len(s.relations)
	c.fromItem(n.Child("rarg"), s)

	sides := s.relations[start:]
	c.expr(n.Field("quals"), &scope{outer: s.outer, relations: sides})

	if n.Has("isNatural") || n.Has("usingClause") {
		left := c.starColumns(s.relations[start:middle])
		right := c.starColumns(s.relations[middle:])
		for i := range sides {
			sides[i].merged = true
		}
		s.relations = c.appendMerged(s.relations, n, left, right)
	}
	if n.Has("alias") {
		whole := relation{columns: c.starColumns(s.relations[start:])}
		s.relations = s.relations[:start]
		c.addRelation(s, n, whole)
	}
}

// appendMerged checks a NATURAL join or one with USING, and appends the relations that stand for its sides.
func (c *checker) appendMerged(relations []relation, n *syntax.Node, left, right []column) []relation {
	keys := c.joinKeys(n, left, right)
	isFull := n.Get("jointype") == "JOIN_FULL"
	for i, key := range keys {
		leftSize := sizeOf(key.name, left)
		rightSize := sizeOf(key.name, right)
		c.grow(leftSize + rightSize) // the join compares both sides
		if isFull {
			keys[i].size = leftSize + rightSize // and a FULL one shows both
		} else {
			keys[i].size = max(leftSize, rightSize)
		}
	}

	columns := slices.Clone(keys)
	for _, col := range append(left, right...) {
		if c.find(col.name, keys) != foundVisible {
			columns = append(columns, col)
		}
	}
	relations = append(relations, relation{columns: columns})

	if n.Has("join_using_alias") {
		alias := syntax.Name{Name: n.Field("join_using_alias").Get("aliasname")}
		relations = append(relations, relation{name: alias, columns: keys, merged: true})
	}
	return relations
}

// joinKeys returns the columns that USING or NATURAL compares.
func (c *checker) joinKeys(n *syntax.Node, left, right []column) []column {
	if n.Has("isNatural") {
		return c.naturalKeys(left, right)
	}
	keys := columnsNamed(n.Field("usingClause").Names())
	for _, key := range keys {
		c.requireKey(key.name, left)
		c.requireKey(key.name, right)
	}
	return keys
}

// requireKey checks a name in USING against one side. A guessed column is enough, since
// Postgres looks for that name nowhere else.
func (c *checker) requireKey(name string, side []column) {
	found := c.find(name, side)
	if found == foundHidden || found == notFound {
		c.refuseColumn(name, side)
	}
}

// naturalKeys returns the columns that a NATURAL join certainly compares, and refuses
// if it might compare a hidden one.
func (c *checker) naturalKeys(left, right []column) []column {
	var keys []column
	comparesHidden := unknownMayMeetHidden(left, right) || unknownMayMeetHidden(right, left)
	for _, col := range left {
		onRight := c.find(col.name, right)
		hiddenOnLeft := col.hidden && onRight != notFound
		if hiddenOnLeft || onRight == foundHidden {
			comparesHidden = true
		}
		if onRight == foundVisible && !col.guessed {
			keys = append(keys, col)
		}
	}
	if comparesHidden {
		c.requireNoneHidden(slices.Concat(left, right))
	}
	return keys
}

// unknownMayMeetHidden reports whether one side has columns of unknown names, and the other a hidden one.
func unknownMayMeetHidden(one, other []column) bool {
	return slices.ContainsFunc(one, column.isUnknown) && anyHidden(other)
}
