package jsonschema

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// The keywords of drafts 4 to 2020-12, by what they hold.
var (
	holdSchemas = strings.Fields(`allOf anyOf oneOf not if then else additionalProperties unevaluatedProperties propertyNames
		items prefixItems additionalItems unevaluatedItems contains`)
	holdSchemasByName = strings.Fields(`properties patternProperties dependentSchemas dependencies $defs definitions`)
	holdLimits        = strings.Fields(`type enum const required dependentRequired $ref $dynamicRef $recursiveRef
		minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern
		minItems maxItems uniqueItems minContains maxContains minProperties maxProperties`)
	holdNotes = strings.Fields(`$schema $id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment
		title description default examples deprecated readOnly writeOnly format contentEncoding contentMediaType contentSchema`)
)

// vendorKeywords are the common ones of OpenAPI and Gemini.
var vendorKeywords = strings.Fields(`nullable example discriminator xml externalDocs propertyOrdering`)

// enforced are the keywords whose loss would let more through.
var enforced = slices.DeleteFunc(slices.Concat(holdSchemas, holdSchemasByName, holdLimits), func(keyword string) bool {
	return keyword == "$defs" || keyword == "definitions"
})

func isKeyword(key string) bool {
	for _, group := range [][]string{holdSchemas, holdSchemasByName, holdLimits, holdNotes, vendorKeywords} {
		if slices.Contains(group, key) {
			return true
		}
	}
	return strings.HasPrefix(key, "x-")
}

// subschemas yields those directly within a schema, with their locations.
func subschemas(at string, schema *data.Value) iter.Seq2[string, *data.Value] {
	return func(yield func(string, *data.Value) bool) {
		for i := 0; schema != nil && i < len(schema.Items); i++ {
			keyword := &schema.Items[i]
			byName := slices.Contains(holdSchemasByName, keyword.Key)
			if !byName && !slices.Contains(holdSchemas, keyword.Key) {
				continue
			}
			if !byName && keyword.Kind != data.Array {
				if !yield(below(at, keyword.Key), keyword) {
					return
				}
				continue
			}
			for j := range keyword.Items {
				token := keyword.Items[j].Key
				if !byName {
					token = strconv.Itoa(j)
				}
				if !yield(below(below(at, keyword.Key), token), &keyword.Items[j]) {
					return
				}
			}
		}
	}
}
