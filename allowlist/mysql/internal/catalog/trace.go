package catalog

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// innerSchema has the results of the SELECTs within views. No database can have its name.
const innerSchema = "\x00"

// addView records the flows into a view's columns, by its tree if the parser knows its syntax.
func (s *survey) addView(ctx context.Context, rel *relation) error {
	tree, err := syntax.Parse(rel.view.Query)
	if err != nil {
		return s.addUnparsedView(ctx, rel)
	}
	defer tree.Release()

	t := tracer{survey: s, ctx: ctx, view: rel.view, tokens: tree.Tokens}
	result := t.query(tree.Statement, nil)
	if t.err != nil {
		return t.err
	}
	if t.isLost || len(result.names) != len(rel.Columns) {
		return s.addUnparsedView(ctx, rel)
	}
	for i, name := range rel.Columns {
		s.holds(dialect.ColumnOf(rel.Table, name), result.at(i))
	}
	return nil
}

// A tracer follows data through one view's query. A name stands for all that it could mean in any
// scope around it, so it needs none of the rules by which a server chooses.
type tracer struct {
	*survey
	ctx    context.Context
	view   View
	tokens syntax.Tokens

	isLost bool // whether it met syntax that it does not know
	err    error
}

// A result is the columns of a SELECT, or of a set operation.
type result struct {
	id    string
	names []string
}

func (r result) at(i int) allowlist.Column {
	return allowlist.Column{Schema: innerSchema, Table: r.id, Name: strconv.Itoa(i)}
}

func (r result) named(name string) []allowlist.Column {
	var columns []allowlist.Column
	for i := range r.names {
		if sameColumn(r.names[i], name) {
			columns = append(columns, r.at(i))
		}
	}
	return columns
}

// A source is something in FROM, or a CTE.
type source struct {
	alias   string
	columns func(name string) []allowlist.Column
}

// A scope is all that can be named at one place, from the outermost query in.
type scope struct {
	sources, ctes []source
	windows       []ast.WindowSpec
}

func (s *scope) copy() *scope {
	if s == nil {
		return &scope{}
	}
	return &scope{sources: slices.Clip(s.sources), ctes: slices.Clip(s.ctes)}
}

func (t *tracer) newResult(names []string) result {
	t.innerTables++
	return result{id: strconv.Itoa(t.innerTables), names: names}
}

func (t *tracer) query(node ast.Node, outer *scope) result {
	switch node := node.(type) {
	case *ast.SelectStmt:
		return t.selectStatement(node, t.with(node.With, outer))
	case *ast.SetOprStmt:
		return t.query(node.SelectList, t.with(node.With, outer))
	case *ast.SetOprSelectList:
		return t.setOperation(node.Selects, t.with(node.With, outer))
	case *ast.SubqueryExpr:
		return t.query(node.Query, outer)
	}
	t.isLost = true
	return result{}
}

// with returns a new scope that has the CTEs. Each sees all the others, as a recursive one does.
func (t *tracer) with(clause *ast.WithClause, outer *scope) *scope {
	inner := outer.copy()
	if clause == nil {
		return inner
	}
	results := make([]result, len(clause.CTEs))
	for i, cte := range clause.CTEs {
		names := fieldNames(cte.Query)
		if len(cte.ColNameList) > 0 {
			names = nil
			for _, name := range cte.ColNameList {
				names = append(names, name.O)
			}
		}
		results[i] = t.newResult(names)
		inner.ctes = append(inner.ctes, source{cte.Name.O, results[i].named})
	}
	for i, cte := range clause.CTEs {
		t.copyInto(results[i], t.query(cte.Query, inner))
	}
	return inner
}

func (t *tracer) setOperation(branches []ast.Node, in *scope) result {
	whole := t.newResult(fieldNames(branches[0]))
	for _, branch := range branches {
		t.copyInto(whole, t.query(branch, in))
	}
	return whole
}

func (t *tracer) copyInto(to, from result) {
	if len(to.names) != len(from.names) {
		t.isLost = true
	}
	for i := range to.names {
		t.holds(to.at(i), from.at(i))
	}
}

