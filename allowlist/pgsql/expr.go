package pgsql

import (
	"strings"

	"github.com/sinksafe/sinksafe/internal/dialect"
)

// expr checks all that is in n. It goes into every field, so that only a kind of
// node needs listing, and not each place where an expression can stand.
func (c *checker) expr(n *node, s *scope) {
	for i := 0; i < len(n.Items) && c.refusal == nil; i++ {
		if item := &n.Items[i]; c.part(item, s) {
			c.expr(item, s)
		}
	}
}

// part checks a field or a node, and reports whether what is in it remains to check.
func (c *checker) part(n *node, s *scope) (descend bool) {
	isKind := n.Key != "" && n.Key[0] <= 'Z'
	if isKind && n.Key != "String" {
		c.grow(1, 1)
	}
	switch n.Key {
	case "A_Const", "String":
		return false
	case "ColumnRef":
		c.reference(words(list(n, "fields")), s)
		return false
	case "SubLink":
		size := c.measure(func() { c.expr(n, s) })
		if text(n, "subLinkType") == "EXISTS_SUBLINK" { // it can be planned both with and without hashing
			c.grow(size, 1)
		}
		return false
	case "subselect":
		c.sublink(n, s)
		return false
	case "SelectStmt":
		c.query(n, s, nil)
		return false
	case "FuncCall":
		c.listed("function", functions, list(n, "funcname"))
	case "typeName":
		c.listed("type", types, list(n, "names"))
	case "operName", "useOp":
		c.listed("operator", operators, n.Items)
	case "A_Expr":
		if !strings.Contains(text(n, "kind"), "BETWEEN") {
			c.listed("operator", operators, list(n, "name"))
		}
		c.comparison(n, s)
		return false
	case "SQLValueFunction":
		if function := valueFunction(n); !clockFunctions[function] {
			c.refuse(dialect.NoFunction("function", function))
		}
	case "A_Indirection":
		c.indirection(n, s)
		size := c.measure(func() { c.expr(n, s) })
		if expandsFields(n) && bareName(field(n, "arg")) == "" { // the value is copied for each field
			c.grow(size, min(size, maxFields))
		}
		return false
	case "ParamRef":
		c.refuse(dialect.Parameters())
	default:
		if isKind && !plainKinds[n.Key] {
			c.unsupported(n.Key)
		}
	}
	return true
}

func (c *checker) sublink(wrapper *node, s *scope) {
	if output := c.subquery(wrapper, s); len(output) > 0 {
		if c.scalars == nil {
			c.scalars = map[*node]column{}
		}
		c.scalars[wrapper] = output[0]
	}
}

// listed checks the name of a function, an operator or a type.
func (c *checker) listed(kind string, defaults map[string]bool, parts []node) {
	if len(parts) == 1 && defaults[lastWord(parts)] {
		return
	}
	if n := qualified(words(parts)); !c.added[n] && (n.schema != builtIn || !defaults[n.name]) {
		c.refuse(dialect.NoFunction(kind, strings.Join(words(parts), ".")))
	}
}

// indirection checks the fields in (x).a[1].b. Postgres reads a field that x lacks
// as a call on x, so it must be one that x certainly has.
func (c *checker) indirection(n *node, s *scope) {
	arg := field(n, "arg")
	outputs, _ := c.outputsOf(unwrap(arg))
	fields := named(outputs)
	if r := c.wholeRow(bareName(arg), s); r != nil {
		fields = r.columns
	}
	for _, step := range words(list(n, "indirection")) {
		if step != "" && c.find(step, fields) != visible {
			c.unsupported("selecting a field of a composite value, other than as to_jsonb(value)->>'field',")
		}
		fields = nil
	}
}

// expandsFields reports whether n is (value).*.
func expandsFields(n *node) bool {
	steps := list(n, "indirection")
	return len(steps) > 0 && unwrap(&steps[len(steps)-1]).Key == "A_Star"
}

// wholeRow returns the relation that a bare name certainly means, if there is one.
func (c *checker) wholeRow(bare string, s *scope) *relation {
	for level := s; level != nil; level = level.outer {
		if bare == "" || c.findAt(bare, level) != nothing || c.findAt(unknownColumns.name, level) != nothing {
			return nil
		}
	}
	return c.relation(name{name: bare}, s)
}
