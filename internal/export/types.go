package export

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// JSON Schema ignores a rule for another type than the value's. A strict mode has a list of
// keywords for each type, and fails the whole request for any other.

var numberTypes = []string{"number", "integer"}

// typesOfRule gives the types that a keyword is for, of those keywords that some strict mode takes.
var typesOfRule = map[string][]string{
	"pattern":          {"string"},
	"format":           {"string"},
	"minItems":         {"array"},
	"maxItems":         {"array"},
	"minimum":          numberTypes,
	"maximum":          numberTypes,
	"exclusiveMinimum": numberTypes,
	"exclusiveMaximum": numberTypes,
	"multipleOf":       numberTypes,
}

// isForAnotherType reports whether a keyword does not fit the type that its schema declares.
func isForAnotherType(schema, keyword *data.Value) bool {
	if schema.Get("type") == nil {
		return false
	}
	if keyword.Key == "enum" {
		return slices.ContainsFunc(keyword.Items, func(choice data.Value) bool { return !allowsTypeOf(schema, &choice) })
	}
	types, isForSome := typesOfRule[keyword.Key]
	return isForSome && !slices.ContainsFunc(types, func(name string) bool { return jsonschema.HasType(schema, name) })
}

// allowsTypeOf reports whether a value has a type that the schema declares, if it declares any.
func allowsTypeOf(schema, v *data.Value) bool {
	if schema.Get("type") == nil || jsonschema.HasType(schema, typeName(v)) {
		return true
	}
	return v.Kind == data.Number && jsonschema.HasType(schema, "integer") && data.ParseDecimal(v.Text).IsInteger()
}
