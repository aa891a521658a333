package check

import (
	"fmt"

	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// isStar reports whether n is * or relation.*.
func isStar(n *syntax.Node) bool {
	return n.Key == "ColumnRef" && n.Field("fields").LastName() == syntax.Star
}

// starInSelectList checks an item of a select list that is a star, and returns its columns.
func (c *checker) starInSelectList(target *syntax.Node, s *scope.Scope) []scope.Column {
	n := target.Child("val")
	if !target.Has("name") {
		return c.star(n, s)
	}
	r := c.qualifier(n, s) // Postgres ignores a star's alias, but would give it to the last of a list
	if r == nil {
		return nil
	}
	return c.useAll(r.Columns)
}

// star checks a star that stands for a list of columns, and returns them.
func (c *checker) star(n *syntax.Node, s *scope.Scope) []scope.Column {
	c.reach.AnyName = true
	star := scope.Star{Scope: s}
	if len(n.List("fields")) > 1 {
		star.Relation = c.qualifier(n, s)
	}
	if c.Refused() {
		return nil
	}
	columns, text := c.Expand(star)
	if text == "" || c.Refused() {
		return columns
	}
	written := list{at: n, text: c.Reserve(text)}
	if n.Location() < 0 { // only the star of TABLE has no place in the text
		written.table = c.useOf(s.Relations[0]).node
	}
	c.lists = append(c.lists, written)
	return columns
}

// row checks ROW(…), in which a star stands for a list.
func (c *checker) row(n *syntax.Node, s *scope.Scope) {
	args := n.List("args")
	for i := range args {
		if value := args[i].Unwrap(); isStar(value) {
			c.star(value, s)
		} else {
			c.expr(&args[i], s)
		}
	}
}

// arguments checks all that is in a call.
func (c *checker) arguments(call *syntax.Node, s *scope.Scope) {
	for i := range call.Items {
		field := &call.Items[i]
		if field.Key != "args" {
			c.part(field, s)
			continue
		}
		for j := range field.Items {
			if !c.rebuildsRow(field.Items[j].Unwrap(), s) {
				c.expr(&field.Items[j], s)
			}
		}
	}
}

// rebuildsRow reports whether an argument is a whole row that must not be masked, since a GROUP BY of
// its primary key needs the real table. A subquery then builds the row from the visible columns.
func (c *checker) rebuildsRow(n *syntax.Node, s *scope.Scope) bool {
	if !c.MayRewrite || len(c.tables) == 0 || n.Key != "ColumnRef" {
		return false
	}
	parts := n.Field("fields").Names()
	isRow := len(parts) == 1 || len(parts) == 2 && parts[1] == syntax.Star
	if !isRow {
		return false
	}
	use := c.useOf(c.certainRow(parts[0], s))
	if use == nil || !use.isGrouped || use.isNullable || use.Masked {
		return false
	}

	alias := c.Rules.Spell(parts[0])
	_, columns := c.Expand(scope.Star{Scope: s, Relation: use.Relation})
	text := fmt.Sprintf("(SELECT %s FROM (SELECT %s) AS %[1]s)", alias, columns)
	c.lists = append(c.lists, list{at: n, text: c.Reserve(text), isOneValue: true})
	return true
}
