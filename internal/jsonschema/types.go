package jsonschema

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// types is the set that a type keyword allows. The empty set stands for no keyword.
type types uint8

const (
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

func typesNamed(keywords ...string) (set types) {
	for _, name := range typeNames {
		if slices.Contains(keywords, name.keyword) {
			set |= name.bit
		}
	}
	return set
}

func typeOf(v *data.Value) types { return 1 << v.Kind }

func (t types) allow(v *data.Value) bool {
	if t == 0 || t&typeOf(v) != 0 {
		return true
	}
	return t&integerType != 0 && v.Kind == data.Number && data.ParseDecimal(v.Text).IsInteger()
}

func (t types) String() string {
	var words []string
	for _, name := range typeNames {
		if t&name.bit != 0 {
			words = append(words, name.words)
		}
	}
	return strings.Join(words, " or ")
}
