// Package data parses JSON and YAML into one bounded tree of plain values. It is
// the one decoder behind schemas, documents and files of rules, so that a rule and
// a tool never read a call in two ways.
//
// Start at [Value], then [Options.Unwrap] and [Options.ParseJSON]. A number stays the text
// that was written, and [Decimal] gives its exact value.
package data

import (
	"encoding/json"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Kind is one of JSON's six types.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// A Value is a node of a parsed document. Only the check of a schema changes it, to make it
// say what the tool will get; after that it is shared, and read only.
type Value struct {
	Kind Kind
	// Bare marks a YAML scalar with neither quotes nor a tag. Its Kind is only
	// what it looks like: 2.50 is a number, and also the text "2.50".
	Bare  bool
	Line  int32   // where it starts, in YAML
	Key   string  // its name, if it is a member of an object
	Text  string  // a string's content, or any other scalar as it was written
	Items []Value // an array's elements or an object's members, in order

	unrounded *string // the Text that Round has replaced
}

// Options are the settings that schema and codec share.
type Options struct {
	MaxBytes      int
	MaxDepth      int
	CodeFence     bool
	QuotedNumbers bool
	QuotedValues  bool
	OpenObjects   bool
}

// Defaults returns the options that apply when the user gives none.
func Defaults() Options { return Options{MaxBytes: 1 << 20, MaxDepth: 64} }

// Deepest is the most that MaxDepth can be, which keeps every recursion over the tree shallow.
const Deepest = 1000

func (o *Options) tooDeep() error {
	return refuse.New(sinksafe.CodeTooDeep, "the document is nested more than %d levels deep", o.MaxDepth)
}

// Round makes a number, or a quoted one, what a float of 32 or 64 bits holds of it.
func (v *Value) Round(bits int) {
	rounded, differs := Rounded(v.Text, bits)
	if differs {
		v.unrounded = new(v.Text)
		v.Text = rounded
	}
}

// True reports whether a Bool is true.
func (v *Value) True() bool { return v.Text[0] == 't' || v.Text[0] == 'T' }

// Literal returns a Number in JSON's syntax. The text of the error is a reason
// that fits after a field's path.
func (v *Value) Literal() (json.Number, error) {
	if IsNumber(v.Text) {
		return json.Number(v.Text), checkSize(v.Text)
	}
	return yamlNumber(v.Text)
}
