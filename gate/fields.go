package gate

import (
	"cmp"
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// A field is what a tool's JSON Schema says of the values at one path. It errs on the side of
// admitting too much: a value may be there if any one of the parts admits it.
type field struct {
	root  *data.Value
	parts []*data.Value // none if the schema has no room for the path
}

// anything is the schema that admits every value.
var anything = &data.Value{Kind: data.Object}

// with returns the field that the schemas describe, with their references and branches.
func (f field) with(schemas []*data.Value) field {
	next := field{root: f.root}
	seen := map[*data.Value]bool{}
	for len(schemas) > 0 {
		s := schemas[0]
		schemas = schemas[1:]
		if seen[s] || isFalse(s) {
			continue
		}
		seen[s] = true
		inner := f.applied(s)
		schemas = append(schemas, inner...)
		if len(inner) == 0 || slices.ContainsFunc(ownKeywords, func(keyword string) bool { return s.Get(keyword) != nil }) {
			next.parts = append(next.parts, s)
		}
	}
	return next
}

// ownKeywords make a schema more than a wrapper of those that it applies.
var ownKeywords = []string{"type", "enum", "const", "properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "required", "items", "if"}

func isFalse(s *data.Value) bool { return s.Kind == data.Bool && !s.True() }

// applied returns the schemas that s applies to the same value.
func (f field) applied(s *data.Value) (schemas []*data.Value) {
	for i := range s.Items {
		member := &s.Items[i]
		switch member.Key {
		case "$ref":
			schemas = append(schemas, cmp.Or(jsonschema.Resolve(f.root, member.Text), anything))
		case "$dynamicRef", "$recursiveRef":
			schemas = append(schemas, anything)
		case "then", "else":
			schemas = append(schemas, member)
		case "allOf", "anyOf", "oneOf", "dependentSchemas", "dependencies":
			for j := range member.Items {
				schemas = append(schemas, &member.Items[j])
			}
		}
	}
	return schemas
}

// elements returns the field of a list's elements, or of one value in place of the list.
func (f field) elements() field {
	var schemas []*data.Value
	for _, s := range f.parts {
		items := s.Get("items")
		isTuple := s.Get("prefixItems") != nil || items != nil && items.Kind == data.Array
		switch {
		case !hasType(s, data.Array):
			schemas = append(schemas, s)
		case items == nil, isTuple, hasType(s, data.String, data.Number, data.Bool, data.Object):
			schemas = append(schemas, anything)
		default:
			schemas = append(schemas, items)
		}
	}
	return f.with(schemas)
}

// member returns the field of an object's key. closed says whether the tool refuses a key
// that an object's properties leave out, when its schema does not say.
func (f field) member(key string, closed bool) field {
	closed = closed && slices.ContainsFunc(f.parts, func(s *data.Value) bool { return s.Get("properties") != nil })
	var schemas []*data.Value
	for _, s := range f.parts {
		own, others := s.Get("properties").Get(key), s.Get("additionalProperties")
		if others == nil {
			others = s.Get("unevaluatedProperties")
		}
		switch {
		case !hasType(s, data.Object):
		case own != nil:
			schemas = append(schemas, own)
		case s.Get("patternProperties") != nil:
			schemas = append(schemas, anything)
		case others != nil:
			schemas = append(schemas, others)
		case !closed, lists(s.Get("required"), key), f.isAnyObject(s):
			schemas = append(schemas, anything)
		}
	}
	return f.with(schemas)
}

// isAnyObject reports whether a branch says nothing of an object's keys, as one for a Python dict.
func (f field) isAnyObject(s *data.Value) bool {
	return s.Get("properties") == nil && s.Get("required") == nil && len(f.applied(s)) == 0
}

// keys returns those that the field's objects declare.
func (f field) keys() (keys []string) {
	for _, s := range f.parts {
		if properties := s.Get("properties"); properties != nil {
			for _, property := range properties.Items {
				keys = append(keys, property.Key)
			}
		}
	}
	return keys
}

// mayBe reports whether a value of one of the kinds may be in the field.
func (f field) mayBe(kinds ...data.Kind) bool {
	return slices.ContainsFunc(f.parts, func(s *data.Value) bool { return hasType(s, kinds...) })
}

// mayHold reports whether the field may hold a value of one of the kinds for which test holds.
// It can tell only where the schema lists the values.
func (f field) mayHold(kinds []data.Kind, test func(*data.Value) bool) bool {
	return slices.ContainsFunc(f.parts, func(s *data.Value) bool {
		if only := s.Get("const"); only != nil {
			return test(only)
		}
		if enum := s.Get("enum"); enum != nil {
			return slices.ContainsFunc(enum.Items, func(v data.Value) bool { return test(&v) })
		}
		return hasType(s, kinds...)
	})
}

var typeNames = map[data.Kind]string{data.Bool: "boolean", data.Number: "number", data.String: "string", data.Array: "array", data.Object: "object"}

// hasType reports whether a schema's type admits one of the kinds.
func hasType(s *data.Value, kinds ...data.Kind) bool {
	declared := s.Get("type")
	return declared == nil || slices.ContainsFunc(kinds, func(kind data.Kind) bool {
		return lists(declared, typeNames[kind]) || kind == data.Number && lists(declared, "integer")
	})
}

// lists reports whether v is the text, or a list that has it.
func lists(v *data.Value, text string) bool {
	return v != nil && (v.Kind == data.String && v.Text == text || slices.ContainsFunc(v.Items, func(item data.Value) bool { return item.Text == text }))
}
