package jsonschema

import (
	"maps"
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
)

// findUnknownKeys records each key, at any depth, that a closed object does not name.
//
// Writing additionalProperties into a schema would break allOf and the like, whose parts
// each name some of an object's keys. So objects are closed by a walk of their own.
func (r *report) findUnknownKeys(roots []*node, v *data.Value) {
	if len(v.Items) == 0 || len(roots) == 0 || r.full() {
		return
	}
	schemas := r.applicable(roots, v, withoutConditions)
	if hasTooManyItems(schemas, v) {
		return // it has been refused for that
	}
	closed := v.Kind == data.Object && isClosed(schemas)
	var tests []*node
	if closed {
		tests = r.naming(schemas, v)
	}
	inner := r.innerSchemas(schemas, v)
	for i := 0; i < len(v.Items) && !r.full(); i++ {
		item := &v.Items[i]
		r.enter(v, i)
		if closed && !names(schemas, item.Key) && !names(tests, item.Key) {
			r.add(notKnown(schemas))
		} else if len(item.Items) > 0 {
			r.findUnknownKeys(inner(i), item)
		}
		r.leave()
	}
}

// isClosed reports whether the schemas list fields and say nothing of other keys. Fields in an
// untaken branch count, or else an object could open itself by failing a condition.
func isClosed(schemas []*node) bool {
	closed := false
	for _, n := range schemas {
		if n.additionalProperties != nil || n.unevaluatedProperties != nil {
			return false
		}
		closed = closed || n.properties != nil
		closed = closed || slices.ContainsFunc(n.conditionals(), func(branch *node) bool { return branch.listsFields })
	}
	return closed
}

// naming returns the conditions of the schemas whose keys are known: those that hold, and
// those of a schema that has no fields of its own among which to list them.
func (e *evaluator) naming(schemas []*node, v *data.Value) []*node {
	hasFields := slices.ContainsFunc(schemas, func(n *node) bool { return n.properties != nil })
	var tests []*node
	for _, n := range schemas {
		if n.condition != nil && (!hasFields || e.passes(n.condition, v)) {
			tests = append(tests, n.condition)
		}
	}
	return e.applicable(tests, v, withConditions)
}

func names(schemas []*node, key string) bool {
	var buffer [2]*node
	for _, n := range schemas {
		if len(n.appendListed(buffer[:0], key)) > 0 || slices.Contains(n.required, requirement{key: key}) {
			return true
		}
	}
	return false
}

func notKnown(schemas []*node) string {
	var fields []string
	for _, n := range schemas {
		fields = slices.AppendSeq(fields, maps.Keys(n.properties))
	}
	slices.Sort(fields)
	return data.UnknownField(slices.Compact(fields))
}
