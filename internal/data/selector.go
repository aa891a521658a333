package data

import "strings"

// A Selector leads to values in a document. A policy writes it as a path: "a.b" is the member b
// of a, "to[]" is every element of to, and a final "?" lets the value be missing.
type Selector struct {
	Steps    []string // each a key, or EveryElement
	Optional bool
}

// EveryElement is the step into a list.
const EveryElement = ""

// ParseSelector reads a path as a policy writes it.
func ParseSelector(written string) (Selector, error) {
	steps, optional, err := ParseSteps(written)
	return Selector{Steps: steps, Optional: optional}, err
}

// String returns the path, without its "?".
func (s Selector) String() string {
	var path strings.Builder
	for _, step := range s.Steps {
		if step == EveryElement {
			path.WriteString("[]")
		} else {
			path.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

// Walk visits each value that s leads to from v. Null and an empty list count as missing.
//
// It reports whether those are beyond doubt all that a tool would read there. They are not if a
// value is missing and s is not optional, if a key is looked up in what is no object, or if
// another key resembles it.
func (s Selector) Walk(v *Value, visit func(*Value)) (complete bool) {
	if isMissing(v) {
		return s.Optional
	}
	if len(s.Steps) == 0 {
		visit(v)
		return true
	}

	step := s.Steps[0]
	rest := Selector{Steps: s.Steps[1:], Optional: s.Optional}
	if step == EveryElement {
		return rest.walkElements(v, visit)
	}
	if v.Kind != Object {
		return false
	}
	complete = rest.Walk(v.Get(step), visit)
	return complete && !hasKeyResembling(v, step)
}

// walkElements walks from each element of a list. A tool may take one value in place of a list.
func (s Selector) walkElements(list *Value, visit func(*Value)) (complete bool) {
	if list.Kind != Array {
		return s.Walk(list, visit)
	}
	complete = true
	for i := range list.Items {
		if !s.Walk(&list.Items[i], visit) {
			complete = false
		}
	}
	return complete
}

func isMissing(v *Value) bool {
	if v == nil || v.Kind == Null {
		return true
	}
	return v.Kind == Array && len(v.Items) == 0
}

func hasKeyResembling(object *Value, key string) bool {
	for i := range object.Items {
		if Resembles(object.Items[i].Key, key) {
			return true
		}
	}
	return false
}

// Resembles reports whether a tool could take another key for this one, as To, to[] or to.x for to.
func Resembles(other, key string) bool {
	if other == key {
		return false
	}
	stem := other
	if end := strings.IndexAny(other, "[."); end >= 0 {
		stem = other[:end]
	}
	return strings.EqualFold(strings.TrimSpace(stem), key)
}