// fieldNames returns the names of a query's columns, which its first SELECT gives.
func fieldNames(node ast.Node) []string {
	switch node := node.(type) {
	case *ast.SubqueryExpr:
		return fieldNames(node.Query)
	case *ast.SetOprStmt:
		return fieldNames(node.SelectList)
	case *ast.SetOprSelectList:
		return fieldNames(node.Selects[0])
	case *ast.SelectStmt:
		if node.Fields == nil {
			return nil
		}
		var names []string
		for _, field := range node.Fields.Fields {
			name := field.AsName.O
			if column, isColumn := field.Expr.(*ast.ColumnNameExpr); isColumn && name == "" {
				name = column.Name.Name.O
			}
			names = append(names, name)
		}
		return names
	}
	return nil
}

func (t *tracer) selectStatement(node *ast.SelectStmt, in *scope) result {
	if node.Kind != ast.SelectStmtKindSelect {
		t.isLost = true
		return result{}
	}
	own := t.newResult(fieldNames(node))
	t.enter(node, own, in)
	for i, field := range node.Fields.Fields {
		if field.WildCard != nil {
			t.isLost = true
			continue
		}
		if column, isCopy := field.Expr.(*ast.ColumnNameExpr); isCopy {
			for _, source := range resolve(column.Name, in) {
				t.holds(own.at(i), source)
			}
			continue
		}
		field.Expr.Accept(&reads{tracer: t, in: in, into: own.at(i)})
	}
	return own
}

// enter adds to a scope what a SELECT brings: its tables, its windows, and its own aliases.
func (t *tracer) enter(node *ast.SelectStmt, own result, in *scope) {
	if node.From != nil {
		t.from(node.From.TableRefs, in)
	}
	in.sources = append(in.sources, source{columns: own.named})
	in.windows = node.WindowSpecs
}

func (t *tracer) from(node ast.ResultSetNode, in *scope) {
	switch node := node.(type) {
	case nil:
	case *ast.Join:
		t.from(node.Left, in)
		t.from(node.Right, in)
	case *ast.TableSource:
		table, isTable := node.Source.(*ast.TableName)
		if !isTable {
			derived := t.query(node.Source, in)
			in.sources = append(in.sources, source{node.AsName.O, derived.named})
			return
		}
		for _, columns := range t.meanings(table, in) {
			in.sources = append(in.sources, source{cmp.Or(node.AsName.O, table.Name.O), columns})
		}
	default:
		t.isLost = true
	}
}

// meanings returns the columns of each CTE and table that a name could be.
func (t *tracer) meanings(table *ast.TableName, in *scope) []func(string) []allowlist.Column {
	var all []func(string) []allowlist.Column
	for _, cte := range in.ctes {
		if table.Schema.O == "" && sameColumn(cte.alias, table.Name.O) {
			all = append(all, cte.columns)
		}
	}
	name := allowlist.TableName{Schema: cmp.Or(table.Schema.O, t.view.Default), Name: table.Name.O}
	rel, err := t.visit(t.ctx, name)
	t.err = cmp.Or(t.err, err)
	if rel != nil || len(all) == 0 {
		all = append(all, func(column string) []allowlist.Column { return t.columnsOf(name, rel, column) })
	}
	return all
}

// columnsOf returns what a table's column stands for. rel is nil if the user cannot see the table.
func (s *survey) columnsOf(table allowlist.TableName, rel *relation, name string) []allowlist.Column {
	if rel != nil {
		i := slices.IndexFunc(rel.Columns, func(column string) bool { return sameColumn(column, name) })
		if i >= 0 {
			return []allowlist.Column{dialect.ColumnOf(rel.Table, rel.Columns[i])}
		}
		if rel.isReadable && sameColumn(name, "_rowid") {
			return []allowlist.Column{dialect.WholeTable(rel.Schema, rel.Name)}
		}
		if rel.isReadable {
			return nil
		}
	}
	if s.trustUnseen && !isSystem(table.Schema) {
		return []allowlist.Column{{Schema: table.Schema, Table: table.Name, Name: name}}
	}
	return []allowlist.Column{dialect.AnyColumn}
}

// resolve returns every column that a name could be.
func resolve(name *ast.ColumnName, in *scope) []allowlist.Column {
	var columns []allowlist.Column
	for _, source := range in.sources {
		if name.Table.O == "" || sameColumn(name.Table.O, source.alias) {
			columns = append(columns, source.columns(name.Name.O)...)
		}
	}
	return columns
}
