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
// wants every field, an optional one may be null. In a strict mode an object also
// offers the fields that its conditions and its allOf describe.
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
	x := exporter{Provider: p, root: document, takesNull: s.r.takesNull, openObjects: s.r.opts.OpenObjects, mergedParts: new(int)}
	restricted, err := x.restrict(document, nil)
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
	root        *data.Value
	merging     []*data.Value // the objects that hold the current schema
	mergedParts *int
}

// restrict rewrites a schema. others are what the schemas around it say of the same value.
func (x exporter) restrict(schema *data.Value, others []part) (data.Value, error) {
	n := newNode()
	parts := x.partsToMerge(schema, others)
	var moved []string
	for i := range schema.Items {
		source := &schema.Items[i]
		keyword := *source
		keyword.Key = cmp.Or(map[string]string{"oneOf": "anyOf", "definitions": "$defs"}[keyword.Key], keyword.Key)
		if keyword.Key == "allOf" && x.Provider != Gemini && isWrapper(schema) {
			keyword.Key = "anyOf"
		}
		var err error
		switch {
		case keyword.Key == "$schema", keyword.Key == "$id", keyword.Key == "$comment", keyword.Key == "title" && x.Provider != Gemini:
			continue
		case jsonschema.IsNullableKeyword(keyword.Key):
			continue
		case !x.takes(keyword), parts != nil && slices.Contains(applicators, keyword.Key), x.isUnionOfRules(source, schema):
			moved = append(moved, source.Key+": "+string(keyword.JSON()))
			continue
		case keyword.Key == "$ref":
			keyword.Text = strings.Replace(keyword.Text, "#/definitions/", "#/$defs/", 1)
		case keyword.Key == "properties" && parts != nil: // it keeps its place until they are merged
		case keyword.Key == "items":
			keyword, err = x.restrictInner(source, x.itemParts(schema, others))
		case keyword.Key == "additionalProperties" && keyword.Kind == data.Object:
			keyword, err = x.restrictInner(source, nil)
		case keyword.Key == "anyOf":
			keyword.Items, err = x.restrictEach(source.Items, others)
		case slices.Contains([]string{"properties", "$defs", "prefixItems"}, keyword.Key):
			keyword.Items, err = x.restrictEach(source.Items, nil)
		}
		if err != nil {
			return data.Value{}, err
		}
		n.set(keyword.Key, keyword)
	}
	if moved != nil {
		n.note("(" + strings.Join(moved, ", ") + ")")
	}
	var err error
	if parts != nil {
		err = x.mergeFields(n, parts)
	} else if x.Provider != Gemini {
		err = vetStrict(n, schema)
	}
	return n.value(), err
}

// isUnionOfRules reports whether a keyword is a union with a branch that only narrows the
// schema's own type, which a strict mode would take for an open value.
func (x exporter) isUnionOfRules(keyword, schema *data.Value) bool {
	if x.Provider == Gemini || !slices.Contains(unions, keyword.Key) || schema.Get("type") == nil {
		return false
	}
	return slices.ContainsFunc(keyword.Items, func(branch data.Value) bool { return !hasShape(&branch) })
}

// restrictInner restricts a subschema, which unlike the arguments as a whole may be nullable.
func (x exporter) restrictInner(schema *data.Value, others []part) (data.Value, error) {
	restricted, err := x.restrict(schema, others)
	if jsonschema.IsNullable(schema) {
		restricted = orNull(restricted)
	}
	restricted.Key = schema.Key
	return restricted, err
}

func (x exporter) restrictEach(schemas []data.Value, others []part) (restricted []data.Value, err error) {
	for i := range schemas {
		one, err := x.restrictInner(&schemas[i], others)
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

// vetStrict takes a schema that lists no fields, before and after its rewriting.
func vetStrict(n *node, source *data.Value) error {
	kind, others := n.get("type"), n.get("additionalProperties")
	isShapeless := !hasOwnShape((*data.Value)(n))
	isMap := others != nil && others.Text != "false" || others == nil && kind != nil && kind.Text == "object"
	switch {
	case source.Kind == data.Array:
		return errors.New("a strict schema cannot describe a tuple")
	case isShapeless && source.Get("allOf") != nil:
		return errors.New("a strict schema cannot describe allOf, except of objects; write its rules in one schema")
	case isMap && n.get("anyOf") != nil:
		return errors.New(`a strict schema cannot describe a union beside "type": "object"; move the type into its branches`)
	case isShapeless, isMap:
		return errors.New("a strict schema cannot describe a map or an open value")
	}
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
