package export

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// respell writes the keywords of one schema as the normal form has them.
func respell(n *node) {
	jsonschema.UpgradeKeywords((*data.Value)(n))
	n.remove("additionalItems") // which means nothing without a tuple
	if only := n.remove("const"); only != nil {
		n.set("enum", list(*only))
	}
	if isFalse(n.get("items")) {
		n.remove("items")
		limitItems(n, len(itemsOf(n.get("prefixItems"))))
	}
	takesNoKeys := isFalse(n.get("additionalProperties")) && n.get("patternProperties") == nil
	if takesNoKeys && n.get("properties") == nil && jsonschema.HasType((*data.Value)(n), "object") {
		n.set("properties", newNode().value())
	}
	typeEnum(n)
}

// limitItems lowers maxItems to most.
func limitItems(n *node, most int) {
	if !allowsAtMost(n.get("maxItems"), most) {
		n.set("maxItems", integer(most))
	}
}

func allowsAtMost(limit *data.Value, most int) bool {
	return limit != nil && data.ParseDecimal(limit.Text).Compare(data.ParseDecimal(integer(most).Text)) <= 0
}

// typeEnum gives an enum the type of its values, since providers want one. An enum of several
// types becomes a union, with one branch for each. A value that the declared type rules out is dropped.
func typeEnum(n *node) {
	schema := (*data.Value)(n)
	enum := n.get("enum")
	if enum == nil || jsonschema.HasAny(schema, unions) {
		return
	}
	declared := n.get("type")
	hasOneType := declared != nil && declared.Kind == data.String
	if hasOneType && !isForAnotherType(schema, enum) {
		return
	}
	byType := newNode()
	for _, choice := range enum.Items {
		if allowsTypeOf(schema, &choice) {
			name := typeName(&choice)
			byType.set(name, list(append(itemsOf(byType.get(name)), choice)...))
		}
	}

	var branches []data.Value
	for _, choices := range byType.Items {
		branches = append(branches, enumOfOneType(choices.Key, choices.Items))
	}
	if branches == nil {
		return
	}
	n.remove("type")
	n.remove("enum")
	if len(branches) == 1 {
		n.Items = append(branches[0].Items, n.Items...)
	} else {
		n.set("anyOf", list(branches...))
	}
}

func enumOfOneType(name string, choices []data.Value) data.Value {
	isFraction := func(v data.Value) bool { return !data.ParseDecimal(v.Text).IsInteger() }
	if name == "number" && !slices.ContainsFunc(choices, isFraction) {
		name = "integer"
	}
	n := newNode()
	n.set("type", text(name))
	if name != "null" {
		n.set("enum", list(choices...))
	}
	return n.value()
}

func typeName(v *data.Value) string {
	return [...]string{data.Null: "null", data.Bool: "boolean", data.Number: "number", data.String: "string", data.Array: "array", data.Object: "object"}[v.Kind]
}
