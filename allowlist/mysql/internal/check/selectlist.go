package check

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// selectList checks what a SELECT gives, and returns its columns.
func (c *checker) selectList(fields []*ast.SelectField, from *fromClause, s *scope.Scope) []scope.Column {
	c.clause = inSelectList
	output := make([]scope.Column, 0, len(fields))
	for _, field := range fields {
		c.requireKnownFields(field)
		if field.WildCard != nil {
			output = c.Append(output, c.star(field, from, s)...)
			continue
		}

		s.Aliases = output // a subquery or a window can use those before it
		start := c.PlanSize
		tablesBefore := len(c.tables)
		c.expr(field.Expr, s)
		if field.AsName.O == "" && len(c.tables) > tablesBefore {
			c.unnamed = append(c.unnamed, field)
		}

		column := columnOf(field)
		column.Size = c.PlanSize - start
		output = c.Append(output, column)
	}
	return output
}

// columnOf names an item of a select list. With no alias, the server makes a name of its text.
func columnOf(field *ast.SelectField) scope.Column {
	if field.AsName.O != "" {
		return scope.Column{Name: field.AsName.O}
	}
	switch value := withoutBrackets(field.Expr).(type) {
	case *ast.ColumnNameExpr:
		return scope.Column{Name: value.Name.Name.O}
	case ast.ValueExpr:
		if text := value.GetString(); text != "" {
			return scope.Column{Name: text, Guessed: true}
		}
	}
	return scope.Column{Name: strings.TrimSpace(field.OriginalText()), Guessed: true}
}

func withoutBrackets(n ast.ExprNode) ast.ExprNode {
	for {
		brackets, hasBrackets := n.(*ast.ParenthesesExpr)
		if !hasBrackets {
			return n
		}
		n = brackets.Expr
	}
}

// star checks * or table.*, and returns its columns.
func (c *checker) star(field *ast.SelectField, from *fromClause, s *scope.Scope) []scope.Column {
	star := scope.Star{Scope: s}
	if field.WildCard.Table.O != "" {
		star.Relation = c.relationOfStar(field.WildCard, s)
	} else if from.hasUncertainOrder {
		c.maskAll(from.tables)
	}
	if c.Refused() {
		return nil
	}

	columns, list := c.Expand(star)
	if list != "" {
		span := c.tokens.Name(c.tokens.Index(field.Offset))
		c.lists = append(c.lists, scope.Edit{Start: span.Start, End: span.End, Text: c.Reserve(list)})
	}
	return columns
}

// relationOfStar returns the relation of table.*, which cannot be an outer query's.
func (c *checker) relationOfStar(star *ast.WildCardField, s *scope.Scope) *scope.Relation {
	name := scope.Name{Schema: star.Schema.O, Name: star.Table.O}
	found := c.FindRelation(name, &scope.Scope{Relations: s.Relations})
	if found == nil {
		c.RefuseQualifier(dotted(name))
	}
	for _, other := range s.Relations {
		if other != found && syntax.MayBeSame(other.Name.Name, name.Name) {
			c.WithoutHidden(other.Columns)
		}
	}
	return found
}

func dotted(name scope.Name) string {
	if name.Schema == "" {
		return name.Name
	}
	return name.Schema + "." + name.Name
}
