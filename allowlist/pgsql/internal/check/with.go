package check

import (
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// with checks a WITH clause, and returns the scope that has its names. Under RECURSIVE its queries
// can refer to each other in any order.
func (c *checker) with(n *syntax.Node, outer *scope.Scope) *scope.Scope {
	s := &scope.Scope{Outer: outer, IsWith: true}
	items := n.List("ctes")
	all := make([]scope.CTE, len(items))
	for i := range items {
		query := cte{&all[i], items[i].Unwrap()}
		query.Name = query.node.Get("ctename")
		query.Check = func() { c.cteBody(&query, s) }
		if !n.Has("recursive") {
			c.CheckCTE(query.CTE) // before its own name, or a later one, is in scope
		}
		s.AddCTE(query.CTE)
	}
	for i := range all { // one that nothing uses is checked too
		c.CheckCTE(&all[i])
	}
	return s
}

// A cte is one query of a WITH clause, with its node.
type cte struct {
	*scope.CTE
	node *syntax.Node
}

// cteBody checks a CTE, and notes what each use of it will cost.
func (c *checker) cteBody(query *cte, s *scope.Scope) {
	c.expr(query.node.Field("cycle_clause"), &scope.Scope{Outer: s})

	start := c.PlanSize
	branchesBefore := c.Branches
	output := c.statement(query.node.Child("ctequery"), s, query)
	c.defineCTE(query, output)

	// Its branches count where it is used, and not where it is written.
	query.Branches = c.Branches - branchesBefore
	c.Branches = branchesBefore

	switch query.node.Get("ctematerialized") {
	case "CTEMaterializeNever":
		query.InlinedSize = c.PlanSize - start
	case "CTEMaterializeAlways":
		query.Columns = scope.WithSize(query.Columns, 0)
		query.Branches = 0
	}
}

// defineCTE gives a CTE its columns, from the output of its body or of the body's first part.
func (c *checker) defineCTE(query *cte, output []scope.Column) {
	aliases := query.node.Field("aliascolnames").Names()
	renamed := c.Rename(output, aliases)
	columns := c.Append(nil, renamed...)

	search := query.node.Field("search_clause")
	cycle := query.node.Field("cycle_clause")
	added := []string{search.Get("search_seq_column"), cycle.Get("cycle_mark_column"), cycle.Get("cycle_path_column")}
	for _, name := range added {
		if name != "" { // it is guessed, since * includes it only at some levels
			columns = c.Append(columns, scope.Column{Name: name, Guessed: true})
		}
	}
	query.Define(columns)
}
