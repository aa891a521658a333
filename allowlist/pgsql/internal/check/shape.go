package check

import (
	"slices"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// The check does not know types. But the columns of a function in FROM, and what (x).name means,
// depend on whether a value is a row, so it follows that much. A nil shape is one that it cannot tell.
var (
	// plain is the shape of a scalar, and of an array of scalars.
	plain = &scope.Shape{}

	// document is the shape of a tsvector, a scalar of which unnest makes rows.
	document = &scope.Shape{}
	lexeme   = &scope.Shape{Fields: []string{"lexeme", "positions", "weights"}}

	// pair is the shape of an entry of JSON or of an hstore.
	pair = &scope.Shape{Fields: []string{"key", "value"}}
)

// shapeOfColumn takes a column's type without its domains.
func shapeOfColumn(base syntax.Type, details allowlist.ColumnDetails) *scope.Shape {
	switch {
	case len(details.Fields) > 0:
		return &scope.Shape{Fields: details.Fields, IsArray: base.IsArray}
	case len(details.Values) > 0:
		return plain
	}
	return shapeOfType(base)
}

// shapeOfType knows the built-in types and those of the extensions.
func shapeOfType(t syntax.Type) *scope.Shape {
	switch {
	case t.Name.Name == "tsvector" && t.IsArray:
		return nil
	case t.Name.Name == "tsvector" && isDefault(t.Name, types):
		return document
	case isDefault(t.Name, types) || extensionTypes[t.Name.Name]:
		return plain
	}
	return nil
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
		return c.policy.shapeOfCast(n.Field("typeName").Type())
	case "FuncCall":
		return c.shapeOfCall(n, s)
	case "A_Indirection":
		return subscripted(c.shapeOf(n.Child("arg"), s), n.List("indirection"))
	case "SubLink":
		return plainOnly(c.subqueryShapes[n.Field("subselect")])
	case "CollateClause", "NamedArgExpr":
		return c.shapeOf(n.Child("arg"), s)
	case "SortBy":
		return c.shapeOf(n.Child("node"), s)
	case "CaseWhen":
		return c.shapeOf(n.Child("result"), s)
	case "A_ArrayExpr":
		return c.plainIfAll(n.List("elements"), s)
	case "List":
		return c.plainIfAll(n.List("items"), s)
	case "CoalesceExpr", "MinMaxExpr":
		return c.plainIfAll(n.List("args"), s)
	case "CaseExpr":
		return c.plainIfAll(slices.Concat(n.List("args"), present(n, "defresult")), s)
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

func plainOnly(shape *scope.Shape) *scope.Shape {
	if shape != plain {
		return nil
	}
	return plain
}

// plainIfAll returns the shape of what takes its type from some wrapped expressions.
func (c *checker) plainIfAll(wrappers []syntax.Node, s *scope.Scope) *scope.Shape {
	for i := range wrappers {
		if c.shapeOf(wrappers[i].Unwrap(), s) != plain {
			return nil
		}
	}
	return plain
}

// shapeOfReference returns the shape of the column that a name certainly means.
func (c *checker) shapeOfReference(parts []string, s *scope.Scope) *scope.Shape {
	qualifier, name := parts[:len(parts)-1], parts[len(parts)-1]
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
	case len(arguments) == 1 && c.policy.types.notPlain[name]: // it may be a cast
		return nil
	case len(arguments) == 1 && name == "unnest":
		return elementOf(c.shapeOf(arguments[0].Unwrap(), s))
	case pairFunctions[name]:
		return pair
	case recordFunctions[name]:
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

func (p *Policy) shapeOfCast(target syntax.Type) *scope.Shape {
	name := target.Name.Name
	switch {
	case p.addedNames[name] || p.types.notPlain[name]:
		return nil
	case p.types.has(target.Name):
		return plain
	}
	return shapeOfType(target)
}

// elementOf returns the shape of what unnest gives.
func elementOf(shape *scope.Shape) *scope.Shape {
	switch {
	case shape == plain:
		return plain
	case shape == document:
		return lexeme
	case shape != nil && shape.IsArray:
		return &scope.Shape{Fields: shape.Fields}
	}
	return nil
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
	case shape == pair || shape == lexeme:
		return withShape(fieldsOf(shape), plain)
	case len(shape.Fields) > 0:
		return fieldsOf(shape)
	}
	return []scope.Column{{Name: scalarName, Shape: shape}}
}

// fieldsOf returns the fields that a value of some shape certainly has.
func fieldsOf(shape *scope.Shape) []scope.Column {
	if shape == nil || shape.IsArray {
		return nil
	}
	return scope.Named(shape.Fields)
}

// withShape gives all the columns one shape, and returns them.
func withShape(columns []scope.Column, shape *scope.Shape) []scope.Column {
	for i := range columns {
		columns[i].Shape = shape
	}
	return columns
}
