package jsonschema

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/ecma"
)

// IsPortable reports whether stricter validators, such as Ajv, also compile a schema that [Compile]
// takes, and can hold it beside any other. That rules out an $id, by which they share schemas.
func IsPortable(document *data.Value) bool {
	all := []*data.Value{document}
	isWalked := map[*data.Value]bool{}
	for i := 0; i < len(all); i++ { // which grows meanwhile
		isWalked[all[i]] = true
		if all[i].Kind == data.Object {
			all = append(all, Subschemas(all[i])...)
		}
	}

	for _, schema := range all {
		if ref := schema.Get("$ref"); ref != nil && !isWalked[Resolve(document, ref.Text)] {
			return false
		}
		isUnportable := func(keyword data.Value) bool { return !isPortableKeyword(&keyword, schema, document) }
		if slices.ContainsFunc(schema.Items, isUnportable) {
			return false
		}
	}
	return true
}

var (
	portableDrafts = []string{
		"http://json-schema.org/draft-07/schema",
		"https://json-schema.org/draft/2019-09/schema",
		"https://json-schema.org/draft/2020-12/schema",
	}
	// ajvKeywords are in no draft from 7 on, but Ajv does not pass over them.
	ajvKeywords = strings.Fields(`id formatMinimum formatMaximum formatExclusiveMinimum formatExclusiveMaximum`)
)

func isPortableKeyword(keyword, schema, document *data.Value) bool {
	switch keyword.Key {
	case "$ref", "$defs", "$comment":
		return true
	case "$schema":
		return slices.Contains(portableDrafts, strings.TrimSuffix(keyword.Text, "#"))
	case "pattern":
		return ecma.IsStandard(keyword.Text)
	case "patternProperties":
		return !slices.ContainsFunc(keyword.Items, func(field data.Value) bool { return !ecma.IsStandard(field.Key) })
	case "enum":
		return len(keyword.Items) > 0
	case "exclusiveMinimum", "exclusiveMaximum":
		return keyword.Kind == data.Number
	case "items": // a list is a tuple only in a draft that is named
		return keyword.Kind != data.Array || document.Get("$schema") != nil
	case "nullable":
		return keyword.Kind == data.Bool && schema.Get("type") != nil && (keyword.True() || !HasType(schema, "null"))
	}
	return !strings.HasPrefix(keyword.Key, "$") && !slices.Contains(ajvKeywords, keyword.Key)
}
