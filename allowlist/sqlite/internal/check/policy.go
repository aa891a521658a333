// Package check decides whether a model's query is one read-only query of listed tables,
// columns and functions. It has no parser: SQLite itself compiles the query against empty copies
// of the listed tables.
//
// Start at [Policy.Prepare] in check.go. query.go compiles a query, authorize.go judges what SQLite
// reports meanwhile, and program.go reads the program that comes out. fulltext.go keeps searches
// to the visible columns. emptydb.go makes the copies.
package check

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// A Policy is what queries may use. It is safe for concurrent use.
type Policy struct {
	tables    []allowlist.Table
	byName    map[string]*allowlist.Table // folded
	fullText  []*allowlist.Table
	columns   map[string]bool // the visible ones of all tables, folded
	hidden    map[string]bool // likewise
	functions []string        // those that the program adds, folded

	spelt    []allowlist.Table          // as a query would write them, with only the visible columns
	partials map[string]sqltext.Partial // those with hidden columns, by folded name
	outline  allowlist.Outline

	mu   sync.Mutex
	idle []*emptyPair
}

// NewPolicy takes tables of the main schema.
func NewPolicy(tables []allowlist.Table, functions []string) (*Policy, error) {
	p := &Policy{
		tables:    tables,
		byName:    map[string]*allowlist.Table{},
		columns:   map[string]bool{},
		hidden:    map[string]bool{},
		functions: dialect.Map(functions, sqltext.Fold),
		partials:  map[string]sqltext.Partial{},
	}
	for i := range tables {
		if err := p.index(&tables[i]); err != nil {
			return nil, err
		}
	}

	pair, err := p.borrow() // this also finds a column that is listed twice
	if err != nil {
		return nil, err
	}
	defer p.giveBack(pair)
	p.spellNames(pair.visible.spell)
	return p, nil
}

func (p *Policy) index(table *allowlist.Table) error {
	name := sqltext.Fold(table.Name)
	if p.byName[name] != nil {
		return fmt.Errorf("table %q: it is listed twice", table.Name)
	}
	p.byName[name] = table
	for _, column := range table.Columns {
		p.columns[sqltext.Fold(column)] = true
	}
	for _, column := range table.Hidden {
		p.hidden[sqltext.Fold(column)] = true
	}
	if !isFullText(table) {
		return nil
	}
	table.FullText.Columns = slices.Clone(table.FullText.Columns) // the program's own could change
	table.FullText.Unindexed = slices.Clone(table.FullText.Unindexed)
	p.fullText = append(p.fullText, table)
	return validateFullText(table)
}

// spellNames fills in all that has names as a query would write them.
func (p *Policy) spellNames(spell func(string) string) {
	described := slices.Clone(p.tables)
	for i, table := range p.tables {
		spelt := allowlist.Table{Name: spell(table.Name), Columns: dialect.Map(table.Columns, spell)}
		p.spelt = append(p.spelt, spelt)
		if len(table.Hidden) > 0 {
			p.partials[sqltext.Fold(table.Name)] = sqltext.Partial{Visible: spelt.Columns, IsFullText: isFullText(&table)}
		}
		if isFullText(&table) {
			described[i].Comment = fullTextUsage(&table, spelt.Name) + " " + table.Comment
		}
	}
	tableName := func(table allowlist.Table) string { return spell(table.Name) }
	p.outline = dialect.SQLite.Outline(described, dialect.Spelling{Table: tableName, Column: spell})
}

// Outline describes the tables for a prompt.
func (p *Policy) Outline() allowlist.Outline { return p.outline }

// AddsFunction reports whether the program has listed a folded name among its own functions.
func (p *Policy) AddsFunction(name string) bool { return slices.Contains(p.functions, name) }

// isColumn reports whether a folded name is that of a visible column, in any table.
func (p *Policy) isColumn(name string) bool { return p.columns[name] }

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// IsFreeFunctionName reports whether a name needs no quotes, and is that of no default function.
func IsFreeFunctionName(name string) bool {
	return plainName.MatchString(name) && !defaultFunctions[sqltext.Fold(name)]
}
