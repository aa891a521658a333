package scope

import (
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A server plans a query by copying: a subquery's expression to each use of its column, a CTE to
// each use of its name, and a condition to each part of a UNION. Nested copies multiply, so a
// short query can take gigabytes before its first row.
//
// A check therefore counts the nodes that the query would have after the copying. Where a
// copy depends on the planner's choice, it counts the copy.
const maxPlanSize = 500_000

// Grow adds nodes to the plan.
func (r *Resolver) Grow(nodes int) { r.GrowByCopies(nodes, 1) }

// GrowByCopies adds copies of some nodes to the plan. The counts saturate, so that they cannot overflow.
func (r *Resolver) GrowByCopies(nodes, copies int) {
	added := min(nodes, maxPlanSize) * copies
	r.PlanSize = min(r.PlanSize+added, maxPlanSize+1)
	if r.PlanSize > maxPlanSize && !r.Refused() {
		r.Refuse(refuse.New(sinksafe.CodeTooDeep,
			"the query would be too large to plan, since nested parts are repeated at each use; %s", r.Rules.PlanAdvice))
	}
}

// AddBranches counts more parts of set operations.
func (r *Resolver) AddBranches(n int) { r.Branches = min(r.Branches+n, maxPlanSize) }

// SizeOf returns the size of the largest column that could have the name.
func (r *Resolver) SizeOf(name string, columns []Column) int {
	size := 0
	for _, col := range columns {
		if col.Size > size && (col.IsUnknown() || r.Rules.SameColumn(col.Name, name)) {
			size = col.Size
		}
	}
	return size
}

// SizeInScope returns the size of the largest column that a bare name could mean.
func (r *Resolver) SizeInScope(name string, s *Scope) int {
	size := 0
	for level := s; level != nil && !r.Refused(); level = level.Outer {
		for _, relation := range level.Relations {
			if !relation.IsTable { // a table's columns have no size
				size = max(size, r.SizeOf(name, relation.Columns))
			}
		}
		if level.Outer != nil && r.FindInLevel(name, level) == FoundVisible {
			break
		}
	}
	return size
}

// LargestSize returns the size of the largest column.
func LargestSize(columns []Column) int {
	size := 0
	for _, col := range columns {
		size = max(size, col.Size)
	}
	return size
}

// WithSize returns a copy of the columns in which all have one size.
func WithSize(columns []Column, size int) []Column {
	resized := slices.Clone(columns)
	for i := range resized {
		resized[i].Size = size
	}
	return resized
}

// Combined returns the columns of a set operation. Each has its name from the left side,
// its size from the larger, and a shape only if both sides have it.
func Combined(left, right []Column) []Column {
	aligned := len(left) == len(right) && !AnyGuessed(left) && !AnyGuessed(right)
	largestOnRight := LargestSize(right)
	columns := slices.Clone(left)
	for i := range columns {
		if !aligned || left[i].Shape != right[i].Shape {
			columns[i].Shape = nil
		}
		if aligned {
			columns[i].Size = max(left[i].Size, right[i].Size)
		} else {
			columns[i].Size = max(left[i].Size, largestOnRight)
		}
	}
	return columns
}
