package check

import (
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
)

// Check returns a rejection unless query, as it stands, is one read-only query within the policy.
func (p *Policy) Check(query string) error {
	_, _, err := p.check(query, false)
	return dialect.Postgres.Advise(query, err)
}

// Prepare checks a query, in which stars, whole rows and NATURAL mean only the visible columns. Its
// error is a rejection.
func (p *Policy) Prepare(query string) (*Prepared, error) {
	prepared, rewritten, err := p.check(query, true)
	if rewritten != "" {
		prepared, _, err = p.check(rewritten, false)
	}
	return prepared, dialect.Postgres.Advise(query, err)
}

// check accepts a query as it stands, or else returns a rewritten one that is yet to be checked, or a rejection.
func (p *Policy) check(query string, mayRewrite bool) (accepted *Prepared, rewritten string, err error) {
	tree, err := syntax.Parse(query)
	if err != nil {
		return nil, "", err
	}
	defer tree.Release()

	c := &checker{Resolver: scope.Resolver{Rules: p.scopeRules, MayRewrite: mayRewrite}, policy: p}
	c.statement(tree.Statement, nil, nil)
	switch {
	case c.Refused():
		err = c.Refusal()
	case c.needsRewrite():
		rewritten, err = c.rewrite(query)
	default:
		accepted, err = p.prepared(query, tree, c.reach)
	}
	return accepted, rewritten, err
}

// A Prepared is one statement, with what running it needs to know. It never changes.
type Prepared struct {
	Usage
	Reach    Reach
	Subquery string // the text without its semicolons

	text   string
	policy *Policy
}

// String returns the text that is to run.
func (p *Prepared) String() string { return p.text }

// ForRun returns the Prepared of a run if that fits its query, and otherwise makes one, with no
// check but that it is one statement. Its error is a rejection.
func (p *Policy) ForRun(r allowlist.Run) (*Prepared, error) {
	given, isOurs := r.Prepared.(*Prepared)
	if isOurs && given.policy == p && given.text == r.Query {
		return given, nil
	}
	tree, err := syntax.Parse(r.Query)
	if err != nil {
		return nil, err
	}
	defer tree.Release()
	return p.prepared(r.Query, tree, Reach{AnyName: true})
}

func (p *Policy) prepared(query string, tree *syntax.Tree, reach Reach) (*Prepared, error) {
	subquery, err := syntax.WithoutSemicolons(query)
	if err != nil {
		return nil, err
	}
	return &Prepared{Usage: p.usageOf(tree.Statement), Reach: reach, Subquery: subquery, text: query, policy: p}, nil
}
