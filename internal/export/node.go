package export

import (
	"slices"
	"strconv"

	"github.com/sinksafe/sinksafe/internal/data"
)

// A node is a JSON object that is being built. Its keys stay in order, since a model
// writes fields in the order of the schema.
type node data.Value

func newNode() *node { return &node{Kind: data.Object} }

func (n *node) value() data.Value { return data.Value(*n) }

func (n *node) get(key string) *data.Value { return (*data.Value)(n).Get(key) }

// set replaces the member with that key, or adds one at the end.
func (n *node) set(key string, member data.Value) {
	member.Key = key
	if existing := n.get(key); existing != nil {
		*existing = member
		return
	}
	n.Items = append(n.Items, member)
}

// remove takes out the member with that key, and returns it or nil.
func (n *node) remove(key string) *data.Value {
	i := slices.IndexFunc(n.Items, func(member data.Value) bool { return member.Key == key })
	if i < 0 {
		return nil
	}
	removed := n.Items[i]
	n.Items = slices.Delete(n.Items, i, i+1)
	return &removed
}

// note adds a sentence to the description.
func (n *node) note(sentence string) {
	if old := n.get("description"); old != nil && old.Text != "" {
		sentence = old.Text + " " + sentence
	}
	n.set("description", text(sentence))
}

var (
	jsonFalse = data.Value{Kind: data.Bool, Text: "false"}
	jsonTrue  = data.Value{Kind: data.Bool, Text: "true"}
)

func text(s string) data.Value { return data.Value{Kind: data.String, Text: s} }

func number(literal string) data.Value { return data.Value{Kind: data.Number, Text: literal} }

func integer(n int) data.Value { return number(strconv.Itoa(n)) }

func list(items ...data.Value) data.Value { return data.Value{Kind: data.Array, Items: items} }

// object returns an object with one member.
func object(key string, member data.Value) data.Value {
	n := newNode()
	n.set(key, member)
	return n.value()
}

// orNull returns a schema that takes null, and whatever schema takes.
func orNull(schema data.Value) data.Value {
	null := object("type", text("null"))
	union := object("anyOf", list(schema, null))
	union.Key = schema.Key
	return union
}

// anyOf returns a schema that takes what one of the schemas does, or anything if there are none.
func anyOf(schemas []data.Value) data.Value {
	if len(schemas) == 1 {
		return schemas[0]
	}
	var distinct []data.Value
	isListed := map[string]bool{}
	for _, schema := range schemas {
		written := string(schema.Canonical())
		if !isListed[written] {
			isListed[written] = true
			distinct = append(distinct, schema)
		}
	}
	switch len(distinct) {
	case 0:
		return newNode().value()
	case 1:
		return distinct[0]
	}
	return object("anyOf", list(distinct...))
}

// isEmpty reports whether a subschema is there, and takes anything.
func isEmpty(schema *data.Value) bool {
	return schema != nil && !isFalse(schema) && len(schema.Items) == 0
}

// isFalse reports whether a subschema is there, and is the one that takes nothing.
func isFalse(schema *data.Value) bool {
	return schema != nil && schema.Kind == data.Bool && !schema.True()
}

// itemsOf returns the items of a keyword that may be missing.
func itemsOf(keyword *data.Value) []data.Value {
	if keyword == nil {
		return nil
	}
	return keyword.Items
}
