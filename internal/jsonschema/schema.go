// Package jsonschema checks a parsed call against a JSON Schema, in time and memory that
// are in proportion to the call.
//
// The library santhosh-tekuri/jsonschema checks a schema against its draft and resolves its
// references. It never sees a call, because its own check is exponential on recursive
// unions. What it compiled is translated into nodes, and an evaluator validates the call against those.
//
// Start at [Schema.Check]. The verdict comes from evaluate.go, with the keywords of
// assertions.go, and from closed.go, which refuses unknown keys. explain.go only words a
// refusal. adapt.go rewrites what models commonly write otherwise, and the result is validated
// afresh. lint.go and foreign.go refuse a document that would not enforce what its author meant.
package jsonschema

import (
	"encoding/json"
	"errors"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/ecma"
)

// location is the URL under which the library knows the document.
const location = "tool:///schema.json"

// A Schema is a compiled document. It is safe for concurrent use.
type Schema struct {
	document *data.Value
	root     *node
	bySource map[*data.Value]*node
	// longNumbers are those in the document that a float64 would round.
	longNumbers map[data.Decimal]bool
}

// Mode holds the choices that differ between uses of Check.
type Mode struct {
	// OpenObjects follows the standard: any key is known, and null never means "left out".
	OpenObjects bool
	// QuotedNumbers reads a string that is exactly a number as one, where only a number fits.
	QuotedNumbers bool
	// QuotedValues does the same for booleans, lists and objects too, up to MaxDepth.
	QuotedValues bool
	MaxDepth     int
}

// Compile compiles a document, by default of draft 2020-12. The document must not change afterwards.
func Compile(document *data.Value) (*Schema, error) {
	if err := checkSize(document); err != nil {
		return nil, err
	}
	if err := lintRoot(document); err != nil {
		return nil, err
	}
	document = upgraded(document)
	compiler := library.NewCompiler()
	compiler.UseRegexpEngine(compilePattern)
	compiler.UseLoader(noLoader{})
	compiler.DefaultDraft(library.Draft2020)
	if err := compiler.AddResource(location, plain(document)); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return nil, err
	}
	t := newTranslator(compiler, document)
	root, err := t.translate(compiled)
	if err != nil {
		return nil, err
	}
	s := &Schema{document: document, root: root, bySource: t.bySource, longNumbers: map[data.Decimal]bool{}}
	s.noteLongNumbers(document)
	return s, nil
}

// Check returns the faults of a call, or nil. A call that does not fit as it was sent is adapted
// in place, as far as the mode allows, so the tree that was validated is the one that the tool gets.
func (s *Schema) Check(call *data.Value, mode Mode) []sinksafe.FieldError {
	var budget ecma.Budget
	faults := s.check(call, mode, &budget)
	if err := budget.Err(); err != nil { // whatever the verdict, since "not" turns a failed match into a pass
		return []sinksafe.FieldError{{Reason: "a text " + err.Error() + "; send a shorter or simpler one"}}
	}
	return faults
}

func (s *Schema) check(call *data.Value, mode Mode, budget *ecma.Budget) []sinksafe.FieldError {
	if call.Kind == data.Null && !mode.OpenObjects && !s.root.takesNull() {
		call.Kind = data.Object // null arguments are read as {}
	}
	faults := validate(s.root, call, mode, budget)
	if faults != nil && mode.mayAdapt(call) {
		adapt(s.root, call, mode, budget)
		faults = validate(s.root, call, mode, budget)
	}
	if faults != nil {
		return faults
	}
	return s.validateRounded(call, mode, budget)
}

// Document returns the document as it was compiled, which has no spellings of a draft that it does not name.
func (s *Schema) Document() *data.Value { return s.document }

// References returns the parts of the document that a subschema refers to, and whether its draft
// ignores the rules beside them.
func (s *Schema) References(subschema *data.Value) (targets []*data.Value, standAlone bool) {
	n := s.bySource[subschema]
	if n == nil {
		return nil, false
	}
	for _, target := range n.references {
		if target.source != nil {
			targets = append(targets, target.source)
		}
	}
	return targets, n.isOnlyReference
}

// TakesNull reports whether null fits a subschema, given as a part of the compiled document.
func (s *Schema) TakesNull(subschema *data.Value) bool {
	n := s.bySource[subschema]
	return n != nil && n.takesNull()
}

// validate returns the faults of a call as it stands, or nil.
func validate(root *node, call *data.Value, mode Mode, budget *ecma.Budget) []sinksafe.FieldError {
	r := report{evaluator: &evaluator{budget: budget}}
	roots := []*node{root}
	if !r.passes(root, call) {
		r.explain(roots, call)
		if r.faults == nil { // the verdict never rests on the explanation
			r.add("does not fit the schema")
		}
	}
	if !mode.OpenObjects {
		r.findUnknownKeys(roots, call)
	}
	return r.faults
}

// noLoader keeps the library from reading a file or a URL that a schema names.
type noLoader struct{}

func (noLoader) Load(string) (any, error) {
	return nil, errors.New("a $ref cannot lead outside the schema")
}

// plain returns v in the form that the library takes.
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
