// Package schema checks a tool call's arguments against a closed shape.
//
// Declare the arguments as a struct, call [For] once, and [Schema.Parse] each
// call:
//
//	type Refund struct {
//		Order  string `json:"order" pattern:"ORD-[0-9]{6}"`
//		Cents  int    `json:"cents" validate:"min=1,max=50000"`
//		Reason string `json:"reason" validate:"oneof=damaged late other"`
//		Note   string `json:"note,omitempty" validate:"freetext,max=500"`
//	}
//
// For a tool that is not a Go struct, [Compile] takes JSON Schema.
//
// The proof, a [Valid], fits only sink.Tool. A string inside it is untrusted
// again for every other sink, unless [WithPolicy] makes the field that sink's proof.
package schema

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/shape"
	"github.com/sinksafe/sinksafe/internal/toolschema"
)

// A Schema is the policy that accepts JSON in the shape of T. It is safe for
// concurrent use. The zero Schema refuses everything.
type Schema[T any] struct{ r *schemaRules[T] }

type schemaRules[T any] struct {
	options data.Options
	checker toolschema.Checker[T]
}

func newSchema[T any](options data.Options, checker toolschema.Checker[T]) Schema[T] {
	return Schema[T]{&schemaRules[T]{options: options, checker: checker}}
}

// For returns the schema that T's json, validate and pattern tags declare.
//
// A field is required unless it is a pointer or has omitempty or omitzero.
// Required means present: 0, false and "" are values. Null for an optional field
// is the same as leaving it out. In the validate tag, as opposed to the json tag,
// omitempty also lets a zero value skip the field's rules.
//
// The validate tag holds rules of github.com/go-playground/validator. Structs
// are checked at every depth; rules for the elements of a list or map follow
// "dive". The pattern tag holds a regular expression that each whole string in
// the field must match. A description tag goes into [Schema.Export].
//
// A bare string is no defence, so For returns an error for a string that has no
// enum, pattern or format, unless it is marked validate:"freetext". The same
// goes for map keys and for open types such as any. It also returns an error
// for a rule that is unknown, does not fit its field, or would touch the disk or
// the network.
func For[T any](opts ...Option) (Schema[T], error) {
	options, err := newOptions(opts)
	if err != nil {
		return Schema[T]{}, err
	}
	if options.OpenObjects {
		return Schema[T]{}, errors.New("schema: WithOpenObjects is for Compile: a struct has no place for keys that it does not name")
	}
	checker, err := toolschema.ForType[T](options.Options, options.policies)
	if err != nil {
		return Schema[T]{}, fmt.Errorf("schema: %w", err)
	}
	return newSchema(options.Options, checker), nil
}

// MustFor is like [For] but panics on error.
func MustFor[T any](opts ...Option) Schema[T] { return must.Get(For[T](opts...)) }

// Parse checks one call's arguments. Empty or null arguments are read as {}.
//
// It refuses duplicate, unknown and wrong-case keys, anything around the value,
// and any number that the field cannot hold. A refusal lists each bad field by
// its path. By default the limits are 1 MiB and 64 levels of nesting.
func (s Schema[T]) Parse(arguments []byte) (Valid[T], error) {
	if s.r == nil {
		return Valid[T]{}, refuse.Zero()
	}
	tree, err := toolschema.ParseArguments(arguments, &s.r.options)
	if err != nil {
		return Valid[T]{}, err
	}
	call := &parsed[T]{tree: tree}
	call.proofs, err = s.r.checker.Check(&call.value, &call.tree)
	if err != nil {
		return Valid[T]{}, err
	}
	return Valid[T]{treeView: access.ViewOf(&call.tree), by: s.r, call: call}, nil
}

// A Valid is the proof that a [Schema] accepted some arguments, for sink.Tool.
//
// It guarantees that the arguments met every rule of that schema, and that a gate's rules see
// the same values as the tool. It does not promise that the call is one the user wants, or that
// a string in it is safe in a path, a query, a command or a page.
type Valid[T any] struct {
	treeView
	by   *schemaRules[T]
	call *parsed[T]
}

// treeView holds the very tree that Value comes from, in which a number is the one that its
// field holds.
type treeView = access.View[*data.Value]

type parsed[T any] struct {
	tree   data.Value
	proofs shape.Proofs // of the fields that policies fill
	value  T            // goes to the first caller of Value
	taken  atomic.Bool  // later callers get a new T from the tree
}

// Value returns the arguments. No two results share a slice, map or pointer, so
// no caller can alter what another sees. For the zero Valid it returns the zero T.
func (v Valid[T]) Value() T {
	if v.by == nil {
		var zero T
		return zero
	}
	wasTaken := v.call.taken.Swap(true)
	if !wasTaken {
		return v.call.value
	}
	var fresh T
	v.by.checker.Copy(&fresh, &v.call.tree, v.call.proofs)
	return fresh
}

// Policy returns the schema that accepted v.
func (v Valid[T]) Policy() Schema[T] { return Schema[T]{v.by} }
