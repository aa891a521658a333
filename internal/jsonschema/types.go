package jsonschema

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// types is the set that a type keyword allows. Each kind of value has a bit.
type types uint8

const (
	anyType types = 0 // there is no type keyword

	nullType    types = 1 << data.Null
	booleanType types = 1 << data.Bool
	numberType  types = 1 << data.Number
	stringType  types = 1 << data.String
	arrayType   types = 1 << data.Array
	objectType  types = 1 << data.Object
	integerType types = objectType << 1
)

var typeNames = []struct {
	bit            types
	keyword, words string
}{
	{stringType, "string", "a string"},
	{integerType, "integer", "an integer"},
	{numberType, "number", "a number"},
	{booleanType, "boolean", "a boolean"},
	{arrayType, "array", "a list"},
	{objectType, "object", "an object"},
	{nullType, "null", "null"},
}

func typesNamed(keywords ...string) types {
	var set types
	for _, name := range typeNames {
		if slices.Contains(keywords, name.keyword) {
			set |= name.bit
		}
	}
	return set
}

func typeOf(v *data.Value) types { return 1 << v.Kind }

func (t types) hasAny(others types) bool { return t&others != 0 }

// allow reports whether v has one of the types.
func (t types) allow(v *data.Value) bool {
	if t == anyType || t.hasAny(typeOf(v)) {
		return true
	}
	return t.hasAny(integerType) && v.Kind == data.Number && data.ParseDecimal(v.Text).IsInteger()
}

func (t types) String() string {
	var words []string
	for _, name := range typeNames {
		if t.hasAny(name.bit) {
			words = append(words, name.words)
		}
	}
	return strings.Join(words, " or ")
}
