package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Provider is the part of JSON Schema that a model's API takes.
type Provider uint8

// The providers. OpenAI and Anthropic are their strict modes, and Gemini is what
// parametersJsonSchema takes.
const (
	Standard Provider = iota
	OpenAI
	Anthropic
	Gemini
)

const (
	everyoneTakes = "type description enum items properties required additionalProperties anyOf $ref $defs "
	commonFormats = "date-time time date duration email hostname ipv4 ipv6 uuid"
)

var subsets = map[Provider]struct{ keywords, formats string }{
	OpenAI:    {everyoneTakes + "pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems", commonFormats},
	Anthropic: {everyoneTakes + "pattern format const default", commonFormats + " uri"},
	Gemini:    {everyoneTakes + "title format prefixItems minimum maximum minItems maxItems", "date-time date time"},
}

// Export returns the schema for a tool's definition. A rule that the provider cannot
// express moves to the description, and Parse still enforces it. For OpenAI, which
// wants every field, an optional one may be null.
//
// The strict modes cannot describe a map or an open value, and Anthropic's cannot
// describe a recursive type. OpenAI's cannot describe an optional field that may be
// null, since the tool would take "left out" for null. Those are errors; use Standard,
// without strict mode.
func (s Schema[T]) Export(p Provider) (json.RawMessage, error) {
	if s.r == nil {
		return nil, refuse.Zero()
	}
	document := s.r.document()
	if _, known := subsets[p]; !known {
		return document.JSON(), nil
	}
	x := exporter{Provider: p, takesNull: s.r.takesNull, openObjects: s.r.opts.OpenObjects}
	restricted, err := x.restrict(document)
	if definitions := restricted.Get("$defs"); err == nil && p == Anthropic && recursive(definitions, &restricted) {
		err = errors.New("the provider takes no recursive schema")
	}
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	return restricted.JSON(), nil
}

// recursive reports whether some definitions can never be resolved before the others.
func recursive(definitions, root *data.Value) bool {
	if definitions == nil {
		return bytes.Contains(root.JSON(), []byte(`"$ref":"#"`))
	}
	left := slices.Clone(definitions.Items)
	for before := len(left) + 1; len(left) < before; {
		waiting := slices.Clone(left)
		before, left = len(left), slices.DeleteFunc(left, func(d data.Value) bool {
			return !slices.ContainsFunc(waiting, func(other data.Value) bool { return bytes.Contains(d.JSON(), []byte(`"#/$defs/`+other.Key+`"`)) })
		})
	}
	return len(left) > 0 || recursive(nil, root)
}

// An exporter rewrites one schema for a provider.
type exporter struct {
	Provider
	takesNull   func(subschema *data.Value) bool
	openObjects bool
}

func (x exporter) restrict(schema *data.Value) (data.Value, error) {
	n := newNode()
	var moved []string
	for i := range schema.Items {
		source := &schema.Items[i]
		keyword := *source
		keyword.Key = cmp.Or(map[string]string{"oneOf": "anyOf", "definitions": "$defs"}[keyword.Key], keyword.Key)
		var err error
		switch {
		case keyword.Key == "$schema", keyword.Key == "$id", keyword.Key == "$comment", keyword.Key == "title" && x.Provider != Gemini:
			continue
		case jsonschema.IsNullableKeyword(keyword.Key):
			continue
		case !x.takes(keyword):
			moved = append(moved, keyword.Key+": "+string(keyword.JSON()))
			continue
		case keyword.Key == "$ref":
			keyword.Text = strings.Replace(keyword.Text, "#/definitions/", "#/$defs/", 1)
		case keyword.Key == "items", keyword.Key == "additionalProperties" && keyword.Kind == data.Object:
			keyword, err = x.restrictInner(source)
		case slices.Contains([]string{"properties", "$defs", "anyOf", "prefixItems"}, keyword.Key):
			keyword.Items, err = x.restrictEach(source.Items)
		}
		if err != nil {
			return data.Value{}, err
		}
		n.set(keyword.Key, keyword)
	}
	if moved != nil {
		n.note("(" + strings.Join(moved, ", ") + ")")
	}
	if x.Provider == Gemini {
		return n.value(), nil
	}
	err := x.strict(n, schema)
	return n.value(), err
}

// restrictInner restricts a subschema, which unlike the arguments as a whole may be nullable.
func (x exporter) restrictInner(schema *data.Value) (data.Value, error) {
	restricted, err := x.restrict(schema)
	if jsonschema.IsNullable(schema) {
		restricted = orNull(restricted)
	}
	restricted.Key = schema.Key
	return restricted, err
}

func (x exporter) restrictEach(schemas []data.Value) (restricted []data.Value, err error) {
	for i := range schemas {
		one, err := x.restrictInner(&schemas[i])
		if err != nil && schemas[i].Key != "" {
			err = fmt.Errorf("%s: %w", schemas[i].Key, err)
		}
		if err != nil {
			return nil, err
		}
		restricted = append(restricted, one)
	}
	return restricted, nil
}

func orNull(schema data.Value) data.Value {
	null := newNode().set("type", text("null"))
	union := newNode().set("anyOf", list(schema, null.value()))
	union.Key = schema.Key
	return union.value()
}

func (p Provider) takes(keyword data.Value) bool {
	switch subset := subsets[p]; {
	case keyword.Key == "format":
		return slices.Contains(strings.Fields(subset.formats), keyword.Text)
	case keyword.Key == "minItems" && p == Anthropic:
		return keyword.Text == "0" || keyword.Text == "1"
	default:
		return slices.Contains(strings.Fields(subset.keywords), keyword.Key)
	}
}

// strict closes an object, and for OpenAI makes all of its fields required.
func (x exporter) strict(n *node, source *data.Value) error {
	kind, properties, others := n.get("type"), n.get("properties"), n.get("additionalProperties")
	switch {
	case kind == nil && n.get("$ref") == nil && n.get("anyOf") == nil && n.get("enum") == nil && n.get("const") == nil && properties == nil,
		others != nil && others.Text != "false" && properties == nil, kind != nil && kind.Text == "object" && properties == nil && others == nil:
		return errors.New("a strict schema cannot describe a map or an open value")
	case properties == nil:
		return nil
	}
	n.set("additionalProperties", no)
	if x.Provider != OpenAI {
		return nil
	}
	return x.requireAll(n, source)
}

// requireAll makes an object's optional fields required, with null as the way to leave one out.
func (x exporter) requireAll(n *node, source *data.Value) error {
	all := list()
	properties, required := n.get("properties"), cmp.Or(n.get("required"), new(data.Value))
	for i, property := range properties.Items {
		all.Items = append(all.Items, text(property.Key))
		if slices.ContainsFunc(required.Items, func(v data.Value) bool { return v.Text == property.Key }) {
			continue
		}
		if err := x.vetFiller(&source.Get("properties").Items[i]); err != nil {
			return fmt.Errorf("%s: %w", property.Key, err)
		}
		properties.Items[i] = orNull(property)
	}
	n.set("required", all)
	return nil
}

// vetFiller makes sure that null, for an optional field, will be read as leaving it out.
func (x exporter) vetFiller(field *data.Value) error {
	switch {
	case x.takesNull(field):
		return errors.New("it is optional and may be null, which OpenAI's strict mode cannot tell apart; make it required, or use Standard without strict mode")
	case x.openObjects:
		return errors.New("it is optional, and WithOpenObjects refuses the null by which OpenAI's strict mode leaves a field out")
	}
	return nil
}
