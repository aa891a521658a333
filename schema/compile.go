package schema

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/toolschema"
)

// Compile returns the policy for a JSON Schema, by default of draft 2020-12. Numbers are
// compared exactly, format is binding only in draft 7 and earlier, and a $ref cannot lead
// outside the document. One with no $schema may also use the spellings of drafts 4 and 7.
//
// Patterns are those of ECMA-262, or else Go's. A check takes time in proportion to the call,
// except that patterns which need backtracking get about half a second in all, after which the
// call is refused.
//
// An object whose schema has a properties keyword, even an empty one, takes no other
// keys unless additionalProperties or unevaluatedProperties says so. Null for an
// optional field that cannot be null is the same as leaving it out. OpenAPI's
// "nullable": true allows null.
//
// It is an error to pass a whole tool definition, a sample of the arguments, or a schema
// with a misspelt keyword, each of which the standard would read as allowing more.
//
// The value is compact JSON, written from the decode that was checked.
func Compile(jsonSchema []byte, opts ...Option) (Schema[json.RawMessage], error) {
	options, err := newOptions(opts)
	if err != nil {
		return Schema[json.RawMessage]{}, err
	}
	if len(options.policies) > 0 {
		return Schema[json.RawMessage]{}, errors.New("schema: WithPolicy is for For: a JSON Schema has no field of a Go type")
	}
	checker, err := toolschema.Compile(jsonSchema, options.Options)
	if err != nil { // not wrapped: the fault is the program's, so it must not pass for a Rejection
		return Schema[json.RawMessage]{}, fmt.Errorf("schema: %s", err.Error())
	}
	return newSchema(options.Options, checker), nil
}

// MustCompile is like [Compile] but panics on error.
func MustCompile(jsonSchema []byte, opts ...Option) Schema[json.RawMessage] {
	return must.Get(Compile(jsonSchema, opts...))
}
