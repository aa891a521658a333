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

// A converted is a value with the measures that an alias of it counts for.
type converted struct {
	Value
	size   int // roughly its length as JSON
	height int // levels of nesting in it
}

// convert converts a node that lies within depth containers.
func (c *yamlConverter) convert(n *yaml.Node, depth int) (converted, error) {
	if n.Kind == yaml.AliasNode {
		return c.alias(n, depth)
	}
	v, err := c.content(n, depth)
	if err != nil {
		return converted{}, err
	}
	v.Line = int32(n.Line) //nolint:gosec // the document's size is bounded
	if n.Anchor != "" {
		c.anchors[n] = v
	}
	return v, nil
}

// nonSpecificTag leaves a container as it is, and makes a string of a scalar.
const nonSpecificTag = "!"

func (c *yamlConverter) content(n *yaml.Node, depth int) (converted, error) {
	switch {
	case n.Kind == yaml.ScalarNode:
		scalar, err := yamlScalar(n)
		return converted{Value: scalar, size: len(n.Value) + len(`"",`)}, err
	case depth >= c.opts.MaxDepth:
		return converted{}, c.opts.tooDeep()
	case n.Kind == yaml.SequenceNode && (n.Tag == "!!seq" || n.Tag == nonSpecificTag):
		return c.sequence(n, depth+1)
	case n.Kind == yaml.MappingNode && (n.Tag == "!!map" || n.Tag == nonSpecificTag):
		return c.mapping(n, depth+1)
	}
	return converted{}, unsupportedTag(n)
}

func (c *yamlConverter) alias(n *yaml.Node, depth int) (converted, error) {
	v, done := c.anchors[n.Alias]
	c.aliased += v.size
	switch {
	case !done:
		return v, refuseAt(n, sinksafe.CodeUnsupported, "an alias refers to the value that holds it")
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
	for i := 0; i < len(n.Content); i += 2 { // keys and values alternate
		key, err := c.key(n.Content[i], depth)
		if err != nil {
			return v, err
		}
		if seen[key.Text] {
			return v, refuseAt(n.Content[i], sinksafe.CodeSyntax, "duplicate key %s; give each key once", refuse.Quote(key.Text))
		}
		seen[key.Text] = true

		item, err := c.convert(n.Content[i+1], depth)
		if err != nil {
			return v, err
		}
		v.count(key)
		v.count(item)
		item.Key = key.Text
		item.Line = key.Line
		isMergeKey := key.Bare && key.Text == "<<"
		switch {
		case !isMergeKey:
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
			return v, refuseAt(n, sinksafe.CodeSyntax, "the merge key << takes a mapping or a list of mappings")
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

func (c *yamlConverter) key(n *yaml.Node, depth int) (converted, error) {
	key, err := c.convert(n, depth)
	switch {
	case err != nil:
		return key, err
	case key.Kind == Array, key.Kind == Object:
		return key, refuseAt(n, sinksafe.CodeUnsupported, "a key must be text, not a list or a mapping")
	case key.Kind == Null && key.Text == "":
		return key, refuseAt(n, sinksafe.CodeUnsupported, "a key is missing")
	}
	return key, nil
}

var scalarTags = map[string]Kind{"!!null": Null, "!!bool": Bool, "!!int": Number, "!!float": Number}

func yamlScalar(n *yaml.Node) (Value, error) {
	tagged := n.Style&yaml.TaggedStyle != 0
	isQuotedOrBlock := !tagged && n.Style != 0
	switch {
	case n.Tag == nonSpecificTag, tagged && n.Tag == "!!str", isQuotedOrBlock:
		return Value{Kind: String, Text: n.Value}, nil
	case !tagged:
		return Value{Kind: looksLike(n.Value), Text: n.Value, Bare: true}, nil
	}
	kind, ok := scalarTags[n.Tag]
	if !ok {
		return Value{}, unsupportedTag(n)
	}
	isFractionalInt := n.Tag == "!!int" && strings.Contains(n.Value, ".")
	if kind != looksLike(n.Value) || isFractionalInt {
		return Value{}, refuseAt(n, sinksafe.CodeSyntax, "%s does not fit its tag %s", refuse.Quote(n.Value), n.Tag)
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
	return refuseAt(n, sinksafe.CodeUnsupported, "the tag %s is not supported; send plain data without tags", refuse.Quote(n.Tag))
}
