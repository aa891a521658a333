package check

import (
	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist/internal/dialect"
	"github.com/sinksafe/sinksafe/allowlist/pgsql/internal/syntax"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Each * can double a query's columns, so a check has a budget. Looking at a column costs one unit.
const (
	maxWork        = 20_000_000
	workPerNewCopy = 100 // of a column, which makes the budget bound memory too
)

// A checker walks one query. It keeps the first refusal. After that, what its methods return
// means nothing, and each of them soon returns.
type checker struct {
	policy  *Policy
	refusal error

	work     int
	planSize int // see plansize.go
	branches int // of the set operations so far, beyond the first of each

	subqueryNames map[*syntax.Node]string // of the column that each subquery in an expression gives
}

func (c *checker) refused() bool { return c.refusal != nil }

func (c *checker) refuse(err error) {
	if !c.refused() {
		c.refusal = err
	}
}

func (c *checker) refuseUnsupported(what string) {
	c.refuse(refuse.New(sinksafe.CodeUnsupported, "%s is not available; write the query another way", what))
}

// spend counts some work, and refuses the query once the budget is gone.
func (c *checker) spend(work int) {
	c.work += work
	if c.work > maxWork && !c.refused() {
		c.refuse(dialect.TooComplex())
	}
}

// appendColumns is append, within the budget.
func (c *checker) appendColumns(columns []column, more ...column) []column {
	c.spend(workPerNewCopy * len(more))
	if c.refused() {
		return nil
	}
	return append(columns, more...)
}
