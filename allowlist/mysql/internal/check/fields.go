package check

import (
	"reflect"
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
)

// knownFields has the exported fields of each node, all of which the check reads or knows to be
// harmless. A program may be built with a later parser, which has more.
var knownFields = map[any]string{
	(*ast.SelectStmt)(nil): `SelectStmtOpts Distinct From Where Fields GroupBy Having WindowSpecs OrderBy Limit LockInfo TableHints
		IsInBraces WithBeforeBraces QueryBlockOffset SelectIntoOpt AfterSetOperator Kind Lists With AsViewSchema`,
	(*ast.SelectStmtOpts)(nil): `Distinct SQLBigResult SQLBufferResult SQLCache SQLSmallResult CalcFoundRows StraightJoin Priority
		TableHints ExplicitAll`,
	(*ast.SetOprStmt)(nil):            "IsInBraces SelectList OrderBy Limit With",
	(*ast.SetOprSelectList)(nil):      "With AfterSetOperator Selects Limit OrderBy",
	(*ast.WithClause)(nil):            "IsRecursive CTEs",
	(*ast.CommonTableExpression)(nil): "Name Query ColNameList IsRecursive ConsumerCount",
	(*ast.SelectField)(nil):           "Offset WildCard Expr AsName Auxiliary AuxiliaryColInAgg AuxiliaryColInOrderBy",
	(*ast.GroupByClause)(nil):         "Items Rollup",
	(*ast.WindowSpec)(nil):            "Name Ref PartitionBy OrderBy Frame OnlyAlias",
	(*ast.Join)(nil):                  "Left Right Tp On Using NaturalJoin StraightJoin ExplicitParens",
	(*ast.TableSource)(nil):           "Source AsName",
	(*ast.TableName)(nil):             "Schema Name IndexHints PartitionNames TableSample AsOf IsAlias",

	(*ast.ColumnNameExpr)(nil):         "Name",
	(*ast.PositionExpr)(nil):           "N P",
	(*ast.FuncCallExpr)(nil):           "Tp Schema FnName Args",
	(*ast.AggregateFuncExpr)(nil):      "F Args Distinct Order",
	(*ast.WindowFuncExpr)(nil):         "Name Args Distinct IgnoreNull FromLast Spec",
	(*ast.MatchAgainst)(nil):           "ColumnNames Against Modifier",
	(*ast.SubqueryExpr)(nil):           "Query Evaluated Correlated MultiRows Exists",
	(*ast.ExistsSubqueryExpr)(nil):     "Sel Not",
	(*ast.CompareSubqueryExpr)(nil):    "L Op R All",
	(*ast.PatternInExpr)(nil):          "Expr List Not Sel",
	(*ast.BinaryOperationExpr)(nil):    "Op L R",
	(*ast.UnaryOperationExpr)(nil):     "Op V",
	(*ast.ParenthesesExpr)(nil):        "Expr",
	(*ast.BetweenExpr)(nil):            "Expr Left Right Not",
	(*ast.IsNullExpr)(nil):             "Expr Not",
	(*ast.IsTruthExpr)(nil):            "Expr Not True",
	(*ast.PatternLikeOrIlikeExpr)(nil): "Expr Pattern Not IsLike Escape PatChars PatTypes",
	(*ast.PatternRegexpExpr)(nil):      "Expr Pattern Not Re Sexpr",
	(*ast.FuncCastExpr)(nil):           "Expr Tp FunctionType ExplicitCharSet",
	(*ast.SetCollationExpr)(nil):       "Expr Collate",
	(*ast.RowExpr)(nil):                "Values",
	(*ast.CaseExpr)(nil):               "Value WhenClauses ElseClause",
}

// newFields is empty with the parser that go.mod names.
var newFields = fieldsBeyond(knownFields)

// fieldsBeyond returns the exported fields of each node that are not among the known ones.
func fieldsBeyond(known map[any]string) map[reflect.Type][]string {
	beyond := map[reflect.Type][]string{}
	for node, names := range known {
		pointer := reflect.TypeOf(node)
		for field := range pointer.Elem().Fields() {
			if field.IsExported() && !slices.Contains(strings.Fields(names), field.Name) {
				beyond[pointer] = append(beyond[pointer], field.Name)
			}
		}
	}
	return beyond
}

// requireKnownFields refuses a node that uses a field which the check does not know.
func (c *checker) requireKnownFields(node any) {
	if len(newFields) == 0 {
		return
	}
	for _, name := range newFields[reflect.TypeOf(node)] {
		if !reflect.ValueOf(node).Elem().FieldByName(name).IsZero() {
			c.RefuseUnsupported(name)
		}
	}
}
