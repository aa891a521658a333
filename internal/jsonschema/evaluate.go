package jsonschema

import (
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/ecma"
)

const (
	// minStepsToCache is the number of steps from which a verdict is remembered.
	minStepsToCache = 64
	// bytesPerStep is how much text counts as one step.
	bytesPerStep = 16
)

// An evaluator gives the standard's verdict on the values of one call, which must not
// change while it is asked about them.
//
// A schema can reach one value by exponentially many ways, so verdicts are remembered. Only
// the costly ones are, and each then counts as a single step. So asking again takes at most
// minStepsToCache steps, and there is at most one entry for each minStepsToCache steps of work.
type evaluator struct {
	budget   *ecma.Budget // shared by all evaluators of the call
	steps    int
	verdicts map[question]bool
	hashes   map[*data.Value]uint64
}

// A question is whether a value fits a schema.
type question struct {
	schema *node
	value  *data.Value
}

// passes reports whether v fits n.
func (e *evaluator) passes(n *node, v *data.Value) bool {
	e.steps++
	if n.nullable && v.Kind == data.Null {
		return true
	}
	if n.never || !n.types.allow(v) {
		return false
	}
	verdict, known := e.verdicts[question{n, v}]
	if known {
		return verdict
	}

	before := e.steps
	e.steps += len(v.Items) + len(v.Text)/bytesPerStep
	verdict = e.passesOwnKeywords(n, v) && e.passesItems(n, v) && e.passesInPlace(n, v) && e.passesUnevaluated(n, v)
	if e.steps-before >= minStepsToCache {
		if e.verdicts == nil {
			e.verdicts = map[question]bool{}
		}
		e.verdicts[question{n, v}] = verdict
		e.steps = before
	}
	return verdict
}

func (e *evaluator) passesAll(schemas []*node, v *data.Value) bool {
	for _, n := range schemas {
		if !e.passes(n, v) {
			return false
		}
	}
	return true
}

// countPassing counts the schemas that v fits, and stops at enough.
func (e *evaluator) countPassing(schemas []*node, v *data.Value, enough int) int {
	count := 0
	for i := 0; i < len(schemas) && count < enough; i++ {
		if e.passes(schemas[i], v) {
			count++
		}
	}
	return count
}

// passesOwnKeywords checks what n asks of v itself.
func (e *evaluator) passesOwnKeywords(n *node, v *data.Value) bool {
	if n.missesKey(v) {
		return false
	}
	for _, unmet := range n.assertions {
		if unmet(e, v) != "" {
			return false
		}
	}
	return true
}

// passesItems checks the elements of a list, or the members and keys of an object.
func (e *evaluator) passesItems(n *node, v *data.Value) bool {
	var buffer [2]*node
	for i := range v.Items {
		item := &v.Items[i]
		e.steps += len(item.Key) / bytesPerStep
		if !e.passesAll(e.appendInner(n, buffer[:0], v, i), item) {
			return false
		}
		hasKeyRule := v.Kind == data.Object && n.propertyNames != nil
		if hasKeyRule && !e.passes(n.propertyNames, keyAsValue(item)) {
			return false
		}
	}
	return true
}

func keyAsValue(member *data.Value) *data.Value {
	return &data.Value{Kind: data.String, Text: member.Key}
}

// passesInPlace checks the subschemas that apply to v itself: allOf, anyOf, oneOf and the conditional ones.
func (e *evaluator) passesInPlace(n *node, v *data.Value) bool {
	switch {
	case !e.passesAll(n.allOf, v):
		return false
	case n.anyOf != nil && e.countPassing(n.anyOf, v, 1) == 0:
		return false
	case n.oneOf != nil && e.countPassing(n.oneOf, v, 2) != 1:
		return false
	}
	return e.passesAll(e.triggered(n, v), v)
}

// triggered returns those of n's conditional subschemas whose condition v meets.
func (e *evaluator) triggered(n *node, v *data.Value) []*node {
	var schemas []*node
	if n.condition != nil {
		branch := n.otherwise
		if e.passes(n.condition, v) {
			branch = n.then
		}
		schemas = nonNil(branch)
	}
	for _, d := range n.dependents {
		if v.Get(d.key) != nil {
			schemas = append(schemas, d.schema)
		}
	}
	return schemas
}

func (e *evaluator) passesUnevaluated(n *node, v *data.Value) bool {
	for i, left := range e.leftUnevaluated(n, v) {
		if left && !e.passes(n.unevaluated(v), &v.Items[i]) {
			return false
		}
	}
	return true
}

// leftUnevaluated marks the items of v to which n's unevaluatedProperties or unevaluatedItems
// applies. It returns nil if there are none.
func (e *evaluator) leftUnevaluated(n *node, v *data.Value) []bool {
	if len(v.Items) == 0 || n.unevaluated(v) == nil {
		return nil
	}
	schemas := e.applicable([]*node{n}, v, withConditions)
	for _, inner := range schemas[1:] {
		if inner.unevaluated(v) != nil {
			return nil
		}
	}
	e.steps += len(schemas)
	left := make([]bool, len(v.Items))
	for i := range v.Items {
		left[i] = !e.describes(schemas, v, i)
	}
	return left
}

// describes reports whether one of the schemas has a subschema for item i of v.
func (e *evaluator) describes(schemas []*node, v *data.Value, i int) bool {
	var buffer [2]*node
	for _, n := range schemas {
		if len(e.appendInner(n, buffer[:0], v, i)) > 0 {
			return true
		}
		if v.Kind == data.Array && n.contains != nil && e.passes(n.contains, &v.Items[i]) {
			return true
		}
	}
	return false
}
