package check

import (
	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A cte is one query of a WITH clause, with its node.
type cte struct {
	scope.CTE
	node *ast.CommonTableExpression
}

// with checks a WITH clause, if there is one, and returns the scope that has its names. If its
// query is the body of a CTE, that is self.
func (c *checker) with(n *ast.WithClause, outer *scope.Scope, self *cte) *scope.Scope {
	if n == nil {
		return outer
	}
	c.requireKnownFields(n)
	isInner := c.withs > 0 || !c.tokens.At(0).Is("with")
	c.withs++
	s := &scope.Scope{Outer: outer, IsWith: true}
	if self == nil { // the CTEs of a WITH in a subquery are where MariaDB loses the outer ones
		outside := c.barrier
		c.barrier = s
		defer func() { c.barrier = outside }()
	}
	if n.IsRecursive { // MariaDB then sees the later ones too, and MySQL does not
		for _, node := range n.CTEs {
			c.ctes = append(c.ctes, node.Name.O)
		}
	}
	for _, node := range n.CTEs {
		c.requireKnownFields(node)
		if isInner {
			c.innerCTEs = append(c.innerCTEs, node.Name.O)
		}
		query := &cte{node: node}
		query.Name = node.Name.O
		query.Check = func() { c.cteBody(query, s) }
		if n.IsRecursive {
			s.AddCTE(&query.CTE)
			c.CheckCTE(&query.CTE)
			continue
		}
		c.CheckCTE(&query.CTE) // before its own name is in scope
		s.AddCTE(&query.CTE)
		c.ctes = append(c.ctes, query.Name)
	}
	return s
}

// cteBody checks a CTE, and notes what each use of it will cost: the servers parse it again for each.
func (c *checker) cteBody(query *cte, s *scope.Scope) {
	start := c.PlanSize
	branchesBefore := c.Branches
	visitsBefore := c.visits
	c.defineCTE(query, c.query(query.node.Query.Query, s, query))
	query.InlinedSize = c.PlanSize - start
	query.Visits = c.visits - visitsBefore

	// Its branches count where it is used, and not where it is written.
	query.Branches = c.Branches - branchesBefore
	c.Branches = branchesBefore
}

// defineCTE gives a CTE its columns, from the output of its body or of the body's first part.
func (c *checker) defineCTE(query *cte, output []scope.Column) {
	if len(query.node.ColNameList) == 0 {
		query.Define(output)
		return
	}
	var names []string // the servers want one for each column
	for _, name := range query.node.ColNameList {
		names = append(names, name.O)
	}
	query.Define(scope.WithSize(scope.Named(names), scope.LargestSize(output)))
}

// Where a server does not see a CTE, it reads the table of that name, which may be unlisted. Both
// servers can lose sight of a WITH from within another, MariaDB ignores the case of a CTE's name, and
// under RECURSIVE it also sees later ones. So a name must mean one thing on all of these readings.

// findCTE returns the CTE that a name means, or nil.
func (c *checker) findCTE(name scope.Name, s *scope.Scope) *scope.CTE {
	if name.Schema != "" || len(c.ctes) == 0 {
		return nil
	}
	c.Spend(len(c.ctes))
	found := c.FindCTE(name, s.NearestWith())
	if found != nil || !c.Rules.SameColumn.In(c.ctes, name.Name) {
		return found
	}
	found = c.findOuterCTE(name, s)
	if found == nil {
		c.refuseUnclearCTE(name.Name)
	}
	return found
}

// requireNoWithInBrackets checks a part of a set operation, whose WITH MySQL can put in place of an outer one.
func (c *checker) requireNoWithInBrackets(part ast.Node) {
	var with *ast.WithClause
	switch part := part.(type) {
	case *ast.SelectStmt:
		with = part.With
	case *ast.SetOprSelectList:
		with = part.With
	}
	if with != nil && len(c.ctes) > 0 {
		c.refuseUnclearCTE(with.CTEs[0].Name.O)
	}
}

// requireNoTableNamedAsCTE refuses a table with the name of a CTE of an inner WITH, wherever that is.
func (c *checker) requireNoTableNamedAsCTE() {
	c.Spend(len(c.tables) * len(c.innerCTEs))
	for _, use := range c.tables {
		if !c.Refused() && c.Rules.SameColumn.In(c.innerCTEs, use.written) {
			c.refuseUnclearCTE(use.written)
		}
	}
}

func (c *checker) refuseUnclearCTE(name string) {
	c.Refuse(refuse.New(sinksafe.CodeUnsupported,
		"%s could mean more than one thing; use one WITH at the start, define each of its queries before its first use, and keep the case of its name", refuse.Quote(name)))
}
