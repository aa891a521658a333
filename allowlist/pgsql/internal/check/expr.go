package check

import (
	"strings"

	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// expr checks all that is in n. It goes into every field, so that only a kind of
// node needs listing, and not each place where an expression can stand.
func (c *checker) expr(n *syntax.Node, s *scope.Scope) {
	for i := range n.Items {
		if c.Refused() {
			return
		}
		c.part(&n.Items[i], s)
	}
}

// part checks one field or node, and all that is in it.
func (c *checker) part(n *syntax.Node, s *scope.Scope) {
	if n.IsKind() && n.Key != "String" {
		c.Grow(1)
	}
	switch n.Key {
	case "A_Const", "String":
		// These hold only data.
	case "ColumnRef":
		c.reference(n, s)
	case "FuncCall":
		c.requireAllowed(n)
		c.arguments(n, s)
	case "SubLink":
		c.subLink(n, s)
	case "subselect":
		c.subselect(n, s)
	case "SelectStmt":
		c.query(n, s, nil)
	case "A_Expr":
		c.operation(n, s)
	case "A_Indirection":
		c.indirection(n, s)
	case "RowExpr":
		c.row(n, s)
	default:
		c.requireAllowed(n)
		c.expr(n, s)
	}
}

// requireAllowed checks a field or a node that needs no scope, but not what is in it.
func (c *checker) requireAllowed(n *syntax.Node) {
	switch n.Key {
	case "FuncCall":
		c.requireListed(functionKind, n.Field("funcname"))
	case "typeName":
		c.requireListed(typeKind, n.Field("names"))
	case "operName", "useOp":
		c.requireListed(operatorKind, n)
	case "SQLValueFunction":
		if function := n.ValueFunction(); !clockFunctions[function] {
			c.Refuse(dialect.Postgres.NoFunction("function", function))
		}
	case "ParamRef":
		c.Refuse(dialect.Parameters())
	default:
		if n.IsKind() && !plainKinds[n.Key] {
			c.RefuseUnsupported(n.Key)
		}
	}
}

// subLink checks a subquery in an expression, with the EXISTS, IN or ANY around it.
func (c *checker) subLink(n *syntax.Node, s *scope.Scope) {
	size := c.measuredExpr(n, s)
	if n.Get("subLinkType") == "EXISTS_SUBLINK" { // it can be planned both with and without hashing
		c.Grow(size)
	}
}

// subselect checks the query of a subLink, and notes the name and shape of its column if that is certain.
func (c *checker) subselect(wrapper *syntax.Node, s *scope.Scope) {
	output := c.statement(wrapper.Unwrap(), s, nil)
	if len(output) == 0 || output[0].Guessed {
		return
	}
	if c.subqueryNames == nil {
		c.subqueryNames = map[*syntax.Node]string{}
		c.subqueryShapes = map[*syntax.Node]*scope.Shape{}
	}
	c.subqueryShapes[wrapper] = output[0].Shape
	c.subqueryNames[wrapper] = output[0].Name
}

// operation checks an operator and its operands.
func (c *checker) operation(n *syntax.Node, s *scope.Scope) {
	isBetween := strings.Contains(n.Get("kind"), "BETWEEN") // whose name is the keyword, and no operator's
	if !isBetween {
		c.requireListed(operatorKind, n.Field("name"))
	}
	leftSize := c.measuredExpr(n.Field("lexpr"), s)
	rightSize := c.measuredExpr(n.Field("rexpr"), s)
	c.growByComparisons(n, leftSize, rightSize)
}

// indirection checks (x).a[1].b. Postgres reads a field that x lacks as a call of that
// function on x, so each field must be one that x certainly has.
func (c *checker) indirection(n *syntax.Node, s *scope.Scope) {
	value := n.Field("arg")
	steps := n.List("indirection")
	for i, step := range n.Field("indirection").Names() {
		if step != syntax.Star && c.Find(step, c.certainFields(value, steps[:i], s)) != scope.FoundVisible {
			c.RefuseUnsupported("selecting this field of a composite value, other than as to_jsonb(value)->>'field',")
			return
		}
	}

	size := c.measuredExpr(n, s)
	if expandsFields(n) && value.BareName() == "" { // the value is copied for each field
		c.GrowByCopies(size, min(size, maxRowFields))
	}
}

// certainFields returns the fields of a wrapped value after some steps, if it is a whole row or has a known shape.
func (c *checker) certainFields(value *syntax.Node, steps []syntax.Node, s *scope.Scope) []scope.Column {
	row := c.certainRow(value.BareName(), s)
	if row != nil && len(steps) == 0 {
		return c.WithoutHidden(row.Columns)
	}
	shape := c.shapeOf(value.Unwrap(), s)
	return fieldsOf(subscripted(shape, steps))
}

// certainRow returns the relation that a bare name means, or nil if it could also be a column.
func (c *checker) certainRow(name string, s *scope.Scope) *scope.Relation {
	if name == "" {
		return nil
	}
	for level := s; level != nil; level = level.Outer {
		if c.FindInLevel(name, level) != scope.NotFound {
			return nil
		}
		if c.FindInLevel(scope.Unknown.Name, level) != scope.NotFound {
			return nil
		}
	}
	return c.FindRelation(scope.Name{Name: name}, s)
}

// expandsFields reports whether n is (value).*.
func expandsFields(n *syntax.Node) bool {
	steps := n.List("indirection")
	return len(steps) > 0 && steps[len(steps)-1].Unwrap().Key == "A_Star"
}
