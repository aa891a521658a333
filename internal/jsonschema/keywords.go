package jsonschema

import (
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

// A subschema is a part of a document, with its location.
type subschema struct {
	location string
	source   *data.Value
}

// subschemas returns those directly within the schema at a location. The schema may be nil.
func subschemas(at string, schema *data.Value) []subschema {
	if schema == nil {
		return nil
	}
	var found []subschema
	for i := range schema.Items {
		keyword := &schema.Items[i]
		keywordAt := below(at, keyword.Key)
		holdsOneOrList := slices.Contains(holdSchemas, keyword.Key)
		switch {
		case slices.Contains(holdSchemasByName, keyword.Key):
			for j := range keyword.Items {
				found = append(found, subschema{below(keywordAt, keyword.Items[j].Key), &keyword.Items[j]})
			}
		case holdsOneOrList && keyword.Kind == data.Array:
			for j := range keyword.Items {
				found = append(found, subschema{below(keywordAt, strconv.Itoa(j)), &keyword.Items[j]})
			}
		case holdsOneOrList:
			found = append(found, subschema{keywordAt, keyword})
		}
	}
	return found
}
