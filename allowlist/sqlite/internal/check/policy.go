// Package check decides whether a model's query is one read-only query of listed tables,
// columns and functions. It has no parser: SQLite itself compiles the query against empty copies
// of the listed tables.
//
// Start at [Policy.Check] in check.go. authorize.go judges what SQLite reports as it compiles,
// and program.go reads the program that comes out. emptydb.go makes the copies.
package check

import (
	"regexp"
	"sync"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/sqlite/internal/sqltext"
)

// A Policy is what queries may use. It is safe for concurrent use.
type Policy struct {
	tables    []allowlist.Table
	byName    map[string]*allowlist.Table // folded
	columns   map[string]bool             // the visible ones of all tables, folded
	functions []string                    // those that the program adds, folded
	spelt     []allowlist.Table           // as a query would write them, with only the visible columns
	outline   allowlist.Outline

	mu   sync.Mutex
	idle []*emptyPair
}

// NewPolicy takes tables of the main schema.
func NewPolicy(tables []allowlist.Table, functions []string) (*Policy, error) {
	p := &Policy{
		tables:    tables,
		byName:    map[string]*allowlist.Table{},
		columns:   map[string]bool{},
		functions: dialect.Map(functions, sqltext.Fold),
	}
	for i, table := range tables {
		p.byName[sqltext.Fold(table.Name)] = &tables[i]
		for _, column := range table.Columns {
			p.columns[sqltext.Fold(column)] = true
		}
	}

	pair, err := p.borrow() // this also finds a name that is listed twice
	if err != nil {
		return nil, err
	}
	defer p.giveBack(pair)
	spell := pair.visible.spell
	for _, table := range tables {
		p.spelt = append(p.spelt, allowlist.Table{Name: spell(table.Name), Columns: dialect.Map(table.Columns, spell)})
	}
	tableName := func(table allowlist.Table) string { return spell(table.Name) }
	p.outline = dialect.SQLite.Outline(tables, dialect.Spelling{Table: tableName, Column: spell})
	return p, nil
}

// Outline describes the tables for a prompt.
func (p *Policy) Outline() allowlist.Outline { return p.outline }

// IsColumn reports whether a folded name is that of a visible column, in any table.
func (p *Policy) IsColumn(name string) bool { return p.columns[name] }

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// IsFreeFunctionName reports whether a name needs no quotes, and is that of no default function.
func IsFreeFunctionName(name string) bool {
	return plainName.MatchString(name) && !defaultFunctions[sqltext.Fold(name)]
}

// suggestions returns the visible columns of the tables that a query seems to name.
func (p *Policy) suggestions(query string) []string {
	text := sqltext.Read(query)
	var columns []string
	for i, table := range p.tables {
		if !text.Mentions(sqltext.Fold(table.Name)) {
			continue
		}
		for _, column := range p.spelt[i].Columns {
			columns = dialect.AppendNew(columns, column)
		}
	}
	return columns
}

// refuseHiddenRead refuses a query that reads a table's hidden column without naming it.
func (p *Policy) refuseHiddenRead(table *allowlist.Table) error {
	return dialect.NoWholeRow(p.suggestions(dialect.Quote(table.Name)))
}
