package export

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// JSON Schema has many ways to say one thing, and each provider takes few. So a schema is first put
// in a normal form, which means the same:
//
//   - it has the spellings of 2020-12, with enum for const and {} for true;
//   - a $ref stands alone, and leads to the root or to one of a flat list of definitions;
//   - allOf has only the parts that cannot be written into the schema itself.

// maxInlinedBytes is the size up to which a definition is copied to where it has company.
const maxInlinedBytes = 2000

// A normalForm is a schema with the definitions that it refers to.
type normalForm struct {
	root        *definition
	definitions map[string]*definition // by their $ref
	// takesNull has the fields for which a null would reach the tool.
	takesNull map[*data.Value]bool
}

type definition struct {
	name, ref string
	schema    *data.Value // nil until it has been normalised
	size      int
	refersTo  []*definition
}

type normaliser struct {
	normalForm
	source   Source
	bySource map[*data.Value]*definition
}

func normalise(source Source) normalForm {
	root := &definition{ref: "#"}
	z := normaliser{
		normalForm: normalForm{root: root, definitions: map[string]*definition{root.ref: root}, takesNull: map[*data.Value]bool{}},
		source:     source,
		bySource:   map[*data.Value]*definition{source.Document: root},
	}
	z.define(root, source.Document)
	return z.normalForm
}

func (z *normaliser) define(d *definition, source *data.Value) {
	schema := z.normal(source)
	d.schema = &schema
	d.size = len(schema.JSON())
	d.refersTo = z.referencesIn(d.schema, nil)
}

func (f normalForm) referencesIn(schema *data.Value, found []*definition) []*definition {
	if target := f.targetOf(schema); target != nil {
		return append(found, target)
	}
	for _, inner := range jsonschema.Subschemas(schema) {
		found = f.referencesIn(inner, found)
	}
	return found
}

