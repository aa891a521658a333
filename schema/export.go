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
// describe a recursive type. Those are errors; use Standard, without strict mode.
func (s Schema[T]) Export(p Provider) (json.RawMessage, error) {
	if s.r == nil {
		return nil, refuse.Zero()
	}
	document := *s.r.document()
	if _, known := subsets[p]; !known {
		return document.JSON(), nil
	}
	restricted, err := p.restrict(document)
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

func (p Provider) restrict(schema data.Value) (_ data.Value, err error) {
	n, moved := newNode(), []string(nil)
	for _, keyword := range schema.Items {
		keyword.Key = cmp.Or(map[string]string{"oneOf": "anyOf", "definitions": "$defs"}[keyword.Key], keyword.Key)
		switch {
		case keyword.Key == "$schema", keyword.Key == "$id", keyword.Key == "$comment", keyword.Key == "title" && p != Gemini:
			continue
		case !p.takes(keyword):
			moved = append(moved, keyword.Key+": "+string(keyword.JSON()))
			continue
		case keyword.Key == "$ref":
			keyword.Text = strings.Replace(keyword.Text, "#/definitions/", "#/$defs/", 1)
		case keyword.Key == "items", keyword.Key == "additionalProperties" && keyword.Kind == data.Object:
			key := keyword.Key
			keyword, err = p.restrict(keyword)
			keyword.Key = key
		case slices.Contains([]string{"properties", "$defs", "anyOf", "prefixItems"}, keyword.Key):
			keyword.Items, err = p.restrictEach(keyword.Items)
		}
		if n.set(keyword.Key, keyword); err != nil {
			return schema, err
		}
	}
	if moved != nil {
		n.note("(" + strings.Join(moved, ", ") + ")")
	}
	if p != Gemini {
		err = p.strict(n)
	}
	return n.value(), err
}

func (p Provider) restrictEach(schemas []data.Value) (restricted []data.Value, err error) {
	for _, s := range schemas {
		one, err := p.restrict(s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Key, err)
		}
		one.Key = s.Key
		restricted = append(restricted, one)
	}
	return restricted, nil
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
func (p Provider) strict(n *node) error {
	kind, properties, others := n.get("type"), n.get("properties"), n.get("additionalProperties")
	switch {
	case kind == nil && n.get("$ref") == nil && n.get("anyOf") == nil && n.get("enum") == nil && n.get("const") == nil && properties == nil,
		others != nil && others.Text != "false" && properties == nil, kind != nil && kind.Text == "object" && properties == nil && others == nil:
		return errors.New("a strict schema cannot describe a map or an open value")
	case properties == nil:
		return nil
	}
	if n.set("additionalProperties", no); p != OpenAI {
		return nil
	}
	all, properties, required := list(), n.get("properties"), cmp.Or(n.get("required"), new(data.Value))
	for i, property := range properties.Items {
		if all.Items = append(all.Items, text(property.Key)); !slices.ContainsFunc(required.Items, func(v data.Value) bool { return v.Text == property.Key }) {
			properties.Items[i] = newNode().set("anyOf", list(property, newNode().set("type", text("null")).value())).value()
			properties.Items[i].Key = property.Key
		}
	}
	n.set("required", all)
	return nil
}
