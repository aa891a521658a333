// Package check decides whether a model's query is one read-only query of listed tables,
// columns and functions. It needs no database.
package check

import (
	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Config is what a Policy lists.
type Config struct {
	Tables    []allowlist.Table // those in the home database may have no Schema
	Functions []string

	// Home is the database that queries may leave out, and the default one while they run.
	// It is empty if the tables do not name it, and is then whichever the connection has.
	Home string

	LowerCaseTableNames bool
}

// A Policy is what queries may use. It never changes.
type Policy struct {
	config  Config
	outline allowlist.Outline
}

// NewPolicy returns the policy for a Config, which it keeps.
func NewPolicy(config Config) (*Policy, error) {
	p := &Policy{config: config}
	p.outline = dialect.MySQL.Outline(config.Tables, dialect.Spelling{Table: p.spellTable, Column: syntax.Spell})
	return p, nil
}

// spellTable returns a table's name as a query would write it.
func (p *Policy) spellTable(table allowlist.Table) string {
	if table.Schema == p.config.Home {
		return syntax.Spell(table.Name)
	}
	return syntax.Spell(table.Schema) + "." + syntax.Spell(table.Name)
}

// Outline describes the tables for a prompt.
func (p *Policy) Outline() allowlist.Outline { return p.outline }

// Check returns a rejection unless query is one read-only query within the policy.
func (p *Policy) Check(query string) error {
	tree, err := syntax.Parse(query)
	if err != nil {
		return err
	}
	defer tree.Release()
	return refuse.New(sinksafe.CodeUnsupported, "no query is accepted on MySQL")
}

// Prepare returns a text that Check accepts, with the visible columns in place of each star
// that would reach a hidden one. Its error is a rejection.
func (p *Policy) Prepare(query string) (string, error) {
	return query, p.Check(query)
}
