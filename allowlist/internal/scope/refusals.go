package scope

import (
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// RefuseColumn refuses a name, in the same words whether it is hidden or does not exist.
func (r *Resolver) RefuseColumn(name string, inScope []Column) {
	if r.Refused() {
		return
	}
	isVisibleMatch := func(col Column) bool { return col.IsVisible() && r.Rules.SameColumn(col.Name, name) }
	if slices.ContainsFunc(inScope, isVisibleMatch) {
		r.Refuse(refuse.New(sinksafe.CodeNotListed, "write the column %s with its table", refuse.Quote(name)))
		return
	}
	refusal := dialect.NoColumn(name, r.suggestions(inScope))
	if AnyGuessed(inScope) {
		refusal = refuse.New(sinksafe.CodeNotListed, "%v. %s", refusal, r.Rules.GuessAdvice)
	}
	r.Refuse(refusal)
}

// RefuseQualifier refuses what a query wrote before a column or a star.
func (r *Resolver) RefuseQualifier(written string) {
	r.Refuse(refuse.New(sinksafe.CodeNotListed, "%s is not a table or an alias in FROM here", refuse.Quote(written)))
}

// RefuseUnsupported refuses a part of SQL that the check does not know.
func (r *Resolver) RefuseUnsupported(what string) {
	r.Refuse(refuse.New(sinksafe.CodeUnsupported, "%s is not available; write the query another way", what))
}

// suggestions returns the names of the visible columns, as a query would write them.
func (r *Resolver) suggestions(columns []Column) []string {
	const enough = 200 // to fill a message
	var names []string
	for _, col := range columns {
		if col.IsVisible() && len(names) < enough {
			names = dialect.AppendNew(names, col.Name)
		}
	}
	return dialect.Map(names, r.Rules.Spell)
}

// RequireMaskable refuses a masked table that a query can name only with its schema.
func (r *Resolver) RequireMaskable(table *Relation) {
	if table.NeedsSchema {
		r.RefuseNamesakes(table.Name.Name)
	}
}

// RefuseNamesakes refuses a query in which one name means two relations.
func (r *Resolver) RefuseNamesakes(name string) {
	r.Refuse(refuse.New(sinksafe.CodeUnsupported, "two things in FROM are called %s; give each an alias", refuse.Quote(name)))
}
