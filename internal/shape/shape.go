// Package shape fills Go values from a parsed document, strictly: no unknown
// key, no change of case, no conversion between types and no rounding.
//
// A [Compiler] reads a Go type once, into a [Shape]. [Shape.Fill] then walks a document beside
// it; start there. Package tags adds the rules that Fill runs.
package shape

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"
)

// A Kind says how a type is read.
type Kind uint8

// The ways to read a type.
const (
	Bool Kind = iota
	Int
	Uint
	Float
	Number // json.Number
	String
	Bytes    // base64 text
	Duration // text such as "90s"
	Custom   // by its own UnmarshalJSON or UnmarshalText
	Proof    // a string, which a Policy turns into the value
	Any
	Pointer
	List // a slice or an array
	Map
	Struct
)

// A Shape is a Go type at one place in a document.
type Shape struct {
	Kind   Kind
	Type   reflect.Type
	Elem   *Shape  // of a Pointer, List or Map
	Key    *Shape  // of a Map
	Fields *Fields // of a Struct; shared by every use of the type
	Policy Policy  // of a Proof
	// SkipsEmpty says that an empty string leaves a Proof zero, and is not checked.
	SkipsEmpty bool

	// Check, if set, judges a value that was filled without fault. It returns
	// why the value is bad, or "". For a field, parent is the filled struct.
	Check func(value, parent reflect.Value) string

	// Tags and Pattern are the rules behind Check, kept for describing it.
	Tags    []string
	Pattern string

	quoted bool // the tag has the option ",string"
}

// A Compiler makes shapes.
type Compiler struct {
	// YAML lets yaml tags name the fields, ahead of json tags.
	YAML bool
	// Policies, if not nil, makes it an error for a field to be a proof that has none.
	Policies Policies
	// Visit, if set, is called once for each field, to add rules to it.
	Visit func(parent reflect.Type, f *Field) error

	structs map[reflect.Type]*Fields
}

var (
	jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()
	textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
	timeType        = reflect.TypeFor[time.Time]()
	rawMessageType  = reflect.TypeFor[json.RawMessage]()
)

// ReadsText reports whether the type has an UnmarshalText method.
func (s *Shape) ReadsText() bool { return reflect.PointerTo(s.Type).Implements(textUnmarshaler) }

// Deref returns the shape behind any pointers.
func (s *Shape) Deref() *Shape {
	for s.Kind == Pointer {
		s = s.Elem
	}
	return s
}

// Compile returns the shape of t, or an error if no document could fill it.
func (c *Compiler) Compile(t reflect.Type) (*Shape, error) {
	c.structs = map[reflect.Type]*Fields{}
	return c.compile(t, nil)
}

// compile is given the containers that enclose t within one field. A type that is among them
// has no end, as in type T []T.
func (c *Compiler) compile(t reflect.Type, enclosing []reflect.Type) (*Shape, error) {
	if policy, ok := c.Policies[t]; ok {
		return &Shape{Kind: Proof, Type: t, Policy: policy}, nil
	}
	kind, ok := kindOf(t)
	if !ok || slices.Contains(enclosing, t) {
		return nil, fmt.Errorf("type %v cannot hold plain data", t)
	}
	isRoot := len(c.structs) == 0 && len(enclosing) == 0
	if c.Policies != nil && kind == Struct && !isRoot && isOpaque(t) {
		return nil, errNoPolicy(t)
	}
	s := &Shape{Kind: kind, Type: t}
	var err error
	if kind == Map {
		s.Key, err = c.compileKey(t)
		if err != nil {
			return nil, err
		}
	}
	switch kind {
	case Struct:
		s.Fields, err = c.compileFields(t)
	case Pointer, List, Map:
		s.Elem, err = c.compile(t.Elem(), append(enclosing, t))
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (c *Compiler) compileKey(mapType reflect.Type) (*Shape, error) {
	key, err := c.compile(mapType.Key(), nil)
	if err != nil {
		return nil, err
	}
	isText := key.Kind == String || key.Kind == Custom && key.ReadsText()
	isInteger := key.Kind == Int || key.Kind == Uint
	if !isText && !isInteger {
		return nil, fmt.Errorf("the keys of %v are neither text nor integers", mapType)
	}
	key.quoted = true // as every key is
	return key, nil
}

// kindOf returns how t is read, and reports whether it can hold plain data.
func kindOf(t reflect.Type) (Kind, bool) {
	pointer := reflect.PointerTo(t)
	switch {
	case t == reflect.TypeFor[json.Number]():
		return Number, true
	case t == reflect.TypeFor[time.Duration]():
		return Duration, true
	case pointer.Implements(jsonUnmarshaler), pointer.Implements(textUnmarshaler):
		return Custom, true
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return Bytes, true
	}
	switch t.Kind() {
	case reflect.Bool:
		return Bool, true
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return Int, true
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return Uint, true
	case reflect.Float32, reflect.Float64:
		return Float, true
	case reflect.String:
		return String, true
	case reflect.Interface:
		return Any, t.NumMethod() == 0
	case reflect.Pointer:
		return Pointer, true
	case reflect.Slice, reflect.Array:
		return List, true
	case reflect.Map:
		return Map, true
	case reflect.Struct:
		return Struct, true
	}
	return 0, false
}
