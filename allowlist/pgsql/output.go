package pgsql

import (
	"strconv"
	"strings"
)

func named(names []string) []column {
	columns := make([]column, len(names))
	for i, name := range names {
		columns[i].name = name
	}
	return columns
}

func valuesColumns(n int) []column {
	columns := make([]column, n)
	for i := range columns {
		columns[i].name = "column" + strconv.Itoa(i+1)
	}
	return columns
}

// fixedNames are the names that some kinds of expression give their column.
var fixedNames = map[string]string{
	"A_ArrayExpr": "array", "RowExpr": "row", "CoalesceExpr": "coalesce", "GroupingFunc": "grouping",
	"EXISTS_SUBLINK": "exists", "ARRAY_SUBLINK": "array", "AEXPR_NULLIF": "nullif", "IS_GREATEST": "greatest", "IS_LEAST": "least",
}

// columnOf names the column of an expression with no alias, as Postgres's
// FigureColname does. A name that is not firm gives way to a cast or a CASE around it.
func (c *checker) columnOf(n *node) (col column, firm bool) {
	switch n.Key {
	case "ColumnRef":
		for _, word := range words(list(n, "fields")) {
			if word != "" {
				col.name, firm = word, true
			}
		}
	case "FuncCall":
		col.name, firm = lastWord(list(n, "funcname")), true
	case "SQLValueFunction":
		col.name, firm = valueFunction(n), true
	case "A_Indirection", "CollateClause":
		col, firm = c.columnOf(unwrap(field(n, "arg")))
		for _, word := range words(list(n, "indirection")) {
			if word != "" {
				col, firm = column{name: word}, true
			}
		}
	case "TypeCast":
		if col, firm = c.columnOf(unwrap(field(n, "arg"))); !firm {
			col = column{name: lastWord(list(field(n, "typeName"), "names"))}
		}
	case "CaseExpr":
		if col, firm = c.columnOf(unwrap(field(n, "defresult"))); !firm {
			col = column{name: "case"}
		}
	default:
		if text(n, "subLinkType") == "EXPR_SUBLINK" {
			if col = c.scalars[field(n, "subselect")]; col.guessed || col.name == "" {
				return unknownColumns, true
			}
			return col, true
		}
		if strings.HasPrefix(n.Key, "Json") {
			return unknownColumns, true
		}
		col.name = fixedNames[n.Key] + fixedNames[text(n, "subLinkType")+text(n, "kind")+text(n, "op")]
		firm = col.name != ""
	}
	if col.name == "" && !col.guessed {
		col.name = "?column?"
	}
	return col, firm
}

// valueFunction returns the keyword of an SQLValueFunction, such as current_date.
func valueFunction(n *node) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(text(n, "op"), "SVFOP_"), "_N"))
}

// outputsOf returns the columns of a call whose result is known: nil for a scalar.
func (c *checker) outputsOf(call *node) (outputs []string, known bool) {
	if call.Key != "FuncCall" {
		return nil, false
	}
	n := qualified(words(list(call, "funcname")))
	outputs, known = setFunctions[n.name]
	if n.schema != "" && n.schema != builtIn {
		return nil, false
	}
	return outputs, known
}
