package check

import (
	"slices"

	"github.com/sinksafe/sinksafe/allowlist/internal/scope"
	"github.com/sinksafe/sinksafe/allowlist/mysql/internal/syntax"
)

// From within one WITH, a query may use the CTEs of another only in the places where both servers were
// found to see them. In case one loses such a CTE even so, no table may have its name: the check
// rules out the listed ones, and the engine asks the server about the rest.

// findOuterCTE looks beyond the nearest WITH. It returns nil if a server might not see the name.
func (c *checker) findOuterCTE(name scope.Name, s *scope.Scope) *scope.CTE {
	c.Spend(len(c.tokens) + len(c.policy.tables))
	namesakes := len(c.ctes) - len(c.Rules.SameColumn.Without(c.ctes, []string{name.Name}))
	if namesakes > 1 || c.policy.mayList(name.Name) || c.tokens.HasWithBeforeBracket() {
		return nil
	}
	c.outerCTE = name.Name
	for level := s; level != nil && !c.Refused(); level = level.Outer {
		if !level.IsWith {
			continue
		}
		found := c.FindCTE(name, level.NearestWith())
		if found != nil || level == c.barrier {
			return found
		}
	}
	return nil
}

// mayList reports whether a listed table has a name, in any case.
func (p *Policy) mayList(name string) bool {
	for key := range p.tables {
		if syntax.SameColumn(key.Name, name) {
			return true
		}
	}
	return false
}

// requireNoCopyToLoseCTE refuses an outer CTE along with an inner one that is used twice. MariaDB
// parses a copy for the second use, which sees no outer CTE.
func (c *checker) requireNoCopyToLoseCTE() {
	if c.outerCTE == "" {
		return
	}
	c.Spend(len(c.usedCTEs) * (len(c.usedCTEs) + len(c.innerCTEs)))
	for i, used := range c.usedCTEs {
		if !c.Refused() && slices.Contains(c.usedCTEs[:i], used) && c.Rules.SameColumn.In(c.innerCTEs, used.Name) {
			c.refuseUnclearCTE(c.outerCTE)
		}
	}
}

// NestedCTEs returns the names of a query's CTEs and windows, if it has more than one WITH. The query
// may run only if no unlisted table has such a name.
func (p *Policy) NestedCTEs(tokens syntax.Tokens) []string {
	withs := 0
	var names []string
	for i, token := range tokens {
		switch {
		case tokens.IsKeyword(i, "with") && tokens.StartsWithClause(i):
			withs++
		case !token.IsName():
		case tokens.HasAt(i+1, "as", "(") || tokens.At(i+1).Is("(") && tokens.NamesCTE(i):
			names = append(names, token.Name())
		}
	}
	if withs <= 1 {
		return nil
	}
	return slices.DeleteFunc(names, p.mayList)
}
