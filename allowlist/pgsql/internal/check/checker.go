package check

import (
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// rules returns Postgres's own. Its parser has already folded the case of each name.
func (p *Policy) rules() *scope.Rules {
	return &scope.Rules{
		Spell:         p.spell,
		SameColumn:    isSame,
		SameRelation:  isSame,
		SystemColumns: []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"},
		PlanAdvice:    "simplify it, or put its steps in WITH name AS MATERIALIZED (…)",
		GuessAdvice:   "Name all the columns of a function in FROM, as in AS t(a, b)",
	}
}

func isSame(a, b string) bool { return a == b }

// A checker walks one query. After the first refusal, what its methods return means nothing,
// and each of them soon returns.
type checker struct {
	scope.Resolver
	policy *Policy

	subqueryNames  map[*syntax.Node]string       // of the column that each subquery in an expression gives
	subqueryShapes map[*syntax.Node]*scope.Shape // of the same columns

	reach Reach

	// What rewrite.go will change.
	tables []*tableUse // of those that have hidden columns
	lists  []list
}
