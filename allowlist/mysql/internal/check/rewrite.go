package check

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

func (c *checker) hasMask() bool {
	return slices.ContainsFunc(c.tables, func(use tableUse) bool { return use.Masked })
}

func (c *checker) needsRewrite() bool { return len(c.lists) > 0 || c.hasMask() }

// rewrite splices the lists or the masks into a query. Its error is a rejection.
func (c *checker) rewrite(query string, statement ast.Node) (string, error) {
	edits := c.lists
	if c.hasMask() { // a mask's columns are in doubt in their turn, so every table gets one
		c.maskAll(c.tables)
		edits = slices.Concat(c.maskEdits(), c.schemaEdits())
	}
	edits = append(edits, c.aliasEdits(query, statement, edits)...)
	if c.Refused() {
		return "", c.Refusal()
	}
	return scope.Splice(query, edits)
}

// tableEdits spells each TABLE as SELECT * FROM, since the parser gives it no offset.
func tableEdits(tokens syntax.Tokens) []scope.Edit {
	var edits []scope.Edit
	for i, token := range tokens {
		if tokens.IsKeyword(i, "table") {
			edits = append(edits, scope.Edit{Start: token.Start, End: token.End, Text: "SELECT * FROM"})
		}
	}
	return edits
}

// maskEdits puts each masked table in a subquery of its visible columns.
func (c *checker) maskEdits() []scope.Edit {
	masked := map[*ast.SelectStmt][]*table{}
	for _, use := range c.tables {
		if use.Masked {
			c.RequireMaskable(use.Relation)
			masked[use.query] = append(masked[use.query], use.listed)
		}
	}

	var edits []scope.Edit
	for query, tables := range masked {
		for _, written := range c.tokens.TablesOf(query.Fields.Fields[0].Offset) {
			listed := c.policy.find(scope.Name{Schema: written.Schema, Name: written.Name})
			if slices.Contains(tables, listed) && !c.Refused() {
				edits = append(edits, c.maskEdit(written, listed)...)
			}
		}
	}
	return edits
}

func (c *checker) maskEdit(written syntax.TableName, listed *table) []scope.Edit {
	closing := ")"
	if !written.HasAlias {
		closing += " AS " + syntax.Spell(written.Name)
	}
	edits := []scope.Edit{
		scope.Insert(written.Start, c.Reserve(c.Mask(listed.starred))),
		scope.Insert(written.End, closing),
	}
	for _, bracket := range written.Brackets { // MySQL allows none around a subquery and its alias
		edits = append(edits, scope.Edit{Start: bracket.Start, End: bracket.End})
	}
	return edits
}

// schemaEdits takes the database out of each database.table.column whose table is masked, since a mask has none.
func (c *checker) schemaEdits() []scope.Edit {
	isMasked := map[*table]bool{}
	for _, use := range c.tables {
		isMasked[use.listed] = isMasked[use.listed] || use.Masked
	}
	var edits []scope.Edit
	for i, schema := range c.tokens {
		if !c.tokens.At(i+1).Is(".") || !c.tokens.At(i+3).Is(".") {
			continue
		}
		name := c.tokens.At(i + 2)
		if isMasked[c.policy.find(scope.Name{Schema: schema.Name(), Name: name.Name()})] {
			edits = append(edits, scope.Edit{Start: schema.Start, End: name.Start})
		}
	}
	return edits
}

// The longest names that a server makes of an expression's text.
const (
	maxResultNameBytes  = 255
	maxDerivedNameBytes = 64
)

// aliasEdits keeps the name of each column that a server would make of text which the edits change.
func (c *checker) aliasEdits(query string, statement ast.Node, edits []scope.Edit) []scope.Edit {
	var aliases []scope.Edit
	results := resultFields(statement)
	for _, field := range c.unnamed {
		c.Spend(len(edits) + len(results))
		item := c.tokens.SelectItem(field.Offset)
		limit := maxDerivedNameBytes
		if slices.Contains(results, field) {
			limit = maxResultNameBytes
		}
		isInside := func(edit scope.Edit) bool { return item.Start <= edit.Start && edit.Start < item.End }
		if item.End-item.Start <= limit && slices.ContainsFunc(edits, isInside) {
			aliases = append(aliases, scope.Insert(item.End, " AS "+syntax.Quote(query[item.Start:item.End])))
		}
	}
	return aliases
}

// resultFields returns the select list that names the columns of a result.
func resultFields(query ast.Node) []*ast.SelectField {
	switch query := query.(type) {
	case *ast.SetOprStmt:
		return resultFields(query.SelectList)
	case *ast.SetOprSelectList:
		return resultFields(query.Selects[0])
	case *ast.SelectStmt:
		return query.Fields.Fields
	}
	return nil
}
