package schema

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A strict mode closes every object and has neither conditions nor allOf. So an object must
// itself offer each field that one of its parts describes, or the model could not write it.

// maxMergedParts bounds the work on definitions that each extend the last several times.
const maxMergedParts = 100_000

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
)

// within returns the parts that one of the keywords of p applies to the same value.
func (x exporter) within(p part, keywords []string) (parts []part) {
	for i := range p.schema.Items {
		keyword := &p.schema.Items[i]
		switch {
		case !slices.Contains(keywords, keyword.Key):
		case keyword.Key == "$ref":
			parts = append(parts, part{jsonschema.Resolve(x.root, keyword.Text), p.always})
		case keyword.Key == "then", keyword.Key == "else":
			if p.schema.Get("if") != nil {
				parts = append(parts, part{schema: keyword})
			}
		default:
			for j := range keyword.Items {
				parts = append(parts, part{&keyword.Items[j], p.always && keyword.Key == "allOf"})
			}
		}
	}
	return slices.DeleteFunc(parts, func(p part) bool { return p.schema == nil || p.schema.Kind != data.Object })
}

// expand adds to some parts all those within them.
func (x exporter) expand(pending []part) (parts []part) {
	seen := map[part]bool{}
	for i := 0; i < len(pending); i++ {
		if !seen[pending[i]] {
			seen[pending[i]] = true
			parts = append(parts, pending[i])
			pending = append(slices.Clip(pending), x.within(pending[i], applicators)...)
		}
	}
	return parts
}

func listsFields(p part) bool { return p.schema.Get("properties") != nil }

// isWrapper reports whether a schema is only notes around one other, as OpenAPI writes them.
func isWrapper(schema *data.Value) bool {
	allOf := schema.Get("allOf")
	return allOf != nil && len(allOf.Items) == 1 && !hasOwnShape(schema) && schema.Get("if") == nil
}

func hasOwnShape(schema *data.Value) bool {
	return slices.ContainsFunc([]string{"type", "enum", "const", "properties", "$ref", "anyOf", "oneOf"}, func(keyword string) bool {
		return schema.Get(keyword) != nil
	})
}

func hasShape(schema *data.Value) bool { return hasOwnShape(schema) || schema.Get("allOf") != nil }

// partsToMerge returns the parts of an object that must offer their fields, itself first, or
// nil. others are what the schemas around it say of the same value.
func (x exporter) partsToMerge(schema *data.Value, others []part) []part {
	self := part{schema, true}
	switch {
	case x.Provider == Gemini, isWrapper(schema):
		return nil
	case listsFields(self):
	case schema.Get("type") != nil && !jsonschema.HasType(schema, "object"):
		return nil
	default:
		added := x.within(self, conjunctions)
		if len(x.within(self, unions)) == 0 { // or else its branches take the others
			added = append(added, others...)
		}
		if !slices.ContainsFunc(x.expand(added), listsFields) {
			return nil
		}
	}
	return x.expand(append([]part{self}, others...))
}

// A field is a key of an object, with each schema that a part gives it.
type field struct {
	key     string
	schemas []part
}

func fieldsOf(parts []part) (fields []field) {
	others := parts[0].schema.Get("additionalProperties")
	isClosed := others != nil && others.Text == "false"
	places := map[string]int{}
	for i, p := range parts {
		properties := itemsOf(p.schema.Get("properties"))
		for j := range properties {
			key := properties[j].Key
			_, known := places[key]
			if i > 0 && (properties[j].Text == "false" || isClosed && !known) {
				continue
			}
			if !known {
				places[key] = len(fields)
				fields = append(fields, field{key: key})
			}
			f := &fields[places[key]]
			f.schemas = append(f.schemas, part{&properties[j], p.always})
		}
	}
	return fields
}

func itemsOf(v *data.Value) []data.Value {
	if v == nil {
		return nil
	}
	return v.Items
}

