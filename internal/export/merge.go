package export

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxMergedParts bounds the work on definitions that each extend the last several times.
const maxMergedParts = 100_000

// A field is a key of an object, with each schema that a part gives it.
type field struct {
	key     string
	schemas []part
}

// mergeFields gives n the fields of all its parts, and closes it. The first part is the
// schema that n is written from.
func (x *exporter) mergeFields(n *node, parts []part) error {
	self := parts[0]
	if slices.Contains(x.merging, self.schema) {
		return errors.New("a strict schema cannot describe an object that extends one that holds it")
	}
	x.merging = append(x.merging, self.schema)
	defer func() { x.merging = x.merging[:len(x.merging)-1] }()

	x.mergedParts += len(parts)
	if x.mergedParts > maxMergedParts {
		return fmt.Errorf("a strict schema would have to merge more than %d subschemas", maxMergedParts)
	}

	fields := fieldsOf(parts)
	if err := checkRequirableKeys(parts, fields); err != nil {
		return err
	}
	isRequired := alwaysRequired(parts)
	properties := newNode()
	required := list()
	for _, f := range fields {
		property, err := x.rewriteField(f, isRequired[f.key])
		if err != nil {
			return fmt.Errorf("%s: %w", f.key, err)
		}
		property.Key = f.key
		properties.Items = append(properties.Items, property)
		if isRequired[f.key] || x.provider.requiresEveryField {
			required.Items = append(required.Items, text(f.key))
		}
	}

	if !listsFields(self) && n.get("type") == nil {
		n.set("type", text("object"))
	}
	n.set("properties", properties.value())
	n.set("additionalProperties", jsonFalse)
	requiresMore := len(required.Items) > len(itemsOf(n.get("required")))
	if requiresMore || x.provider.requiresEveryField {
		n.set("required", required)
	}
	return nil
}

// fieldsOf returns the fields that the parts list, in order. A later part adds no field that
// it forbids, and none to an object that is closed already.
func fieldsOf(parts []part) []field {
	isClosed := isFalse(parts[0].schema.Get("additionalProperties"))
	var fields []field
	positions := map[string]int{}
	for i, p := range parts {
		properties := itemsOf(p.schema.Get("properties"))
		for j := range properties {
			property := &properties[j]
			position, isKnown := positions[property.Key]
			isForbidden := isFalse(property) || isClosed && !isKnown
			if i > 0 && isForbidden {
				continue
			}
			if !isKnown {
				position = len(fields)
				positions[property.Key] = position
				fields = append(fields, field{key: property.Key})
			}
			fields[position].schemas = append(fields[position].schemas, part{schema: property, always: p.always})
		}
	}
	return fields
}

// checkRequirableKeys returns an error if a part may require a key that is no field.
func checkRequirableKeys(parts []part, fields []field) error {
	isField := map[string]bool{}
	for _, f := range fields {
		isField[f.key] = true
	}
	for _, p := range parts {
		for _, key := range requirableKeys(p.schema) {
			if !isField[key.Text] {
				return fmt.Errorf("a strict schema cannot offer %s, which may be required but is not among the properties", refuse.Quote(key.Text))
			}
		}
	}
	return nil
}

// requirableKeys returns the keys that a schema requires, always or beside another key.
func requirableKeys(schema *data.Value) []data.Value {
	keys := slices.Clone(itemsOf(schema.Get("required")))
	for _, keyword := range []string{"dependentRequired", "dependencies"} {
		for _, dependency := range itemsOf(schema.Get(keyword)) {
			if dependency.Kind == data.Array {
				keys = append(keys, dependency.Items...)
			}
		}
	}
	return keys
}

// alwaysRequired returns the keys that are required under no condition.
func alwaysRequired(parts []part) map[string]bool {
	required := map[string]bool{}
	for _, p := range parts {
		if !p.always {
			continue
		}
		for _, key := range itemsOf(p.schema.Get("required")) {
			required[key.Text] = true
		}
	}
	return required
}

// rewriteField returns one schema for a field. Where a provider requires every field, an
// optional one becomes nullable.
func (x *exporter) rewriteField(f field, isRequired bool) (data.Value, error) {
	nullMeansAbsent := x.provider.requiresEveryField && !isRequired
	offered, rest := f.alternatives()
	var variants []data.Value
	for _, p := range offered {
		variant, err := x.rewriteNullable(p.schema, rest)
		if err != nil {
			return data.Value{}, err
		}
		if nullMeansAbsent {
			if err := x.checkNullMeansAbsent(p.schema); err != nil {
				return data.Value{}, err
			}
		}
		variants = append(variants, variant)
	}

	property := variants[0]
	if len(variants) > 1 {
		property = object("anyOf", list(variants...))
	}
	if nullMeansAbsent {
		property = orNull(property)
	}
	return property, nil
}

// alternatives returns the schemas of which a field's value fits at least one, and the rest.
// One that has a shape and always applies is enough alone.
func (f field) alternatives() (offered, rest []part) {
	for i, p := range f.schemas {
		if p.always && hasShape(p.schema) {
			return []part{p}, slices.Concat(f.schemas[:i], f.schemas[i+1:])
		}
	}
	for _, p := range f.schemas {
		if hasShape(p.schema) {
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

// checkNullMeansAbsent returns an error unless null, for an optional field, will be read as
// leaving it out.
func (x *exporter) checkNullMeansAbsent(field *data.Value) error {
	switch {
	case x.source.TakesNull != nil && x.source.TakesNull(field):
		return errors.New("it is optional and may be null, which OpenAI's strict mode cannot tell apart; make it required, or use Standard without strict mode")
	case x.source.OpenObjects:
		return errors.New("it is optional, and WithOpenObjects refuses the null by which OpenAI's strict mode leaves a field out")
	}
	return nil
}
