package export

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

const (
	// maxSteps bounds the work on definitions that each extend the last several times.
	maxSteps = 100_000
	// maxSpeltBytes is how much of its definitions one description repeats.
	maxSpeltBytes = 8000
)

func (x *exporter) step(count int) error {
	x.steps += count
	if x.steps > maxSteps {
		return fmt.Errorf("the export would have more than %d subschemas", maxSteps)
	}
	return nil
}

// rewrite returns a schema with only the keywords that the provider takes. The rest move to
// its description. outer is what the schemas around it say of the same value.
func (x *exporter) rewrite(schema *data.Value, outer []part) (data.Value, error) {
	if err := x.step(1); err != nil {
		return data.Value{}, err
	}
	parts := x.partsToMerge(schema, outer)
	isMerged := parts != nil
	union := ""
	isArguments := schema == x.root.schema && IsObject(schema) // where no provider takes a union
	if !isMerged && !isArguments {
		union = unionOf(schema)
	}

	n := newNode()
	var moved []*data.Value
	for i := range schema.Items {
		keyword := &schema.Items[i]
		var err error
		switch {
		case x.isDropped(keyword):
		case keyword.Key == union:
			err = x.rewriteUnion(n, keyword, outer)
		case x.provider.Strict && isForAnotherType(schema, keyword), x.isMoved(keyword, isMerged, union != ""):
			moved = append(moved, keyword)
		case isMerged && (keyword.Key == "properties" || keyword.Key == "additionalProperties" && x.provider.Strict):
			n.set(keyword.Key, *keyword) // holds its place until mergeFields replaces it
		default:
			err = x.rewriteKeyword(n, keyword)
		}
		if err != nil {
			return data.Value{}, err
		}
	}
	x.noteRules(n, moved)

	var err error
	if isMerged {
		err = x.mergeFields(n, parts)
	}
	if err == nil && union == "" {
		err = x.rewriteItems(n, schema, outer)
	}
	if err == nil && !isMerged {
		err = x.finishUnmerged(n, schema)
	}
	return n.value(), err
}

// unionOf returns the keyword of a schema that is exported as anyOf, or "". A union with a branch
// that only narrows the schema's own type is not, since that branch would read as an open value.
func unionOf(schema *data.Value) string {
	if isWrapper(schema) {
		return "allOf" // of one branch, they mean the same
	}
	for _, keyword := range unions {
		branches := itemsOf(schema.Get(keyword))
		isShapeless := func(branch data.Value) bool { return !hasShape(&branch) }
		isOfRules := schema.Get("type") != nil && slices.ContainsFunc(branches, isShapeless)
		if branches != nil && !isOfRules {
			return keyword
		}
	}
	return ""
}

// isDropped reports whether a keyword is not even worth a place in the description.
func (x *exporter) isDropped(keyword *data.Value) bool {
	if keyword.Key == "title" {
		return !x.provider.takes(keyword)
	}
	return jsonschema.IsNullableKeyword(keyword.Key) // rewriteNullable says it with anyOf
}

// isMoved reports whether a keyword goes into the description. Providers take only notes beside a union.
func (x *exporter) isMoved(keyword *data.Value, isMerged, isBesideUnion bool) bool {
	switch {
	case !x.provider.takes(keyword), keyword.Key == "anyOf":
		return true
	case isBesideUnion:
		return !isNote(keyword.Key)
	case isMerged:
		return keyword.Key == "$ref" || keyword.Key == "enum"
	}
	return keyword.Key == "enum" && !x.admitEnum(keyword)
}

// noteRules writes keywords into the description.
func (x *exporter) noteRules(n *node, keywords []*data.Value) {
	if keywords == nil {
		return
	}
	room := maxSpeltBytes
	var rules []string
	for _, keyword := range keywords {
		spelt := x.spelt(keyword, &room, nil)
		rules = append(rules, keyword.Key+": "+string(spelt.JSON()))
	}
	n.note("(" + strings.Join(rules, ", ") + ")")
}

// spelt returns a keyword with its references replaced by their definitions, which the export may
// not have. That stops at one that holds itself, and when the room is used up.
func (x *exporter) spelt(keyword *data.Value, room *int, enclosing []*definition) data.Value {
	return jsonschema.MapSubschemas(keyword, func(schema, spelt *data.Value) {
		within := enclosing
		target := x.targetOf(schema)
		if target != nil && target.size <= *room && !slices.Contains(enclosing, target) {
			*room -= target.size
			schema = target.schema
			within = append(slices.Clip(enclosing), target)
		}
		*spelt = data.Value{Kind: schema.Kind, Text: schema.Text}
		for i := range schema.Items {
			spelt.Items = append(spelt.Items, x.spelt(&schema.Items[i], room, within))
		}
	})
}

