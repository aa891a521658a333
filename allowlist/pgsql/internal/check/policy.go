// Package check decides whether a model's query is one read-only query of listed tables,
// columns and functions. It needs no database.
//
// It walks the parser's tree and resolves each name as Postgres would. What it does not know,
// it refuses. Start at [Policy.Prepare], and then read in this order:
//
//	query.go      the clauses of a SELECT
//	from.go       tables, subqueries and functions in FROM; join.go and with.go go on from it
//	expr.go       expressions
//	names.go      the functions, operators and types of lists.go, extensions.go and types.go
//	shape.go      which values are rows, and what columns a function has in FROM
//	usage.go      the names that the server must confirm
//	reference.go  what a column's name means, in the scopes of package scope
//	star.go       stars and whole rows; rewrite.go changes the text where they reach a hidden column
//	plansize.go   the bound on what the planner will make of the query
package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

const (
	publicSchema = "public"

	maxNameBytes = 63 // Postgres cuts a longer name short
)

// DefaultSchemas puts in public each table and hidden column that has no schema.
func DefaultSchemas(listed allowlist.Catalog) {
	for i := range listed.Tables {
		listed.Tables[i].Schema = cmp.Or(listed.Tables[i].Schema, publicSchema)
	}
	for i := range listed.Hidden {
		listed.Hidden[i].Schema = cmp.Or(listed.Hidden[i].Schema, publicSchema)
	}
}

// A Policy is what queries may use. It never changes.
type Policy struct {
	homeSchema string
	columns    map[syntax.Name][]scope.Column // of each table
	added      map[syntax.Name]bool           // the functions, operators and types that the program allows
	addedNames map[string]bool                // the same, without their schemas
	types      columnTypes
	spelt      []allowlist.Table // as a query would write them, with only the visible columns
	outline    allowlist.Outline

	scopeRules *scope.Rules
	spellings  map[string]string // of the listed names, since the scanner is slow to ask
}

// NewPolicy takes tables that all have a schema.
func NewPolicy(tables []allowlist.Table, functions []string) (*Policy, error) {
	p := &Policy{
		homeSchema: homeSchemaOf(tables),
		columns:    map[syntax.Name][]scope.Column{},
		added:      map[syntax.Name]bool{},
		spellings:  map[string]string{},
		addedNames: map[string]bool{},
	}
	p.scopeRules = p.rules()
	for _, table := range tables {
		if err := p.addTable(table); err != nil {
			return nil, fmt.Errorf("table %q: %w", table.Name, err)
		}
	}
	for _, function := range functions {
		name := syntax.NameOf(strings.Split(function, "."))
		p.added[name] = true
		p.addedNames[name.Name] = true
	}
	p.addTypes(tables)
	p.outline = dialect.Postgres.Outline(tables, dialect.Spelling{Table: p.spellTable, Column: syntax.Spell})
	return p, nil
}

// homeSchemaOf returns public if a table is in it, and otherwise the schema of the first.
func homeSchemaOf(tables []allowlist.Table) string {
	home := ""
	for _, table := range tables {
		if home == "" || table.Schema == publicSchema {
			home = table.Schema
		}
	}
	return home
}

func (p *Policy) addTable(table allowlist.Table) error {
	key := syntax.Name{Schema: table.Schema, Name: table.Name}
	if p.columns[key] != nil {
		return errors.New("it is listed twice")
	}
	for _, name := range slices.Concat(table.Columns, table.Hidden, []string{table.Schema, table.Name}) {
		if len(name) > maxNameBytes {
			return fmt.Errorf("a name is over Postgres's limit of %d bytes", maxNameBytes)
		}
	}

	p.columns[key] = scope.TableColumns(table.Columns, table.Hidden)

	for _, name := range slices.Concat(table.Columns, []string{table.Name}) {
		p.spellings[name] = p.spell(name)
	}
	spelt := allowlist.Table{Name: p.spellTable(table), Columns: dialect.Map(table.Columns, p.spell)}
	p.spelt = append(p.spelt, spelt)
	return nil
}

// spell quotes a name if a query must.
func (p *Policy) spell(name string) string {
	if spelling, isListed := p.spellings[name]; isListed {
		return spelling
	}
	return syntax.Spell(name)
}

// spellTable returns a table's name as a query would write it.
func (p *Policy) spellTable(table allowlist.Table) string {
	unqualified := p.resolveTable(syntax.Name{Name: table.Name})
	if unqualified.Schema == table.Schema {
		return syntax.Spell(table.Name)
	}
	return syntax.Spell(table.Schema) + "." + syntax.Spell(table.Name)
}

// HomeSchema returns the schema that queries may leave out. The check is sound only for a
// search path that starts with pg_catalog and then this schema.
func (p *Policy) HomeSchema() string { return p.homeSchema }

// resolveTable gives a table's name the schema in which that search path finds it.
func (p *Policy) resolveTable(written syntax.Name) syntax.Name {
	switch {
	case written.Schema != "":
		return written
	case strings.HasPrefix(written.Name, "pg_"):
		return syntax.Name{Schema: syntax.BuiltInSchema, Name: written.Name}
	}
	return syntax.Name{Schema: p.homeSchema, Name: written.Name}
}

// Outline describes the tables for a prompt.
func (p *Policy) Outline() allowlist.Outline { return p.outline }
