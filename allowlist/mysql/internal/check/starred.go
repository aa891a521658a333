package check

import (
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// A Starred is a table whose columns a query may use without naming them.
type Starred struct {
	Name    string // as a query would write it
	Columns []string
}

// StarredTables returns the tables that a query with a star or a NATURAL join may name. It leaves
// out those with hidden columns, whose stars have been written out.
func (p *Policy) StarredTables(tokens syntax.Tokens) []Starred {
	if !usesUnnamedColumns(tokens) {
		return nil
	}
	isNamed := map[string]bool{}
	for _, token := range tokens {
		if token.IsName() {
			isNamed[p.tableKey(token.Name())] = true
		}
	}
	var starred []Starred
	for _, table := range p.config.Tables {
		if len(table.Hidden) == 0 && isNamed[p.tableKey(table.Name)] {
			starred = append(starred, Starred{Name: p.spellTable(table), Columns: table.Columns})
		}
	}
	return starred
}

// tableKey returns one spelling for the names of a table, whatever its database.
func (p *Policy) tableKey(name string) string { return p.key(scope.Name{Name: name}).Name }

func usesUnnamedColumns(tokens syntax.Tokens) bool {
	for i, token := range tokens {
		if token.Is("natural") || token.Is("table") || isStar(tokens, i) {
			return true
		}
	}
	return false
}

// isStar tells a star from a product, which has an operand after it, and from count(*).
func isStar(tokens syntax.Tokens, i int) bool {
	next := tokens.At(i + 1)
	return tokens[i].Is("*") && (next.Is(",") || next.Is("from"))
}
