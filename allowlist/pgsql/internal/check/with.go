package check

import (
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// A cte is one query of a WITH clause. Under RECURSIVE they can refer to each
// other in any order, so each is checked when it is first needed.
type cte struct {
	node  *syntax.Node
	scope *scope // of its WITH clause

	started bool // its check has begun
	defined bool // its columns are known
	columns []column

	inlinedSize int // what each use adds to the plan
	branches    int // of set operations, which each use may have
}

// with checks a WITH clause, and returns the scope that has its names.
func (c *checker) with(n *syntax.Node, outer *scope) *scope {
	s := &scope{outer: outer, ctes: map[string]*cte{}}
	items := n.List("ctes")
	all := make([]cte, len(items))
	for i := range items {
		all[i] = cte{node: items[i].Unwrap(), scope: s}
		if !n.Has("recursive") {
			c.columnsOfCTE(&all[i]) // before its own name, or a later one, is in scope
		}
		s.ctes[all[i].node.Get("ctename")] = &all[i]
	}
	for i := range all { // one that nothing uses is checked too
		c.columnsOfCTE(&all[i])
	}
	return s
}

// columnsOfCTE returns the columns of a CTE, and checks it if that has not begun.
func (c *checker) columnsOfCTE(query *cte) []column {
	if !query.started {
		query.started = true
		c.cteBody(query)
	}
	if !query.defined {
		c.refuse(dialect.Failed("a recursive query can refer to itself only after its UNION"))
	}
	return query.columns
}

// cteBody checks a CTE, and notes what each use of it will cost.
func (c *checker) cteBody(query *cte) {
	c.expr(query.node.Field("cycle_clause"), &scope{outer: query.scope})

	start := c.planSize
	branchesBefore := c.branches
	output := c.statement(query.node.Child("ctequery"), query.scope, query)
	c.defineCTE(query, output)

	// Its branches count where it is used, and not where it is written.
	query.branches = c.branches - branchesBefore
	c.branches = branchesBefore

	switch query.node.Get("ctematerialized") {
	case "CTEMaterializeNever":
		query.inlinedSize = c.planSize - start
	case "CTEMaterializeAlways":
		query.columns = withSize(query.columns, 0)
		query.branches = 0
	}
}

// defineCTE gives a CTE its columns, from the output of its body or of the body's first part.
func (c *checker) defineCTE(query *cte, output []column) {
	aliases := query.node.Field("aliascolnames").Names()
	renamed := c.rename(output, aliases)
	columns := c.appendColumns(nil, renamed...)

	search := query.node.Field("search_clause")
	cycle := query.node.Field("cycle_clause")
	added := []string{search.Get("search_seq_column"), cycle.Get("cycle_mark_column"), cycle.Get("cycle_path_column")}
	for _, name := range added {
		if name != "" { // it is guessed, since * includes it only at some levels
			columns = c.appendColumns(columns, column{name: name, guessed: true})
		}
	}
	query.columns = columns
	query.defined = true
}
