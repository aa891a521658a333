package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const maxFaults = 1000

// Compile returns the policy for a JSON Schema, by default of draft 2020-12. Numbers
// are compared exactly, patterns have Go's syntax, format is only a note, and a $ref
// cannot lead outside the document.
//
// An object whose schema has a properties keyword, even an empty one, takes no other
// keys unless additionalProperties or unevaluatedProperties says so. Null for an
// optional field that cannot be null is the same as leaving it out.
//
// The value is compact JSON, written from the decode that was checked.
func Compile(jsonSchema []byte, opts ...Option) (Schema[json.RawMessage], error) {
	options, err := newOptions(opts)
	if err != nil {
		return Schema[json.RawMessage]{}, err
	}
	r := &schemaRules[json.RawMessage]{opts: options}
	document, compiled, err := compile(jsonSchema)
	if err != nil { // not wrapped: the fault is the program's, so it is no Rejection
		return Schema[json.RawMessage]{}, fmt.Errorf("schema: %s", err.Error())
	}
	r.document = func() *data.Value { return &document }
	r.refill = func(value *json.RawMessage, tree *data.Value) error {
		*value = tree.JSON()
		return nil
	}
	r.check = func(value *json.RawMessage, tree *data.Value) error {
		if faults := judge(compiled, tree, !r.opts.OpenObjects); faults != nil {
			return &sinksafe.Rejection{Code: sinksafe.CodeInvalidFields, Reason: "correct these fields", Fields: faults}
		}
		return r.refill(value, tree)
	}
	return Schema[json.RawMessage]{r}, nil
}

// MustCompile is like [Compile] but panics on error.
func MustCompile(jsonSchema []byte, opts ...Option) Schema[json.RawMessage] {
	return must.Get(Compile(jsonSchema, opts...))
}

type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("a $ref cannot lead outside the schema")
}

func compile(source []byte) (document data.Value, compiled *jsonschema.Schema, err error) {
	limits := data.Options{MaxBytes: 1 << 20, MaxDepth: 128}
	if source, err = limits.Unwrap(source, "json"); err == nil {
		document, err = limits.ParseJSON(bytes.Clone(source))
	}
	if err != nil {
		return document, nil, err
	}
	const location = "tool:///schema.json"
	c := jsonschema.NewCompiler()
	c.UseLoader(noLoader{})
	c.DefaultDraft(jsonschema.Draft2020)
	if err = c.AddResource(location, plain(&document)); err == nil {
		compiled, err = c.Compile(location)
	}
	return document, compiled, err
}

// plain returns the form that the library takes.
func plain(v *data.Value) any {
	switch v.Kind {
	case data.Bool:
		return v.True()
	case data.Number:
		return json.Number(v.Text)
	case data.String:
		return v.Text
	case data.Array:
		list := make([]any, len(v.Items))
		for i := range v.Items {
			list[i] = plain(&v.Items[i])
		}
		return list
	case data.Object:
		object := make(map[string]any, len(v.Items))
		for i := range v.Items {
			object[v.Items[i].Key] = plain(&v.Items[i])
		}
		return object
	}
	return nil
}

func judge(s *jsonschema.Schema, tree *data.Value, closed bool) (faults []sinksafe.FieldError) {
	if closed {
		if tree.Kind == data.Null && s.Validate(nil) != nil {
			tree.Kind = data.Object
		}
		dropNulls([]*jsonschema.Schema{s}, tree)
	}
	instance := plain(tree)
	if broken, ok := errors.AsType[*jsonschema.ValidationError](s.Validate(instance)); ok {
		faults = faultsOf(faults, broken, tree)
	}
	if closed {
		faults = unknownKeys(faults, []*jsonschema.Schema{s}, tree, instance, nil)
	}
	return faults
}

var english = message.NewPrinter(language.English)

func faultsOf(faults []sinksafe.FieldError, e *jsonschema.ValidationError, tree *data.Value) []sinksafe.FieldError {
	for _, cause := range e.Causes {
		faults = faultsOf(faults, cause, tree)
	}
	if len(e.Causes) > 0 || len(faults) >= maxFaults {
		return faults
	}
	var path data.Path
	for _, token := range e.InstanceLocation {
		if i, _ := strconv.Atoi(token); tree != nil && tree.Kind == data.Array && i < len(tree.Items) {
			path, tree = append(path, data.Step{InArray: true, Index: i}), &tree.Items[i]
		} else {
			path, tree = append(path, data.Step{Key: token}), tree.Get(token)
		}
	}
	if required, ok := e.ErrorKind.(*kind.Required); ok {
		for _, name := range required.Missing {
			faults = append(faults, sinksafe.FieldError{Path: append(path, data.Step{Key: name}).String(), Reason: "is required"})
		}
		return faults
	}
	return append(faults, sinksafe.FieldError{Path: path.String(), Reason: refuse.Clip(demandOf(e.ErrorKind), 200)})
}

// demandOf words a bound as [For] does. The library would say "want 7" of a maximum, and round it.
func demandOf(fault jsonschema.ErrorKind) string {
	exactly := func(n *big.Rat) string {
		digits, _ := n.FloatPrec()
		return n.FloatString(digits)
	}
	switch k := fault.(type) {
	case *kind.Minimum:
		return "must be at least " + exactly(k.Want)
	case *kind.Maximum:
		return "must be at most " + exactly(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + exactly(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + exactly(k.Want)
	}
	return fault.LocalizedString(english)
}
