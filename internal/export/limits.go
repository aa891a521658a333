package export

import (
	"fmt"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// limits are those that a provider documents for its strict mode. Zero is none.
type limits struct {
	depth      int // of objects and lists within each other
	fields     int
	nameLength int // in characters, of all fields, definitions and enum values together
	enumValues int
	// An enum of more than longEnum values may have only longEnumLength characters.
	longEnum, longEnumLength int

	perRequest Cost
}

func exceeds(count, limit int) bool { return limit > 0 && count > limit }

// A tally is how much of its limits one export has used.
type tally struct{ depth, fields, nameLength, enumValues int }

// enter counts one more level of nesting, until the function that it returns is called.
func (x *exporter) enter() (leave func(), _ error) {
	x.used.depth++
	leave = func() { x.used.depth-- }
	if most := x.provider.limits.depth; exceeds(x.used.depth, most) {
		return leave, fmt.Errorf("a strict schema may be nested only %d levels deep", most)
	}
	return leave, nil
}

func (x *exporter) countField(key string) error {
	x.used.fields++
	if most := x.provider.limits.fields; exceeds(x.used.fields, most) {
		return fmt.Errorf("a strict schema may have only %d fields", most)
	}
	return x.countName(key)
}

func (x *exporter) countName(name string) error {
	x.used.nameLength += utf8.RuneCountInString(name)
	if most := x.provider.limits.nameLength; exceeds(x.used.nameLength, most) {
		return fmt.Errorf("the names and enum values of a strict schema may have only %d characters", most)
	}
	return nil
}

// admitEnum counts an enum, or reports that there is no room for it.
func (x *exporter) admitEnum(enum *data.Value) bool {
	length := 0
	for _, choice := range enum.Items {
		length += utf8.RuneCountInString(choice.Text)
	}
	l := x.provider.limits
	values := x.used.enumValues + len(enum.Items)
	isTooLong := exceeds(len(enum.Items), l.longEnum) && exceeds(length, l.longEnumLength)
	if isTooLong || exceeds(values, l.enumValues) || exceeds(x.used.nameLength+length, l.nameLength) {
		return false
	}
	x.used.enumValues = values
	x.used.nameLength += length
	return true
}

// A Cost is what strict tools take of the limits on one whole request.
type Cost struct{ Tools, Optional, Unions int }

// Plus returns the cost of both. Definitions that use each other can double it at each step, so it
// stops far above any limit.
func (c Cost) Plus(other Cost) Cost {
	const ceiling = 1 << 20
	return Cost{Tools: c.Tools + other.Tools, Optional: min(c.Optional+other.Optional, ceiling), Unions: min(c.Unions+other.Unions, ceiling)}
}

// Affords returns an error if the strict tools of one request may not cost that much.
func (p *Provider) Affords(c Cost) error {
	most := p.limits.perRequest
	switch {
	case exceeds(c.Tools, most.Tools):
		return fmt.Errorf("a request may have only %d strict tools", most.Tools)
	case exceeds(c.Optional, most.Optional):
		return fmt.Errorf("the strict tools of a request may have only %d optional fields in all", most.Optional)
	case exceeds(c.Unions, most.Unions):
		return fmt.Errorf("the strict tools of a request may have only %d unions in all", most.Unions)
	}
	return nil
}

// A costing counts an exported schema's definitions wherever they are used.
type costing struct {
	root  *data.Value
	byRef map[string]Cost
}

func costOf(exported *data.Value) Cost {
	c := costing{root: exported, byRef: map[string]Cost{}}
	body := node{Kind: data.Object, Items: append([]data.Value{}, exported.Items...)}
	body.remove("$defs")
	return c.of((*data.Value)(&body)).Plus(Cost{Tools: 1})
}

func (c costing) of(schema *data.Value) Cost {
	if ref := schema.Get("$ref"); ref != nil {
		if _, isKnown := c.byRef[ref.Text]; !isKnown {
			c.byRef[ref.Text] = Cost{} // which is what it adds within itself
			c.byRef[ref.Text] = c.of(jsonschema.Resolve(c.root, ref.Text))
		}
		return c.byRef[ref.Text]
	}
	cost := Cost{Optional: max(0, len(itemsOf(schema.Get("properties")))-len(itemsOf(schema.Get("required"))))}
	if schema.Get("anyOf") != nil || len(itemsOf(schema.Get("type"))) > 0 {
		cost.Unions = 1
	}
	for _, inner := range jsonschema.Subschemas(schema) {
		cost = cost.Plus(c.of(inner))
	}
	return cost
}
