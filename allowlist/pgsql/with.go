package pgsql

import "github.com/sinksafe/sinksafe/internal/dialect"

// A cte is one query of a WITH clause. Under RECURSIVE they can refer to each
// other in any order, so each is checked when it is first needed.
type cte struct {
	node             *node
	sees             *scope
	started, defined bool
	columns          []column
	inlinedSize      int // what each use adds to the plan
	branches         int // that each use may have
}

// with checks a WITH clause, and returns the scope that has its names.
func (c *checker) with(n *node, outer *scope) *scope {
	s := &scope{outer: outer, ctes: map[string]*cte{}}
	var all []*cte
	for i, items := 0, list(n, "ctes"); i < len(items); i++ {
		q := &cte{node: unwrap(&items[i]), sees: s}
		if !has(n, "recursive") {
			c.columnsOf(q) // before its own name, or a later one, is in scope
		}
		s.ctes[text(q.node, "ctename")], all = q, append(all, q)
	}
	for _, q := range all {
		c.columnsOf(q)
	}
	return s
}

func (c *checker) columnsOf(q *cte) []column {
	if !q.started {
		q.started = true
		c.expr(field(q.node, "cycle_clause"), &scope{outer: q.sees})
		before := c.branches
		size := c.measure(func() { c.define(q, c.query(c.selectIn(field(q.node, "ctequery")), q.sees, q)) })
		q.branches = c.branches - before
		c.branches = before
		switch text(q.node, "ctematerialized") {
		case "CTEMaterializeNever":
			q.inlinedSize = size
		case "CTEMaterializeAlways":
			q.columns = resized(q.columns, 0)
			q.branches = 0
		}
	}
	if !q.defined {
		c.refuse(dialect.Failed("a recursive query can refer to itself only after its UNION"))
	}
	return q.columns
}

// define gives q its columns, from the output of its body or of that's first part.
func (c *checker) define(q *cte, output []column) {
	q.columns, q.defined = c.extend(nil, c.rename(output, words(list(q.node, "aliascolnames")))...), true
	search, cycle := field(q.node, "search_clause"), field(q.node, "cycle_clause")
	for _, added := range []string{text(search, "search_seq_column"), text(cycle, "cycle_mark_column"), text(cycle, "cycle_path_column")} {
		if added != "" { // guessed, since * includes it only at some levels
			q.columns = c.extend(q.columns, column{name: added, guessed: true})
		}
	}
}
