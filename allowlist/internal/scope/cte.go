package scope

import "github.com/sinksafe/sinksafe/allowlist/internal/dialect"

// A CTE is one query of a WITH clause. Where they can refer to each other in any order, each
// is checked when it is first needed.
type CTE struct {
	Name  string
	Check func() // checks the body, and calls Define

	Columns     []Column
	InlinedSize int // what each use adds to the plan
	Branches    int // of set operations, which each use may have
	Visits      int // to its queries, which each use makes a planner pay

	started bool // its check has begun
	defined bool // its columns are known
}

// Define gives a CTE its columns. A recursive one gets them from the first part of its body.
func (query *CTE) Define(columns []Column) {
	query.Columns = columns
	query.defined = true
}

// AddCTE puts a CTE's name in scope.
func (s *Scope) AddCTE(query *CTE) { s.ctes = append(s.ctes, query) }

// FindCTE returns the nearest CTE that has a name, or nil. A name with a schema is never a CTE's.
func (r *Resolver) FindCTE(name Name, s *Scope) *CTE {
	if name.Schema != "" {
		return nil
	}
	for level := s; level != nil; level = level.Outer {
		r.Spend(1 + len(level.ctes))
		if r.Refused() {
			return nil
		}
		for _, query := range level.ctes {
			if r.Rules.SameRelation(query.Name, name.Name) {
				return query
			}
		}
	}
	return nil
}

// NearestWith returns a scope that has only the CTEs of the nearest WITH. One that is yet to name any counts.
func (s *Scope) NearestWith() *Scope {
	for level := s; level != nil; level = level.Outer {
		if level.IsWith {
			return &Scope{ctes: level.ctes}
		}
	}
	return nil
}

// CheckCTE checks a CTE, unless that has begun.
func (r *Resolver) CheckCTE(query *CTE) {
	if !query.started {
		query.started = true
		query.Check()
	}
	if !query.defined {
		r.Refuse(dialect.Failed("a recursive query can refer to itself only after its UNION"))
	}
}

// UseCTE counts a use of a CTE in FROM, and returns its columns.
func (r *Resolver) UseCTE(query *CTE) []Column {
	r.CheckCTE(query)
	r.Grow(query.InlinedSize)
	r.AddBranches(query.Branches)
	return query.Columns
}
