package check

import (
	"slices"

	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// A list is what to write in place of a star or a whole row.
type list struct {
	at         *syntax.Node // a ColumnRef
	text       string
	isOneValue bool

	table *syntax.Node // the name in TABLE name, which has a star in the tree but none in the text
}

// A tableUse is a table with hidden columns, at one place in a query.
type tableUse struct {
	*scope.Relation
	node    *syntax.Node   // its RangeVar
	sample  *syntax.Node   // the TABLESAMPLE around that, if any
	schemas []*syntax.Node // each ColumnRef that names it with its schema

	isGrouped  bool // its query has a GROUP BY
	isNullable bool // an outer join can give NULL for its row
}

func (c *checker) noteTable(table *scope.Relation, n *syntax.Node, s *scope.Scope) {
	if scope.AnyHidden(table.Columns) {
		c.tables = append(c.tables, &tableUse{Relation: table, node: n, isGrouped: s.IsGrouped})
	}
}

// useOf returns nil for anything but a table with hidden columns.
func (c *checker) useOf(r *scope.Relation) *tableUse {
	c.Spend(len(c.tables))
	for _, use := range c.tables {
		if use.Relation == r {
			return use
		}
	}
	return nil
}

func (c *checker) noteSample(n *syntax.Node) {
	last := len(c.tables) - 1
	if last >= 0 && c.tables[last].node == n.Child("relation") {
		c.tables[last].sample = n
	}
}

func (c *checker) noteSchema(r *scope.Relation, reference *syntax.Node, s *scope.Scope) {
	if use := c.useOf(r); use != nil {
		c.NoteQualifier(r, s)
		use.schemas = append(use.schemas, reference)
	}
}

func (c *checker) noteOuterJoin(n *syntax.Node, left, right []*scope.Relation) {
	var nullable []*scope.Relation
	switch n.Get("jointype") {
	case "JOIN_LEFT":
		nullable = right
	case "JOIN_RIGHT":
		nullable = left
	case "JOIN_FULL":
		nullable = slices.Concat(left, right)
	}
	for i := 0; i < len(nullable) && !c.Refused(); i++ {
		if use := c.useOf(nullable[i]); use != nil {
			use.isNullable = true
		}
	}
}

func (c *checker) needsRewrite() bool {
	return len(c.lists) > 0 || slices.ContainsFunc(c.tables, func(use *tableUse) bool { return use.Masked })
}

// rewrite splices the lists and the masks into a query. Its error is a rejection.
func (c *checker) rewrite(query string) (string, error) {
	tokens, err := syntax.Scan(query)
	if err != nil {
		return "", err
	}
	var edits []scope.Edit
	listed := map[*syntax.Node]bool{}
	for _, l := range c.lists {
		listed[l.at] = true
		edits = append(edits, listEdit(l, tokens))
	}
	for _, use := range c.tables {
		if !use.Masked || c.Refused() {
			continue
		}
		c.RequireMaskable(use.Relation)
		edits = append(edits, c.maskEdits(use, tokens, query)...)
		for _, reference := range use.schemas {
			if !listed[reference] { // a mask has no schema
				edits = append(edits, replace(tokens.Schema(reference), ""))
			}
		}
	}
	if c.Refused() {
		return "", c.Refusal()
	}
	return scope.Splice(query, edits)
}

func listEdit(l list, tokens syntax.Tokens) scope.Edit {
	switch {
	case l.table != nil:
		return replace(tokens.TableKeyword(l.table), "SELECT "+l.text+" FROM")
	case l.isOneValue:
		return replace(tokens.Reference(l.at), l.text)
	}
	return replace(tokens.BracketedReference(l.at), l.text) // brackets would make a row of the list
}

// maskEdits puts a table, with its ONLY and its TABLESAMPLE, in a subquery that takes its alias.
func (c *checker) maskEdits(use *tableUse, tokens syntax.Tokens, query string) []scope.Edit {
	var visible []string
	for _, col := range c.policy.columns[c.policy.resolveTable(use.node.TableName())] {
		if !col.Hidden {
			visible = append(visible, col.Name)
		}
	}
	table := tokens.Table(use.node)
	edits := []scope.Edit{scope.Insert(table.Start, c.Reserve(c.Mask(visible)))}

	end := table.End
	closing := ")"
	if !use.node.Has("alias") {
		closing += " AS " + c.Rules.Spell(use.Name.Name)
	}
	if use.sample != nil {
		sample := tokens.Sample(use.sample)
		end = sample.End
		if use.node.Has("alias") {
			edits = append(edits, scope.Edit{Start: table.End, End: sample.Start})
			closing += query[table.End:sample.Start]
		}
	}
	return append(edits, scope.Insert(end, closing))
}

func replace(span syntax.Span, text string) scope.Edit {
	return scope.Edit{Start: span.Start, End: span.End, Text: text}
}
