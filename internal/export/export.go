// Package export writes the JSON Schema that a model is shown for a tool. Nothing here decides
// whether a call passes: a rule that is left out of an export is still enforced.
//
// [Describe] writes standard JSON Schema for a Go type. [Source.For] rewrites standard JSON
// Schema into the part of it that a [Provider] takes; start there. parts.go and merge.go have
// what a strict mode needs besides.
package export

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// A Source is a standard JSON Schema, with what is known of how calls are checked against it.
type Source struct {
	Document *data.Value
	// TakesNull reports whether a null for a field of Document would reach the tool. It is nil
	// if none would.
	TakesNull func(subschema *data.Value) bool
	// OpenObjects means that null is never a way to leave a field out.
	OpenObjects bool
}

// For returns the schema as the provider takes it, or an error if that cannot describe it.
func (s Source) For(provider *Provider) ([]byte, error) {
	x := exporter{source: s, provider: provider}
	rewritten, err := x.rewrite(s.Document, nil)
	if err != nil {
		return nil, err
	}
	if provider.refusesRecursion && isRecursive(&rewritten) {
		return nil, errors.New("the provider takes no recursive schema")
	}
	return rewritten.JSON(), nil
}

// An exporter rewrites one schema for one provider.
type exporter struct {
	source   Source
	provider *Provider

	merging     []*data.Value // the objects that hold the current schema
	mergedParts int           // so far, in all of them
}

// rewrite returns a schema with only the keywords that the provider takes. The rest move to
// its description. outer is what the schemas around it say of the same value.
func (x *exporter) rewrite(schema *data.Value, outer []part) (data.Value, error) {
	parts := x.partsToMerge(schema, outer)
	isMerged := parts != nil

	n := newNode()
	var moved []string
	for i := range schema.Items {
		original := &schema.Items[i]
		keyword := *original
		keyword.Key = x.exportedName(original.Key, schema)
		if x.isDropped(keyword) {
			continue
		}
		isMergedAway := isMerged && slices.Contains(applicators, keyword.Key)
		if !x.provider.takes(keyword) || isMergedAway || x.isUnionOfRules(original, schema) {
			moved = append(moved, original.Key+": "+string(original.JSON()))
			continue
		}
		if isMerged && keyword.Key == "properties" {
			n.set(keyword.Key, keyword) // holds its place until mergeFields replaces it
			continue
		}
		rewritten, err := x.rewriteKeyword(keyword.Key, original, schema, outer)
		if err != nil {
			return data.Value{}, err
		}
		n.set(keyword.Key, rewritten)
	}
	if moved != nil {
		n.note("(" + strings.Join(moved, ", ") + ")")
	}

	var err error
	switch {
	case isMerged:
		err = x.mergeFields(n, parts)
	case x.provider.strict:
		err = checkStrict(n, schema)
	}
	return n.value(), err
}

// exportedName returns the name under which providers know a keyword of schema.
func (x *exporter) exportedName(keyword string, schema *data.Value) string {
	switch {
	case keyword == "definitions":
		return "$defs"
	case keyword == "oneOf":
		return "anyOf"
	case keyword == "allOf" && x.provider.strict && isWrapper(schema):
		return "anyOf" // of one branch, they mean the same
	}
	return keyword
}

// isDropped reports whether a keyword is not even worth a place in the description.
func (x *exporter) isDropped(keyword data.Value) bool {
	switch keyword.Key {
	case "$schema", "$id", "$comment":
		return true
	case "title":
		return !x.provider.takes(keyword)
	}
	return jsonschema.IsNullableKeyword(keyword.Key) // rewriteNullable says it with anyOf
}

// isUnionOfRules reports whether a keyword is a union with a branch that only narrows the
// schema's own type, which a strict mode would take for an open value.
func (x *exporter) isUnionOfRules(keyword, schema *data.Value) bool {
	isUnion := slices.Contains(unions, keyword.Key)
	if !x.provider.strict || !isUnion || schema.Get("type") == nil {
		return false
	}
	for i := range keyword.Items {
		if !hasShape(&keyword.Items[i]) {
			return true
		}
	}
	return false
}

// rewriteKeyword returns the value of a keyword of schema, with its subschemas rewritten.
func (x *exporter) rewriteKeyword(name string, keyword, schema *data.Value, outer []part) (data.Value, error) {
	switch name {
	case "$ref":
		reference := *keyword
		reference.Text = strings.Replace(keyword.Text, "#/definitions/", "#/$defs/", 1)
		return reference, nil
	case "items":
		return x.rewriteNullable(keyword, x.itemParts(schema, outer))
	case "additionalProperties":
		if keyword.Kind == data.Object {
			return x.rewriteNullable(keyword, nil)
		}
	case "anyOf":
		return x.rewriteEach(keyword, outer)
	case "properties", "$defs", "prefixItems":
		return x.rewriteEach(keyword, nil)
	}
	return *keyword, nil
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
		if err != nil && subschema.Key != "" {
			return data.Value{}, fmt.Errorf("%s: %w", subschema.Key, err)
		}
		if err != nil {
			return data.Value{}, err
		}
		all.Items = append(all.Items, rewritten)
	}
	return all, nil
}

// checkStrict returns an error if a strict mode cannot describe a schema that lists no fields.
func checkStrict(rewritten *node, original *data.Value) error {
	isShapeless := !hasOwnShape((*data.Value)(rewritten))
	isMap := takesAnyKey(rewritten)
	switch {
	case original.Kind == data.Array:
		return errors.New("a strict schema cannot describe a tuple")
	case isShapeless && original.Get("allOf") != nil:
		return errors.New("a strict schema cannot describe allOf, except of objects; write its rules in one schema")
	case isMap && rewritten.get("anyOf") != nil:
		return errors.New(`a strict schema cannot describe a union beside "type": "object"; move the type into its branches`)
	case isShapeless, isMap:
		return errors.New("a strict schema cannot describe a map or an open value")
	}
	return nil
}

// takesAnyKey reports whether a schema that lists no fields describes a map.
func takesAnyKey(n *node) bool {
	if additional := n.get("additionalProperties"); additional != nil {
		return !isFalse(additional)
	}
	typeName := n.get("type")
	return typeName != nil && typeName.Text == "object"
}
