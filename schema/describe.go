package schema

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/shape"
)

// A node is a JSON object that is being built. Its keys stay in order, since a model
// writes fields in the order of the schema.
type node data.Value

func newNode() *node { return &node{Kind: data.Object} }

func text(s string) data.Value { return data.Value{Kind: data.String, Text: s} }

func list(items ...data.Value) data.Value { return data.Value{Kind: data.Array, Items: items} }

func (n *node) value() data.Value { return data.Value(*n) }

func (n *node) get(key string) *data.Value { return (*data.Value)(n).Get(key) }

func (n *node) set(key string, v data.Value) *node {
	if v.Key = key; n.get(key) != nil {
		*n.get(key) = v
	} else {
		n.Items = append(n.Items, v)
	}
	return n
}

// note adds a sentence to the description.
func (n *node) note(sentence string) {
	if old := n.get("description"); old != nil && old.Text != "" {
		sentence = old.Text + " " + sentence
	}
	n.set("description", text(sentence))
}

// A describer writes the JSON Schema of a shape.
type describer struct {
	open        []*shape.Fields // the structs that hold the current one
	recursive   []*shape.Fields
	definitions *node
}

func describe(s *shape.Shape) *data.Value {
	d := describer{definitions: newNode()}
	root := d.shape(s)
	if len(d.definitions.Items) > 0 {
		root.set("$defs", d.definitions.value())
	}
	return (*data.Value)(root)
}

var typeNames = map[shape.Kind]string{
	shape.Bool: "boolean", shape.Int: "integer", shape.Uint: "integer", shape.Float: "number", shape.Number: "number",
	shape.String: "string", shape.Bytes: "string", shape.Duration: "string", shape.List: "array", shape.Map: "object",
}

func (d *describer) shape(s *shape.Shape) *node {
	s = s.Deref()
	n := newNode()
	if name, ok := typeNames[s.Kind]; ok {
		n.set("type", text(name))
	}
	switch s.Kind {
	case shape.Struct:
		return d.structure(s.Fields)
	case shape.List:
		n.set("items", d.shape(s.Elem).value())
	case shape.Map:
		n.set("additionalProperties", d.shape(s.Elem).value())
	case shape.Uint:
		n.set("minimum", data.Value{Kind: data.Number, Text: "0"})
	case shape.Bytes:
		n.note("Base64.")
	case shape.Duration:
		n.note("A duration such as 90s or 1h30m.")
	case shape.Custom:
		if s.ReadsText() {
			n.set("type", text("string"))
		}
		if s.Type == reflect.TypeFor[time.Time]() {
			n.set("format", text("date-time"))
		}
	}
	addKeywords(n, s)
	return n
}

func (d *describer) structure(fields *shape.Fields) *node {
	name := func() string { return "type" + strconv.Itoa(slices.Index(d.recursive, fields)+1) }
	if slices.Contains(d.open, fields) {
		if !slices.Contains(d.recursive, fields) {
			d.recursive = append(d.recursive, fields)
		}
		return newNode().set("$ref", text("#/$defs/"+name()))
	}
	d.open = append(d.open, fields)
	properties, required := newNode(), list()
	for f := range fields.All() {
		property := d.shape(f.Shape)
		if description := f.Go.Tag.Get("description"); description != "" {
			rules := property.get("description")
			if rules != nil {
				description += " " + rules.Text
			}
			property.set("description", text(description))
		}
		if properties.set(f.Name, property.value()); !f.Optional {
			required.Items = append(required.Items, text(f.Name))
		}
	}
	d.open = d.open[:len(d.open)-1]
	n := newNode().set("type", text("object")).set("properties", properties.value()).set("required", required).set("additionalProperties", no)
	if slices.Contains(d.recursive, fields) {
		d.definitions.set(name(), data.Value{Kind: data.Object, Items: slices.Clone(n.Items)})
	}
	return n
}

var (
	no = data.Value{Kind: data.Bool, Text: "false"}

	// keywords gives the keyword for a rule on a number, a string and a list.
	keywords = map[string][3]string{
		"min": {"minimum", "minLength", "minItems"}, "gte": {"minimum", "minLength", "minItems"}, "gt": {"exclusiveMinimum"},
		"max": {"maximum", "maxLength", "maxItems"}, "lte": {"maximum", "maxLength", "maxItems"}, "lt": {"exclusiveMaximum"},
	}
	formatNames = map[string]string{
		"email": "email", "uuid": "uuid", "url": "uri", "uri": "uri", "hostname": "hostname", "ipv4": "ipv4", "ipv6": "ipv6", "datetime=2006-01-02": "date",
	}
	choice = regexp.MustCompile(`'[^']*'|\S+`)
	// goSyntax is what other dialects of regular expression lack or read otherwise.
	goSyntax = regexp.MustCompile(`\(\?[^:]|\[:|\\[ApPQzbB]|\\x\{`)
)

func addKeywords(n *node, s *shape.Shape) {
	if goSyntax.MatchString(s.Pattern) {
		n.note("Must match the RE2 pattern " + s.Pattern + ".")
	} else if s.Pattern != "" {
		n.set("pattern", text("^(?:"+s.Pattern+")$"))
	}
	column, bounded := map[shape.Kind]int{shape.Int: 0, shape.Uint: 0, shape.Float: 0, shape.String: 1, shape.List: 2}[s.Kind]
	for _, tag := range s.Tags {
		name, param, _ := strings.Cut(tag, "=")
		number := data.Value{Kind: data.Number, Text: param}
		switch {
		case formatNames[tag] != "":
			n.set("format", text(formatNames[tag]))
		case bounded && keywords[name][column] != "" && data.IsNumber(param):
			n.set(keywords[name][column], number)
		case bounded && name == "len" && data.IsNumber(param):
			n.set(keywords["min"][column], number).set(keywords["max"][column], number)
		case bounded && name == "oneof" && !strings.Contains(param, "|") && !strings.Contains(param, "0x"):
			enum := list()
			for _, written := range choice.FindAllString(param, -1) {
				item := text(strings.Trim(written, "'"))
				if column == 0 && data.IsNumber(written) {
					item.Kind = data.Number
				}
				enum.Items = append(enum.Items, item)
			}
			n.set("enum", enum)
		default:
			n.note("Rule: " + tag + ".")
		}
	}
}
