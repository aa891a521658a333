package syntax

import (
	"cmp"
	"strings"
)

// UnknownName is the name of a column that only the server can name.
const UnknownName = ""

// anonymousName is what Postgres calls a column that nothing names.
const anonymousName = "?column?"

// fixedNames are the names that some expressions give their column, by kind of node or by variant.
var fixedNames = map[string]string{
	"A_ArrayExpr":    "array",
	"RowExpr":        "row",
	"CoalesceExpr":   "coalesce",
	"GroupingFunc":   "grouping",
	"EXISTS_SUBLINK": "exists",
	"ARRAY_SUBLINK":  "array",
	"AEXPR_NULLIF":   "nullif",
	"IS_GREATEST":    "greatest",
	"IS_LEAST":       "least",
}

// ColumnName names the column of an expression that has no alias, as Postgres's FigureColname
// does. A scalar subquery takes the name of its own column, which subqueries gives by the
// "subselect" field. One that is not there has the [UnknownName].
func ColumnName(expr *Node, subqueries map[*Node]string) string {
	name, _ := figureName(expr, subqueries)
	return name
}

// figureName also reports whether the name is strong. A weak one gives way to a cast or a CASE around it.
func figureName(expr *Node, subqueries map[*Node]string) (name string, strong bool) {
	switch expr.Key {
	case "ColumnRef":
		if field := lastIdentifier(expr.List("fields")); field != "" {
			return field, true
		}
		return anonymousName, false
	case "FuncCall":
		return expr.Field("funcname").LastName(), true
	case "SQLValueFunction":
		return expr.ValueFunction(), true
	case "A_Indirection", "CollateClause":
		if field := lastIdentifier(expr.List("indirection")); field != "" {
			return field, true
		}
		return figureName(expr.Child("arg"), subqueries)
	case "TypeCast":
		if name, strong := figureName(expr.Child("arg"), subqueries); strong {
			return name, true
		}
		return expr.Field("typeName").Field("names").LastName(), false
	case "CaseExpr":
		if name, strong := figureName(expr.Child("defresult"), subqueries); strong {
			return name, true
		}
		return "case", false
	}

	if expr.Get("subLinkType") == "EXPR_SUBLINK" {
		return subqueries[expr.Field("subselect")], true
	}
	if strings.HasPrefix(expr.Key, "Json") {
		return UnknownName, true
	}
	variant := cmp.Or(expr.Get("subLinkType"), expr.Get("kind"), expr.Get("op"))
	if fixed := cmp.Or(fixedNames[expr.Key], fixedNames[variant]); fixed != "" {
		return fixed, true
	}
	return anonymousName, false
}

// lastIdentifier returns the last part of a reference that is neither a star nor a subscript, or "".
func lastIdentifier(parts []Node) string {
	for i := len(parts) - 1; i >= 0; i-- {
		if name := parts[i].Unwrap().Get("sval"); name != Star {
			return name
		}
	}
	return ""
}

// ValueFunction returns the keyword of an SQLValueFunction, such as current_date.
func (n *Node) ValueFunction() string {
	keyword := strings.TrimPrefix(n.Get("op"), "SVFOP_")
	keyword = strings.TrimSuffix(keyword, "_N") // the form with a precision
	return strings.ToLower(keyword)
}
