package export

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// An export has neither conditions nor allOf, and no union at its root. So an object must itself
// offer each field that one of its parts describes, or the model would not know of it.
// This file finds those parts, and merge.go merges their fields.

// A part is one of the subschemas that describe a value.
type part struct {
	schema *data.Value
	always bool // it applies under no condition, and is no branch of a union
}

var (
	unions = []string{"anyOf", "oneOf"}
	// conjunctions add to a schema's own description, while a union or a $ref can stand for it.
	conjunctions = []string{"allOf", "then", "else", "dependentSchemas", "dependencies"}
	applicators  = slices.Concat(conjunctions, unions, []string{"$ref"})

	// shapeKeywords say what a value is, where other keywords only narrow it.
	shapeKeywords = []string{"type", "enum", "const", "properties", "$ref", "anyOf", "oneOf"}
	// contentKeywords keep a schema from being only a wrapper around another.
	contentKeywords = []string{"enum", "properties", "required", "items", "prefixItems", "anyOf", "oneOf", "if"}
)

// partsToMerge returns the parts whose fields an object must offer, itself first. It returns
// nil for any other schema. outer is what the schemas around it say of the same value.
func (x *exporter) partsToMerge(schema *data.Value, outer []part) []part {
	if schema.Get("type") != nil && !jsonschema.HasType(schema, "object") {
		return nil
	}
	self := part{schema: schema, always: true}
	if schema == x.root.schema {
		parts := x.expand([]part{self})
		if slices.ContainsFunc(parts, listsFields) {
			return parts
		}
	}
	if isWrapper(schema) || !listsFields(self) && !x.inheritsFields(self, outer) {
		return nil
	}
	return x.expand(append([]part{self}, outer...))
}

// inheritsFields reports whether other parts list fields for a schema that lists none.
func (x *exporter) inheritsFields(self part, outer []part) bool {
	added := x.within(self, conjunctions)
	if unionOf(self.schema) == "" { // or else its branches take the outer parts
		added = slices.Concat(added, x.within(self, unions), outer)
	}
	return slices.ContainsFunc(x.expand(added), listsFields)
}

// itemParts returns what the parts around a list say of its items.
func (x *exporter) itemParts(schema *data.Value, outer []part) []part {
	self := part{schema: schema, always: true}
	around := slices.Concat(x.within(self, conjunctions), outer)
	var parts []part
	for _, p := range x.expand(around) {
		if items := p.schema.Get("items"); items != nil {
			parts = append(parts, part{schema: items, always: p.always})
		}
	}
	return parts
}

// expand returns some parts and all those within them, breadth first, each once.
func (x *exporter) expand(start []part) []part {
	var parts []part
	seen := map[part]bool{}
	queue := slices.Clone(start)
	for len(queue) > 0 {
		next := queue[0]
		queue = queue[1:]
		if seen[next] {
			continue
		}
		seen[next] = true
		parts = append(parts, next)
		queue = append(queue, x.within(next, applicators)...)
	}
	return parts
}

// within returns the parts that one of the keywords of p applies to the same value.
func (x *exporter) within(p part, keywords []string) []part {
	var parts []part
	add := func(schema *data.Value, always bool) {
		if schema != nil && schema.Kind == data.Object {
			parts = append(parts, part{schema: schema, always: always})
		}
	}
	for i := range p.schema.Items {
		keyword := &p.schema.Items[i]
		if !slices.Contains(keywords, keyword.Key) {
			continue
		}
		switch keyword.Key {
		case "$ref":
			add(x.definitions[keyword.Text].schema, p.always)
		case "then", "else":
			if p.schema.Get("if") != nil {
				add(keyword, false)
			}
		default:
			takesAnything := func(branch data.Value) bool { return isEmpty(&branch) }
			if slices.Contains(unions, keyword.Key) && slices.ContainsFunc(keyword.Items, takesAnything) {
				continue // so its other branches say nothing of the fields
			}
			for j := range keyword.Items {
				add(&keyword.Items[j], p.always && keyword.Key == "allOf")
			}
		}
	}
	return parts
}

func listsFields(p part) bool { return p.schema.Get("properties") != nil }

// isWrapper reports whether a schema is only notes around one other, as OpenAPI writes them.
func isWrapper(schema *data.Value) bool {
	branches := itemsOf(schema.Get("allOf"))
	isTyped := schema.Get("type") != nil
	return len(branches) == 1 && !jsonschema.HasAny(schema, contentKeywords) && (!isTyped || branches[0].Get("$ref") != nil)
}

func hasOwnShape(schema *data.Value) bool { return jsonschema.HasAny(schema, shapeKeywords) }

func hasShape(schema *data.Value) bool { return hasOwnShape(schema) || schema.Get("allOf") != nil }
