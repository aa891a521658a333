package scope

import "github.com/sinksafe/sinksafe/allowlist/internal/dialect"

// Rules are what differs between databases.
type Rules struct {
	SameColumn   dialect.SameName
	SameRelation dialect.SameName // for schemas, tables, aliases and CTEs
	Spell        func(name string) string

	// SystemColumns are in every table, and count as hidden.
	SystemColumns []string

	// KeysInTableOrder is whether the columns that USING merges come in the order that the
	// join's first side has them in, and not in that of the list.
	KeysInTableOrder bool

	// PlanAdvice tells a model what to do with a query that is too large to plan.
	PlanAdvice string

	// GuessAdvice tells it how to give certain names to guessed columns.
	GuessAdvice string
}

// Each * can double a query's columns, so a check has a budget. Looking at a column costs one unit.
const (
	maxWork        = 20_000_000
	workPerNewCopy = 100 // of a column, which makes the budget bound memory too
)

// A Resolver serves the check of one query. It keeps the first refusal. After that, what its
// methods return means nothing, and each of them soon returns.
type Resolver struct {
	Rules      *Rules
	MayRewrite bool // see mask.go

	PlanSize int // see plansize.go
	Branches int // of the set operations so far, beyond the first of each

	refusal  error
	work     int
	reserved int // bytes to be spliced in
}

// Refusal returns the first refusal, or nil.
func (r *Resolver) Refusal() error { return r.refusal }

// Refused reports whether there has been a refusal.
func (r *Resolver) Refused() bool { return r.refusal != nil }

// Refuse keeps a refusal, if it is the first.
func (r *Resolver) Refuse(err error) {
	if !r.Refused() {
		r.refusal = err
	}
}

// Spend counts some work, and refuses the query once the budget is gone.
func (r *Resolver) Spend(work int) {
	r.work += work
	if r.work > maxWork && !r.Refused() {
		r.Refuse(dialect.TooComplex())
	}
}

// Append is append, within the budget.
func (r *Resolver) Append(columns []Column, more ...Column) []Column {
	r.Spend(workPerNewCopy * len(more))
	if r.Refused() {
		return nil
	}
	return append(columns, more...)
}
