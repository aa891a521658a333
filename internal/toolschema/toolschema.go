// Package toolschema is the engine behind schema.Schema. It puts the two ways to declare a
// tool's arguments behind one interface, [Checker]: [ForType] takes the tags of a Go type, and
// [Compile] takes a JSON Schema.
package toolschema

import (
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/export"
	"github.com/sinksafe/sinksafe/internal/shape"
)

// A Checker judges parsed arguments, and makes a T of them. It is safe for concurrent use.
type Checker[T any] interface {
	// Check fills value from tree, or returns a rejection. It rewrites tree to say exactly
	// what value holds, so that a rule on the tree and the tool cannot read a call in two ways.
	Check(value *T, tree *data.Value) (shape.Proofs, error)
	// Copy fills another value from a tree that Check has accepted, and the proofs that it
	// returned. It leaves tree unchanged.
	Copy(value *T, tree *data.Value, proofs shape.Proofs)
	// Describe returns the rules as standard JSON Schema.
	Describe() export.Source
}

// ParseArguments parses the JSON of a call. Empty arguments are read as {}.
func ParseArguments(arguments []byte, options *data.Options) (data.Value, error) {
	text, err := options.Unwrap(arguments, "json")
	if err != nil {
		return data.Value{}, err
	}
	if data.Blank(text) {
		return data.Value{Kind: data.Object}, nil
	}
	return options.ParseJSON(text)
}