// rewriteKeyword gives n a keyword, with its subschemas rewritten.
func (x *exporter) rewriteKeyword(n *node, keyword *data.Value) error {
	rewritten := *keyword
	var err error
	switch keyword.Key {
	case "$ref":
		err = x.refer(x.definitions[keyword.Text])
	case "properties", "prefixItems":
		rewritten, err = x.rewriteEach(keyword, nil)
	case "additionalProperties":
		if !isFalse(keyword) && !x.provider.Strict {
			rewritten, err = x.rewriteNullable(keyword, nil)
		}
		if isEmpty(&rewritten) {
			rewritten = jsonTrue
		}
	}
	n.set(keyword.Key, rewritten) // items only holds its place, until rewriteItems replaces it
	return err
}

func (x *exporter) rewriteUnion(n *node, keyword *data.Value, outer []part) error {
	branches, err := x.rewriteEach(keyword, outer)
	n.set("anyOf", branches)
	return err
}

// rewriteItems gives a list its items, which every provider but Gemini insists on. For one that has
// no tuples, an item is any of those that the tuple has.
func (x *exporter) rewriteItems(n *node, schema *data.Value, outer []part) error {
	isImplied := n.get("type") == nil && jsonschema.HasAny(schema, []string{"items", "prefixItems"})
	if isImplied {
		n.set("type", text("array"))
	}
	if !jsonschema.HasType((*data.Value)(n), "array") {
		n.remove("items")
		return nil
	}
	leave, err := x.enter()
	defer leave()
	if err != nil {
		return err
	}

	var choices []data.Value
	if n.get("prefixItems") == nil {
		choices = slices.Clone(itemsOf(schema.Get("prefixItems")))
	}
	if items := schema.Get("items"); items != nil {
		choices = append(choices, *items)
	}
	if choices == nil && x.provider.Strict {
		return errors.New(`a strict schema cannot describe a list of anything; give it "items"`)
	}
	if choices == nil && n.get("prefixItems") != nil {
		return nil
	}
	item := schema.Get("items") // and not a copy, since mergeFields knows a loop by its address
	if len(choices) != 1 {
		item = new(anyOf(choices))
	} else if item == nil {
		item = &schema.Get("prefixItems").Items[0]
	}
	items, err := x.rewriteNullable(item, x.itemParts(schema, outer))
	n.set("items", items)
	return err
}

// rewriteNullable rewrites a subschema, which unlike the arguments as a whole may be nullable.
func (x *exporter) rewriteNullable(schema *data.Value, outer []part) (data.Value, error) {
	rewritten, err := x.rewrite(schema, outer)
	if err != nil {
		return data.Value{}, err
	}
	if jsonschema.IsNullable(schema) {
		rewritten = orNull(rewritten)
	}
	rewritten.Key = schema.Key
	return rewritten, nil
}

// rewriteEach rewrites a keyword that holds a list or a map of subschemas.
func (x *exporter) rewriteEach(keyword *data.Value, outer []part) (data.Value, error) {
	all := *keyword
	all.Items = nil
	for i := range keyword.Items {
		subschema := &keyword.Items[i]
		rewritten, err := x.rewriteNullable(subschema, outer)
		if err != nil && keyword.Kind == data.Object {
			return data.Value{}, fmt.Errorf("%s: %w", subschema.Key, err)
		}
		if err != nil {
			return data.Value{}, err
		}
		all.Items = append(all.Items, rewritten)
	}
	return all, nil
}

// finishUnmerged completes a schema that lists no fields, or returns an error if a strict mode
// cannot describe it.
func (x *exporter) finishUnmerged(n *node, original *data.Value) error {
	rewritten := (*data.Value)(n)
	isShapeless := !hasOwnShape(rewritten)
	isMap := jsonschema.HasType(rewritten, "object")
	switch {
	case !x.provider.Strict:
		if original == x.root.schema && isMap {
			n.set("properties", newNode().value()) // OpenAI refuses arguments that have none
		}
		return nil
	case isShapeless && original.Get("allOf") != nil:
		return errors.New("a strict schema cannot describe this allOf; write its rules in one schema")
	case isShapeless, isMap:
		return errMap
	}
	n.remove("additionalProperties") // which says nothing of other types
	n.remove("required")
	return nil
}

var errMap = errors.New("a strict schema cannot describe a map or an open value")
