package export

import (
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/shape"
)

// Describe returns the standard JSON Schema of a Go type's shape.
func Describe(s *shape.Shape) Source {
	d := describer{definitions: newNode()}
	root := d.describe(s)
	if len(d.definitions.Items) > 0 {
		root.set("$defs", d.definitions.value())
	}
	return Source{Document: (*data.Value)(root)}
}

// A describer writes the JSON Schema of a shape. A struct is written in place, and also
// among the definitions if it holds itself.
type describer struct {
	enclosing   []*shape.Fields // the structs that hold the current one
	recursive   []*shape.Fields // those that were found within themselves
	definitions *node
}

var typeNames = map[shape.Kind]string{
	shape.Bool:     "boolean",
	shape.Int:      "integer",
	shape.Uint:     "integer",
	shape.Float:    "number",
	shape.Number:   "number",
	shape.String:   "string",
	shape.Bytes:    "string",
	shape.Duration: "string",
	shape.Proof:    "string",
	shape.List:     "array",
	shape.Map:      "object",
}

func (d *describer) describe(s *shape.Shape) *node {
	s = s.Deref()
	n := newNode()
	if name, ok := typeNames[s.Kind]; ok {
		n.set("type", text(name))
	}
	switch s.Kind {
	case shape.Struct:
		return d.describeStruct(s.Fields)
	case shape.List:
		n.set("items", d.describe(s.Elem).value())
	case shape.Map:
		n.set("additionalProperties", d.describe(s.Elem).value())
	case shape.Uint:
		n.set("minimum", number("0"))
	case shape.Bytes:
		n.note("Base64.")
	case shape.Duration:
		n.note("A duration such as 90s or 1h30m.")
	case shape.Proof:
		if s.Policy.Description != "" {
			n.note(s.Policy.Description)
		}
	case shape.Custom:
		if s.ReadsText() {
			n.set("type", text("string"))
		}
		if s.Type == reflect.TypeFor[time.Time]() {
			n.set("format", text("date-time"))
		}
	}
	addPattern(n, s.Pattern)
	for _, tag := range s.Tags {
		addRule(n, s.Kind, tag)
	}
	return n
}

func (d *describer) describeStruct(fields *shape.Fields) *node {
	if slices.Contains(d.enclosing, fields) {
		return d.reference(fields)
	}

	properties := newNode()
	required := list()
	d.enclosing = append(d.enclosing, fields)
	for field := range fields.All() {
		properties.set(field.Name, d.describeField(field))
		if !field.Optional {
			required.Items = append(required.Items, text(field.Name))
		}
	}
	d.enclosing = d.enclosing[:len(d.enclosing)-1]

	n := newNode()
	n.set("type", text("object"))
	n.set("properties", properties.value())
	n.set("required", required)
	n.set("additionalProperties", jsonFalse)
	if slices.Contains(d.recursive, fields) {
		definition := data.Value{Kind: data.Object, Items: slices.Clone(n.Items)}
		d.definitions.set(d.definitionName(fields), definition)
	}
	return n
}

// describeField puts the field's own description before the notes on its rules.
func (d *describer) describeField(field *shape.Field) data.Value {
	n := d.describe(field.Shape)
	description := field.Go.Tag.Get("description")
	if description == "" {
		return n.value()
	}
	if notes := n.get("description"); notes != nil {
		description += " " + notes.Text
	}
	n.set("description", text(description))
	return n.value()
}

// reference returns the $ref for a struct that holds itself.
func (d *describer) reference(fields *shape.Fields) *node {
	if !slices.Contains(d.recursive, fields) {
		d.recursive = append(d.recursive, fields)
	}
	n := newNode()
	n.set("$ref", text("#/$defs/"+d.definitionName(fields)))
	return n
}

func (d *describer) definitionName(fields *shape.Fields) string {
	position := slices.Index(d.recursive, fields)
	return "type" + strconv.Itoa(position+1)
}
