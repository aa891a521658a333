package check

import (
	"slices"

	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// The check does not know types. But the columns of a function in FROM, and what (x).name means,
// depend on whether a value is a row, so it follows that much. A nil shape is one that it cannot tell.
var (
	// plain is the shape of a scalar, and of an array of scalars.
	plain = newPlain()

	// document is the shape of a tsvector, a scalar of which unnest makes rows.
	document = &scope.Shape{Element: lexeme}
	lexeme   = newRow([]string{"lexeme", "positions", "weights"})

	// pair is the shape of an entry of JSON or of an hstore.
	pair = newRow([]string{"key", "value"})
)

func newPlain() *scope.Shape {
	shape := new(scope.Shape)
	shape.Element = shape
	shape.Array = shape
	return shape
}

func newRow(fields []string) *scope.Shape {
	row := &scope.Shape{Fields: fields}
	row.Array = &scope.Shape{Element: row}
	row.Array.Array = row.Array // it only gains a dimension
	return row
}

// elementOf returns the shape of what unnest gives.
func elementOf(shape *scope.Shape) *scope.Shape {
	if shape == nil {
		return nil
	}
	return shape.Element
}

func arrayOf(shape *scope.Shape) *scope.Shape {
	if shape == nil {
		return nil
	}
	return shape.Array
}

// shapeOf returns the shape of an expression whose subqueries have been checked.
func (c *checker) shapeOf(n *syntax.Node, s *scope.Scope) *scope.Shape {
	c.Spend(1)
	if c.Refused() {
		return nil
	}
	switch n.Key {
	case "A_Const", "BoolExpr", "BooleanTest", "NullTest", "SQLValueFunction":
		return plain
	case "ColumnRef":
		return c.shapeOfReference(n.Field("fields").Names(), s)
	case "TypeCast":
		return c.policy.shapeOfType(n.Field("typeName").Type())
	case "FuncCall":
		return c.shapeOfCall(n, s)
	case "A_Indirection":
		return subscripted(c.shapeOf(n.Child("arg"), s), n.List("indirection"))
	case "SubLink":
		return c.shapeOfSubLink(n)
	case "CollateClause", "NamedArgExpr":
		return c.shapeOf(n.Child("arg"), s)
	case "SortBy":
		return c.shapeOf(n.Child("node"), s)
	case "CaseWhen":
		return c.shapeOf(n.Child("result"), s)
	case "A_ArrayExpr":
		return arrayOf(c.commonShape(n.List("elements"), s))
	case "List":
		return c.plainIfAll(n.List("items"), s)
	case "CoalesceExpr", "MinMaxExpr":
		return c.commonShape(n.List("args"), s)
	case "CaseExpr":
		return c.commonShape(slices.Concat(n.List("args"), present(n, "defresult")), s)
	case "A_Expr":
		if !c.policy.addedNames[n.Field("name").LastName()] {
			return c.plainIfAll(present(n, "lexpr", "rexpr"), s)
		}
	}
	return nil
}

// present returns those of some fields that a node has.
func present(n *syntax.Node, keys ...string) []syntax.Node {
	var fields []syntax.Node
	for _, key := range keys {
		if n.Has(key) {
			fields = append(fields, *n.Field(key))
		}
	}
	return fields
}

// commonShape returns the shape that some wrapped expressions all have.
func (c *checker) commonShape(wrappers []syntax.Node, s *scope.Scope) *scope.Shape {
	if len(wrappers) == 0 {
		return plain
	}
	first := c.shapeOf(wrappers[0].Unwrap(), s)
	for i := 1; i < len(wrappers); i++ {
		if c.shapeOf(wrappers[i].Unwrap(), s) != first {
			return nil
		}
	}
	return first
}

// plainIfAll returns the shape of what takes its type, in some way, from wrapped expressions.
func (c *checker) plainIfAll(wrappers []syntax.Node, s *scope.Scope) *scope.Shape {
	if c.commonShape(wrappers, s) != plain {
		return nil
	}
	return plain
}

func (c *checker) shapeOfSubLink(n *syntax.Node) *scope.Shape {
	column := c.subqueryShapes[n.Field("subselect")]
	switch n.Get("subLinkType") {
	case "EXPR_SUBLINK":
		return column
	case "ARRAY_SUBLINK":
		return arrayOf(column)
	}
	return plain // a truth value
}

// shapeOfReference returns the shape of the column that a name certainly means.
func (c *checker) shapeOfReference(parts []string, s *scope.Scope) *scope.Shape {
	qualifier := parts[:len(parts)-1]
	name := parts[len(parts)-1]
	if len(qualifier) == 0 {
		return c.ShapeInScope(name, s)
	}
	r := c.FindRelation(scope.Name(syntax.NameOf(qualifier)), s)
	if r == nil {
		return nil
	}
	return c.ShapeOf(name, r.Columns)
}

func (c *checker) shapeOfCall(call *syntax.Node, s *scope.Scope) *scope.Shape {
	name := call.Field("funcname").LastName()
	arguments := call.List("args")
	switch {
	case c.policy.addedNames[name]:
		return nil
	case len(arguments) == 1 && c.policy.types.has(syntax.Name{Name: name}) && c.policy.types.shapes[name] != plain: // it may be a cast
		return nil
	case len(arguments) == 1 && name == "unnest":
		return elementOf(c.shapeOf(arguments[0].Unwrap(), s))
	case len(arguments) == 1 && name == "array_agg":
		return arrayOf(c.shapeOf(arguments[0].Unwrap(), s))
	case len(arguments) > 0 && populatingFunctions[name]:
		return c.shapeOf(arguments[0].Unwrap(), s)
	case pairFunctions[name]:
		return pair
	case recordFunctions[name] || populatingFunctions[name]:
		return nil
	case documentFunctions[name]:
		return document
	case polymorphicFunctions[name] && call.Has("agg_within_group"):
		return c.plainIfAll(call.List("agg_order"), s)
	case polymorphicFunctions[name]:
		return c.plainIfAll(arguments, s)
	}
	return plain
}

// subscripted returns the shape of a value after some steps. It does not know that of a field.
func subscripted(shape *scope.Shape, steps []syntax.Node) *scope.Shape {
	isSlice := false
	for i := range steps {
		step := steps[i].Unwrap()
		if step.Key != "A_Indices" {
			return nil
		}
		isSlice = isSlice || step.Has("is_slice")
	}
	if len(steps) == 0 || isSlice {
		return shape
	}
	return elementOf(shape)
}

// columnsOfShape returns the columns of a function in FROM that gives a value of some shape.
func columnsOfShape(shape *scope.Shape, scalarName string) []scope.Column {
	switch {
	case shape == nil:
		return []scope.Column{{Name: scalarName, Guessed: true}, scope.Unknown}
	case len(shape.Fields) > 0:
		return fieldsOf(shape)
	}
	return []scope.Column{{Name: scalarName, Shape: shape}}
}

// fieldsOf returns the fields that a value of some shape certainly has.
func fieldsOf(shape *scope.Shape) []scope.Column {
	if shape == nil {
		return nil
	}
	fields := scope.Named(shape.Fields)
	if shape == pair || shape == lexeme {
		return withShape(fields, plain)
	}
	return fields
}

// expandedFields returns the columns of (value).*, which must have been checked.
func (c *checker) expandedFields(n *syntax.Node, s *scope.Scope) []scope.Column {
	steps := n.List("indirection")
	shape := subscripted(c.shapeOf(n.Child("arg"), s), steps[:len(steps)-1])
	if fields := fieldsOf(shape); len(fields) > 0 {
		return fields
	}
	return []scope.Column{scope.Unknown}
}

// withShape gives all the columns one shape, and returns them.
func withShape(columns []scope.Column, shape *scope.Shape) []scope.Column {
	for i := range columns {
		columns[i].Shape = shape
	}
	return columns
}
