package catalog

import (
	"context"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// reads is a visitor that records all that an expression reads as a source of one column.
// That includes the conditions of its subqueries, since they decide its value.
type reads struct {
	*tracer
	in   *scope
	into allowlist.Column

	inWindows bool
}

func (r *reads) computes(source allowlist.Column) {
	r.flows = append(r.flows, flow{column: r.into, source: source, computed: true})
}

// Enter implements ast.Visitor.
func (r *reads) Enter(node ast.Node) (_ ast.Node, skipChildren bool) {
	switch node := node.(type) {
	case *ast.ColumnName:
		for _, source := range resolve(node, r.in) {
			r.computes(source)
		}
	case *ast.FuncCallExpr:
		if r.isStored(node) {
			r.computes(dialect.AnyColumn)
		}
	case *ast.WindowFuncExpr:
		r.readNamedWindows(node)
	case *ast.SetOprStmt:
		r.visitWithin(r.with(node.With, r.in), node)
		return node, true
	case *ast.SetOprSelectList:
		r.visitWithin(r.with(node.With, r.in), node)
		return node, true
	case *ast.SelectStmt:
		inner := r.with(node.With, r.in)
		r.enter(node, result{}, inner)
		r.visitWithin(inner, node)
		return node, true
	}
	return node, false
}

// Leave implements ast.Visitor.
func (r *reads) Leave(node ast.Node) (ast.Node, bool) { return node, true }

// visitWithin visits the children of a query in its own scope.
func (r *reads) visitWithin(in *scope, query ast.Node) {
	query.Accept(&children{reads: &reads{tracer: r.tracer, in: in, into: r.into}, parent: query})
}

// children passes over a parent, which has been entered already.
type children struct {
	*reads
	parent ast.Node
}

// Enter implements ast.Visitor.
func (c *children) Enter(node ast.Node) (_ ast.Node, skipChildren bool) {
	if node == c.parent {
		return node, false
	}
	return c.reads.Enter(node)
}

func (r *reads) readNamedWindows(call *ast.WindowFuncExpr) {
	isNamed := call.Spec.Name.O != "" || call.Spec.Ref.O != ""
	if !isNamed || r.inWindows {
		return
	}
	for i := range r.in.windows {
		r.in.windows[i].Accept(&reads{tracer: r.tracer, in: r.in, into: r.into, inWindows: true})
	}
}

// isStored reports whether a call is of a stored function, which could read any table.
func (r *reads) isStored(call *ast.FuncCallExpr) bool {
	for i := range r.tokens {
		if function, isCall := r.view.CallAt(r.tokens, i); isCall && sameColumn(function.Name, call.FnName.O) {
			return true
		}
	}
	return false
}

// addUnparsedView is for syntax that the parser lacks, such as JSON_TABLE. Each of the
// view's columns is taken to hold every column that it names, of every table that it names.
func (s *survey) addUnparsedView(ctx context.Context, view *relation) error {
	tokens, err := syntax.Lex(view.view.Query)
	if err != nil {
		s.holdsAnything(view)
		return nil //nolint:nilerr // the view is hidden along with anything
	}
	all := allowlist.Column{Schema: innerSchema, Table: "unparsed", Name: view.Schema + "." + view.Name}
	for _, name := range view.Columns {
		s.holds(dialect.ColumnOf(view.Table, name), all)
	}

	var names []string
	for i, token := range tokens {
		if _, isCall := view.view.CallAt(tokens, i); isCall {
			s.flows = append(s.flows, flow{column: all, source: dialect.AnyColumn, computed: true})
		}
		if token.Kind == syntax.QuotedName {
			names = dialect.AppendNew(names, token.Name())
		}
	}
	for _, table := range tablesAfterFrom(tokens, view.view.Default) {
		rel, err := s.visit(ctx, table)
		if err != nil {
			return err
		}
		for _, name := range names {
			for _, source := range s.columnsOf(table, rel, name) {
				s.holds(all, source)
			}
		}
	}
	return nil
}

// tablesAfterFrom returns each name that follows FROM or a JOIN, which a server prints for a comma too.
// Some are not tables, and are then taken for ones that the user cannot see.
func tablesAfterFrom(tokens syntax.Tokens, schema string) []allowlist.TableName {
	var tables []allowlist.TableName
	expectsTable := false
	for i, token := range tokens {
		switch {
		case token.Is("from") || token.Is("join") || token.Is("straight_join"):
			expectsTable = true
			continue
		case token.Is("("):
			continue
		case !expectsTable || token.Kind != syntax.QuotedName:
		case tokens.At(i + 1).Is("."):
			tables = append(tables, allowlist.TableName{Schema: token.Name(), Name: tokens.At(i + 2).Name()})
		default:
			tables = append(tables, allowlist.TableName{Schema: schema, Name: token.Name()})
		}
		expectsTable = false
	}
	return tables
}
