package data

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A yamlConverter turns a syntax tree into plain values. An alias shares the
// value of its anchor, but counts toward the limits as a full copy, since that
// is what decoding makes of it.
type yamlConverter struct {
	opts    *Options
	anchors map[*yaml.Node]converted
	aliased int // bytes that aliases have added so far
}

type converted struct {
	Value
	size   int // roughly its length as JSON
	height int // levels of nesting in it
}

func (c *yamlConverter) convert(n *yaml.Node, depth int) (v converted, err error) {
	switch {
	case n.Kind == yaml.AliasNode:
		return c.alias(n, depth)
	case n.Kind == yaml.ScalarNode:
		v.Value, err = yamlScalar(n)
		v.size = len(n.Value) + len(`"",`)
	case depth >= c.opts.MaxDepth:
		err = c.opts.tooDeep()
	case n.Kind == yaml.SequenceNode && (n.Tag == "!!seq" || n.Tag == "!"):
		v, err = c.sequence(n, depth+1)
	case n.Kind == yaml.MappingNode && (n.Tag == "!!map" || n.Tag == "!"):
		v, err = c.mapping(n, depth+1)
	default:
		err = unsupportedTag(n)
	}
	v.Line = int32(n.Line) //nolint:gosec // the document's size is bounded
	if n.Anchor != "" {
		c.anchors[n] = v
	}
	return v, err
}

func (c *yamlConverter) alias(n *yaml.Node, depth int) (converted, error) {
	v, done := c.anchors[n.Alias]
	c.aliased += v.size
	switch {
	case !done:
		return v, at(n, sinksafe.CodeUnsupported, "an alias refers to the value that holds it")
	case c.aliased > c.opts.MaxBytes:
		return v, refuse.TooLarge("what the aliases expand to", int64(c.opts.MaxBytes))
	case depth+v.height > c.opts.MaxDepth:
		return v, c.opts.tooDeep()
	}
	return v, nil
}

func container(kind Kind, capacity int) converted {
	return converted{Value: Value{Kind: kind, Items: make([]Value, 0, capacity)}, size: len("[],"), height: 1}
}

// count adds a child to v's measures.
func (v *converted) count(child converted) {
	v.size += child.size
	v.height = max(v.height, child.height+1)
}

func (c *yamlConverter) sequence(n *yaml.Node, depth int) (converted, error) {
	v := container(Array, len(n.Content))
	for _, child := range n.Content {
		item, err := c.convert(child, depth)
		if err != nil {
			return v, err
		}
		v.count(item)
		v.Items = append(v.Items, item.Value)
	}
	return v, nil
}

func (c *yamlConverter) mapping(n *yaml.Node, depth int) (converted, error) {
	v := container(Object, len(n.Content)/2)
	seen := make(map[string]bool)
	var merged []Value
	for i := 0; i < len(n.Content); i += 2 {
		keyNode := n.Content[i]
		key, err := c.convert(keyNode, depth)
		switch {
		case err != nil:
			return v, err
		case key.Kind == Array || key.Kind == Object:
			return v, at(keyNode, sinksafe.CodeUnsupported, "a key must be text, not a list or a mapping")
		case key.Kind == Null && key.Text == "":
			return v, at(keyNode, sinksafe.CodeUnsupported, "a key is missing")
		case seen[key.Text]:
			return v, at(keyNode, sinksafe.CodeSyntax, "duplicate key %s; give each key once", refuse.Quote(key.Text))
		}
		seen[key.Text] = true

		item, err := c.convert(n.Content[i+1], depth)
		if err != nil {
			return v, err
		}
		v.count(key)
		v.count(item)
		item.Key, item.Line = key.Text, key.Line
		switch {
		case !key.Bare || key.Text != "<<":
			v.Items = append(v.Items, item.Value)
		case item.Kind == Array:
			merged = item.Items
		default:
			merged = []Value{item.Value}
		}
	}

	// The mapping's own keys win over merged ones, and earlier merges over later.
	for _, source := range merged {
		if source.Kind != Object {
			return v, at(n, sinksafe.CodeSyntax, "the merge key << takes a mapping or a list of mappings")
		}
		for _, member := range source.Items {
			if !seen[member.Key] {
				seen[member.Key] = true
				v.Items = append(v.Items, member)
			}
		}
	}
	return v, nil
}

var scalarTags = map[string]Kind{"!!null": Null, "!!bool": Bool, "!!int": Number, "!!float": Number}

func yamlScalar(n *yaml.Node) (Value, error) {
	tagged := n.Style&yaml.TaggedStyle != 0
	switch {
	case n.Tag == "!", tagged && n.Tag == "!!str", !tagged && n.Style != 0:
		return Value{Kind: String, Text: n.Value}, nil
	case !tagged:
		return Value{Kind: looksLike(n.Value), Text: n.Value, Bare: true}, nil
	}
	kind, ok := scalarTags[n.Tag]
	if !ok {
		return Value{}, unsupportedTag(n)
	}
	if kind != looksLike(n.Value) || n.Tag == "!!int" && strings.Contains(n.Value, ".") {
		return Value{}, at(n, sinksafe.CodeSyntax, "%s does not fit its tag %s", refuse.Quote(n.Value), n.Tag)
	}
	return Value{Kind: kind, Text: n.Value}, nil
}

// looksLike applies YAML 1.2's core schema, in which "no" and dates are text.
func looksLike(text string) Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool
	}
	if isYAMLNumber(text) {
		return Number
	}
	return String
}

func unsupportedTag(n *yaml.Node) error {
	return at(n, sinksafe.CodeUnsupported, "the tag %s is not supported; send plain data without tags", refuse.Quote(n.Tag))
}