// offered returns the schemas of which a field's value fits at least one, and the rest.
func (f field) offered() (offered, rest []part) {
	shaped := slices.IndexFunc(f.schemas, func(p part) bool { return p.always && hasShape(p.schema) })
	for i, p := range f.schemas {
		if i == shaped || shaped < 0 && hasShape(p.schema) {
			offered = append(offered, p)
		} else {
			rest = append(rest, p)
		}
	}
	if offered == nil {
		return rest[:1], nil
	}
	return offered, rest
}

// mergeFields gives n the fields of all its parts, and closes it.
func (x exporter) mergeFields(n *node, parts []part) error {
	self := parts[0].schema
	if slices.Contains(x.merging, self) {
		return errors.New("a strict schema cannot describe an object that extends one that holds it")
	}
	x.merging = append(slices.Clip(x.merging), self)
	*x.mergedParts += len(parts)
	if *x.mergedParts > maxMergedParts {
		return fmt.Errorf("a strict schema would have to merge more than %d subschemas", maxMergedParts)
	}

	fields := fieldsOf(parts)
	required, err := requiredBy(parts, fields)
	if err != nil {
		return err
	}
	properties, demanded := newNode(), list()
	for _, f := range fields {
		property, err := x.restrictField(f, required[f.key])
		if err != nil {
			return fmt.Errorf("%s: %w", f.key, err)
		}
		property.Key = f.key
		properties.Items = append(properties.Items, property)
		if required[f.key] || x.Provider == OpenAI {
			demanded.Items = append(demanded.Items, text(f.key))
		}
	}
	if !listsFields(parts[0]) && n.get("type") == nil {
		n.set("type", text("object"))
	}
	n.set("properties", properties.value())
	n.set("additionalProperties", no)
	if x.Provider == OpenAI || len(demanded.Items) > len(itemsOf(n.get("required"))) {
		n.set("required", demanded)
	}
	return nil
}

// restrictField makes an optional field nullable for OpenAI, where null leaves it out.
func (x exporter) restrictField(f field, isRequired bool) (data.Value, error) {
	needsFiller := x.Provider == OpenAI && !isRequired
	offered, rest := f.offered()
	var variants []data.Value
	for _, p := range offered {
		variant, err := x.restrictInner(p.schema, rest)
		if err == nil && needsFiller {
			err = x.vetFiller(p.schema)
		}
		if err != nil {
			return data.Value{}, err
		}
		variants = append(variants, variant)
	}
	property := variants[0]
	if len(variants) > 1 {
		property = newNode().set("anyOf", list(variants...)).value()
	}
	if needsFiller {
		property = orNull(property)
	}
	return property, nil
}

// requiredBy returns the keys that are always required. It fails if a part may require one
// that is no field.
func requiredBy(parts []part, fields []field) (map[string]bool, error) {
	required := map[string]bool{}
	for _, f := range fields {
		required[f.key] = false
	}
	for _, p := range parts {
		own := itemsOf(p.schema.Get("required"))
		keys := slices.Clone(own)
		for _, dependent := range slices.Concat(itemsOf(p.schema.Get("dependentRequired")), itemsOf(p.schema.Get("dependencies"))) {
			if dependent.Kind == data.Array {
				keys = append(keys, dependent.Items...)
			}
		}
		for _, key := range keys {
			if _, isField := required[key.Text]; !isField {
				return nil, fmt.Errorf("a strict schema cannot offer %s, which may be required but is not among the properties", refuse.Quote(key.Text))
			}
		}
		for _, key := range own {
			required[key.Text] = required[key.Text] || p.always
		}
	}
	return required, nil
}

// itemParts returns what the parts around a list say of its items.
func (x exporter) itemParts(schema *data.Value, others []part) (parts []part) {
	for _, p := range x.expand(slices.Concat(x.within(part{schema, true}, conjunctions), others)) {
		if items := p.schema.Get("items"); items != nil {
			parts = append(parts, part{items, p.always})
		}
	}
	return parts
}
