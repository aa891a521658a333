package check

import (
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// rules are Postgres's own. Its parser has already folded the case of each name.
var rules = scope.Rules{
	SameColumn:    isSame,
	SameRelation:  isSame,
	Spell:         syntax.Spell,
	SystemColumns: []string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"},
	PlanAdvice:    "simplify it, or put its steps in WITH name AS MATERIALIZED (…)",
}

func isSame(a, b string) bool { return a == b }

// A checker walks one query. After the first refusal, what its methods return means nothing,
// and each of them soon returns.
type checker struct {
	scope.Resolver
	policy *Policy

	subqueryNames map[*syntax.Node]string // of the column that each subquery in an expression gives
}

func newChecker(p *Policy) *checker {
	return &checker{Resolver: scope.Resolver{Rules: &rules}, policy: p}
}
