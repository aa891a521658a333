package export

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// maxMergeDepth ends a loop that leads through a tuple, whose items are copies.
const maxMergeDepth = 32

// A field is a key of an object, with each schema that a part gives it.
type field struct {
	key     string
	schemas []part
}

// mergeFields gives n the fields of all its parts, and for a strict mode closes it. The first part
// is the schema that n is written from.
func (x *exporter) mergeFields(n *node, parts []part) error {
	self := parts[0]
	if n.get("type") == nil {
		n.set("type", text("object"))
	}
	if err := x.checkMergeEnds(self.schema); err != nil {
		if x.provider.Strict {
			return err
		}
		n.remove("properties") // which leaves an object with any keys
		n.remove("required")
		n.remove("additionalProperties")
		return nil
	}
	x.merging = append(x.merging, self.schema)
	defer func() { x.merging = x.merging[:len(x.merging)-1] }()

	leave, err := x.enter()
	defer leave()
	err = cmp.Or(err, x.step(len(parts)))
	if err != nil {
		return err
	}

	fields := fieldsOf(parts)
	if x.provider.Strict {
		if err := x.checkClosable(parts, fields); err != nil {
			return err
		}
	}
	isRequired := x.requiredBy(parts)
	if err := x.setFields(n, withUndescribed(fields, parts), isRequired); err != nil {
		return err
	}
	if x.provider.Strict {
		n.set("additionalProperties", jsonFalse)
	}
	return nil
}

func (x *exporter) checkMergeEnds(schema *data.Value) error {
	switch {
	case slices.Contains(x.merging, schema):
		return errors.New("a strict schema cannot describe an object that extends one that holds it")
	case len(x.merging) == maxMergeDepth:
		return fmt.Errorf("a strict schema cannot have more than %d objects within each other", maxMergeDepth)
	}
	return nil
}

// setFields gives n its properties, and says which are required.
func (x *exporter) setFields(n *node, fields []field, isRequired map[string]bool) error {
	properties := newNode()
	required := list()
	for _, f := range fields {
		recursionsBefore := x.recursions
		property, err := x.rewriteField(f, isRequired[f.key])
		if err == nil {
			err = x.countField(f.key)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.key, err)
		}
		mustBeOptional := x.provider.recursionIsOptional && x.recursions > recursionsBefore
		if isRequired[f.key] && mustBeOptional {
			n.note("Always give " + f.key + ".")
		} else if isRequired[f.key] || x.provider.requiresEveryField {
			required.Items = append(required.Items, text(f.key))
		}
		property.Key = f.key
		properties.Items = append(properties.Items, property)
	}
	n.set("properties", properties.value())
	if len(required.Items) > 0 || n.get("required") != nil || x.provider.requiresEveryField {
		n.set("required", required)
	}
	return nil
}

// checkClosable returns an error if a closed object would be of no use, and notes one that loses keys.
func (x *exporter) checkClosable(parts []part, fields []field) error {
	if all := withUndescribed(fields, parts); len(all) > len(fields) {
		key := all[len(fields)].key
		return fmt.Errorf("a strict schema cannot offer %s, which may be required but is not among the properties", refuse.Quote(key))
	}
	self := parts[0].schema
	isFreeForm := x.openObjects && fields == nil && !isFalse(self.Get("additionalProperties"))
	if !isFreeForm && !slices.ContainsFunc(parts, invitesOtherKeys) {
		return nil
	}
	if fields == nil && self != x.root.schema {
		return errMap
	}
	x.closesObjects = true
	return nil
}

func invitesOtherKeys(p part) bool {
	isOpen := func(keyword string) bool { return p.schema.Get(keyword) != nil && !isFalse(p.schema.Get(keyword)) }
	return isOpen("additionalProperties") || isOpen("unevaluatedProperties") || isOpen("patternProperties")
}

// fieldsOf returns the fields that the parts list, in order. A part adds no field that it
// forbids, and none to an object that is closed already.
func fieldsOf(parts []part) []field {
	isClosed := isFalse(parts[0].schema.Get("additionalProperties"))
	var fields []field
	positions := map[string]int{}
	for i, p := range parts {
		properties := itemsOf(p.schema.Get("properties"))
		for j := range properties {
			property := &properties[j]
			position, isKnown := positions[property.Key]
			if isFalse(property) || i > 0 && isClosed && !isKnown {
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

// withUndescribed returns the fields, and one of any value for each other key that a part may require.
func withUndescribed(fields []field, parts []part) []field {
	isField := map[string]bool{}
	for _, f := range fields {
		isField[f.key] = true
	}
	fields = slices.Clip(fields)
	for _, p := range parts {
		for _, key := range requirableKeys(p.schema) {
			if !isField[key.Text] {
				isField[key.Text] = true
				fields = append(fields, field{key: key.Text, schemas: []part{{schema: new(newNode().value())}}})
			}
		}
	}
	return fields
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

// requiredBy returns the keys that are required under no condition, or by every branch of a union.
func (x *exporter) requiredBy(parts []part) map[string]bool {
	required := alwaysRequired(parts)
	for _, p := range parts {
		if !p.always {
			continue
		}
		for _, union := range unions {
			branches := x.within(p, []string{union})
			requirers := map[string]int{}
			for _, branch := range branches {
				branch.always = true
				for key := range alwaysRequired(x.expand([]part{branch})) {
					requirers[key]++
					required[key] = required[key] || requirers[key] == len(branches)
				}
			}
		}
	}
	return required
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

	property := anyOf(variants)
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
	case x.takesNull[field]:
		return errors.New("it is optional and may be null, which OpenAI's strict mode cannot tell apart; make it required, or offer the tool without strict mode")
	case x.openObjects:
		return errors.New("it is optional, and WithOpenObjects refuses the null by which OpenAI's strict mode leaves a field out")
	}
	return nil
}