// targetOf returns the definition that a schema in normal form refers to, or nil.
func (f normalForm) targetOf(schema *data.Value) *definition {
	if ref := schema.Get("$ref"); ref != nil {
		return f.definitions[ref.Text]
	}
	return nil
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// referenceTo returns the $ref for a part of the source, which becomes a definition.
func (z *normaliser) referenceTo(target *data.Value) data.Value {
	d := z.bySource[target]
	if d == nil {
		const prefix = "#/$defs/"
		name := notInName.ReplaceAllString(target.Key, "_")
		for name == "" || z.definitions[prefix+name] != nil {
			name += "_" + strconv.Itoa(len(z.definitions))
		}
		d = &definition{name: name, ref: prefix + name}
		z.bySource[target] = d
		z.definitions[d.ref] = d
		z.define(d, target)
	}
	return object("$ref", text(d.ref))
}

// bookkeeping says nothing of a value, once references have been followed.
var bookkeeping = []string{
	"$schema", "$id", "id", "$comment", "$vocabulary", "$anchor", "$dynamicAnchor", "$recursiveAnchor",
	"$defs", "definitions", "components", "discriminator", "$ref", "$dynamicRef", "$recursiveRef",
}

func (z *normaliser) normal(source *data.Value) data.Value {
	if isFalse(source) || isEmpty(source.Get("not")) { // the second is how zod writes undefined
		return jsonFalse
	}
	targets, standAlone := z.source.references(source)
	n := newNode()
	for i := range source.Items {
		keyword := &source.Items[i]
		isIgnored := standAlone && !isNote(keyword.Key)
		isNotNullable := jsonschema.IsNullableKeyword(keyword.Key) && keyword.Text != "true"
		if !isIgnored && !isNotNullable && !slices.Contains(bookkeeping, keyword.Key) {
			n.Items = append(n.Items, z.normalKeyword(keyword))
		}
	}
	respell(n)

	var parts []data.Value
	for _, target := range targets {
		parts = append(parts, z.referenceTo(target))
	}
	parts = append(parts, itemsOf(n.remove("allOf"))...)
	parts = append(parts, withoutDeadBranches(n, "anyOf")...)
	parts = append(parts, withoutDeadBranches(n, "oneOf")...)
	return z.withParts(n, parts, source == z.source.Document)
}

// normalKeyword returns a keyword with its subschemas in normal form.
func (z *normaliser) normalKeyword(keyword *data.Value) data.Value {
	return jsonschema.MapSubschemas(keyword, func(source, normal *data.Value) {
		*normal = z.normal(source)
		if keyword.Key == "properties" && z.source.Compiled != nil {
			z.takesNull[normal] = z.source.Compiled.TakesNull(source)
		}
	})
}

// withoutDeadBranches removes from a union the branches that nothing fits. If only one is left, it
// removes the union and returns that branch.
func withoutDeadBranches(n *node, union string) []data.Value {
	branches := slices.Clone(itemsOf(n.get(union)))
	branches = slices.DeleteFunc(branches, func(branch data.Value) bool { return isFalse(&branch) })
	if len(branches) == 1 {
		n.remove(union)
		return branches
	}
	if len(branches) > 1 {
		n.set(union, list(branches...))
	}
	return nil
}

// withParts returns a schema that also asks all that the parts do.
func (z *normaliser) withParts(n *node, parts []data.Value, isRoot bool) data.Value {
	if len(n.Items) == 0 && len(parts) == 1 && !isRoot {
		return parts[0]
	}
	var kept []data.Value
	for i := range parts {
		part := &parts[i]
		if isFalse(part) {
			return jsonFalse
		}
		inlined := z.inlined(part, isRoot)
		if !canAbsorb(n, inlined) {
			kept = append(kept, *part)
			continue
		}
		absorb(n, inlined)
		kept = append(kept, itemsOf(n.remove("allOf"))...)
	}
	if kept != nil {
		n.set("allOf", list(kept...))
	}
	return n.value()
}

// inlined returns what a reference leads to, unless that is large or holds the reference itself.
func (z *normaliser) inlined(schema *data.Value, atAnySize bool) *data.Value {
	for range len(z.definitions) { // dynamic references, each fixed to one target, could form a loop
		target := z.targetOf(schema)
		if target == nil || target.schema == nil || target.size > maxInlinedBytes && !atAnySize {
			break
		}
		schema = target.schema
	}
	return schema
}

// entangled are the groups of keywords whose meaning depends on each other.
var entangled = [][]string{
	{"properties", "patternProperties", "additionalProperties", "unevaluatedProperties"},
	{"prefixItems", "items", "unevaluatedItems"},
	{"contains", "minContains", "maxContains"},
	{"if", "then", "else"},
}

// canAbsorb reports whether the keywords of a part would mean the same within n.
func canAbsorb(n *node, part *data.Value) bool {
	if isFalse(part) || part.Get("$ref") != nil {
		return false
	}
	for _, group := range entangled {
		if jsonschema.HasAny((*data.Value)(n), group) && jsonschema.HasAny(part, group) {
			return false
		}
	}
	for i := range part.Items {
		keyword := &part.Items[i]
		own := n.get(keyword.Key)
		if own != nil && !isNote(keyword.Key) && !bytes.Equal(own.Canonical(), keyword.Canonical()) {
			return false
		}
	}
	return true
}

// absorb adds a part's keywords to n, whose own notes prevail.
func absorb(n *node, part *data.Value) {
	refusesNull := hasOwnShape((*data.Value)(n))
	for _, keyword := range part.Items {
		isOverruled := refusesNull && jsonschema.IsNullableKeyword(keyword.Key)
		if n.get(keyword.Key) == nil && !isOverruled {
			n.set(keyword.Key, keyword)
		}
	}
}

// isNote reports whether a keyword may stand beside a reference or a union without narrowing it.
func isNote(keyword string) bool { return !jsonschema.IsEnforced(keyword) && keyword != "format" }
