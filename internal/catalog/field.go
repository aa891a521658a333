package catalog

import (
	"cmp"
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// A field is what a tool's JSON Schema says of the values at one path. It errs on the side of
// admitting too much: a value may be there if any one of the schemas admits it.
type field struct {
	root    *data.Value
	schemas []*data.Value // none if the root has no room for the path
}

// anything is the schema that admits every value.
var anything = &data.Value{Kind: data.Object}

// rootField returns the field of the arguments as a whole.
func rootField(root *data.Value) field {
	return field{root: root}.describedBy([]*data.Value{root})
}

// describedBy returns the field that the schemas describe, with their references and branches.
func (f field) describedBy(queue []*data.Value) field {
	described := field{root: f.root}
	seen := map[*data.Value]bool{}
	for len(queue) > 0 {
		schema := queue[0]
		queue = queue[1:]
		if seen[schema] || admitsNothing(schema) {
			continue
		}
		seen[schema] = true

		applied := f.appliedBy(schema)
		queue = append(queue, applied...)
		if len(applied) == 0 || hasOwnKeyword(schema) {
			described.schemas = append(described.schemas, schema)
		}
	}
	return described
}

func admitsNothing(schema *data.Value) bool { return schema.Kind == data.Bool && !schema.True() }

// ownKeywords make a schema more than a wrapper of those that it applies.
var ownKeywords = []string{
	"type", "enum", "const", "if", "items",
	"properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "required",
}

func hasOwnKeyword(schema *data.Value) bool {
	return slices.ContainsFunc(ownKeywords, func(keyword string) bool { return schema.Get(keyword) != nil })
}

// appliedBy returns the schemas that one applies to the same value.
func (f field) appliedBy(schema *data.Value) []*data.Value {
	var applied []*data.Value
	for i := range schema.Items {
		keyword := &schema.Items[i]
		switch keyword.Key {
		case "$ref":
			target := jsonschema.Resolve(f.root, keyword.Text)
			applied = append(applied, cmp.Or(target, anything))
		case "$dynamicRef", "$recursiveRef":
			applied = append(applied, anything)
		case "then", "else":
			applied = append(applied, keyword)
		case "allOf", "anyOf", "oneOf", "dependentSchemas", "dependencies":
			for j := range keyword.Items {
				applied = append(applied, &keyword.Items[j])
			}
		}
	}
	return applied
}

// elements returns the field of a list's elements, or of one value in place of the list.
func (f field) elements() field {
	var schemas []*data.Value
	for _, schema := range f.schemas {
		schemas = append(schemas, elementSchema(schema))
	}
	return f.describedBy(schemas)
}

func elementSchema(schema *data.Value) *data.Value {
	if !hasType(schema, data.Array) {
		return schema
	}
	items := schema.Get("items")
	if items == nil {
		return anything
	}
	isTuple := items.Kind == data.Array || schema.Get("prefixItems") != nil
	mayBeNoList := hasType(schema, data.String, data.Number, data.Bool, data.Object)
	if isTuple || mayBeNoList {
		return anything
	}
	return items
}

// member returns the field of an object's key. refusesUnknown says what the tool does with a key
// that an object's properties leave out, where its schema does not say.
func (f field) member(key string, refusesUnknown bool) field {
	hasProperties := slices.ContainsFunc(f.schemas, func(s *data.Value) bool { return s.Get("properties") != nil })
	isClosed := refusesUnknown && hasProperties

	var schemas []*data.Value
	for _, schema := range f.schemas {
		if found := f.memberSchema(schema, key, isClosed); found != nil {
			schemas = append(schemas, found)
		}
	}
	return f.describedBy(schemas)
}

// memberSchema returns nil if the schema has no room for the key.
func (f field) memberSchema(schema *data.Value, key string, isClosed bool) *data.Value {
	if !hasType(schema, data.Object) {
		return nil
	}
	if own := schema.Get("properties").Get(key); own != nil {
		return own
	}
	if schema.Get("patternProperties") != nil {
		return anything
	}
	if others := cmp.Or(schema.Get("additionalProperties"), schema.Get("unevaluatedProperties")); others != nil {
		return others
	}
	if !isClosed || isOrHas(schema.Get("required"), key) || f.isAnyObject(schema) {
		return anything
	}
	return nil
}

// isAnyObject reports whether a branch says nothing of an object's keys, as one for a Python dict.
func (f field) isAnyObject(schema *data.Value) bool {
	namesKeys := schema.Get("properties") != nil || schema.Get("required") != nil
	return !namesKeys && len(f.appliedBy(schema)) == 0
}

// declaredKeys returns the properties of the field's objects.
func (f field) declaredKeys() []string {
	var keys []string
	for _, schema := range f.schemas {
		properties := schema.Get("properties")
		if properties == nil {
			continue
		}
		for _, property := range properties.Items {
			keys = append(keys, property.Key)
		}
	}
	return keys
}

// mayBe reports whether a value of one of the kinds may be in the field.
func (f field) mayBe(kinds ...data.Kind) bool {
	return slices.ContainsFunc(f.schemas, func(schema *data.Value) bool { return hasType(schema, kinds...) })
}

// mayHold reports whether the field may hold a value that is wanted. Where a schema does not list
// its values, it is enough that it admits one of the kinds.
func (f field) mayHold(kinds []data.Kind, isWanted func(*data.Value) bool) bool {
	return slices.ContainsFunc(f.schemas, func(schema *data.Value) bool {
		if only := schema.Get("const"); only != nil {
			return isWanted(only)
		}
		if enum := schema.Get("enum"); enum != nil {
			return slices.ContainsFunc(enum.Items, func(v data.Value) bool { return isWanted(&v) })
		}
		return hasType(schema, kinds...)
	})
}

var typeNames = map[data.Kind]string{
	data.Bool:   "boolean",
	data.Number: "number",
	data.String: "string",
	data.Array:  "array",
	data.Object: "object",
}

// hasType reports whether a schema's type admits one of the kinds.
func hasType(schema *data.Value, kinds ...data.Kind) bool {
	declared := schema.Get("type")
	if declared == nil {
		return true
	}
	for _, kind := range kinds {
		if isOrHas(declared, typeNames[kind]) {
			return true
		}
		if kind == data.Number && isOrHas(declared, "integer") {
			return true
		}
	}
	return false
}

// isOrHas reports whether v is the text, or a list that has it. v may be nil.
func isOrHas(v *data.Value, text string) bool {
	if v == nil {
		return false
	}
	if v.Kind == data.String {
		return v.Text == text
	}
	return slices.ContainsFunc(v.Items, func(item data.Value) bool { return item.Text == text })
}
