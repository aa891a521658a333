// Package export writes the JSON Schema that a model is shown for a tool. Nothing here decides
// whether a call passes: a rule that is left out of an export is still enforced.
//
// [Describe] writes standard JSON Schema for a Go type. [Source.For] rewrites standard JSON
// Schema into the part of it that a [Provider] takes; start there. normal.go first gives each
// thing one spelling, rewrite.go goes through the keywords, and parts.go and merge.go make one
// object of several.
package export

import (
	"errors"
	"fmt"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// A Source is a standard JSON Schema, with what is known of how calls are checked against it.
type Source struct {
	Document *data.Value
	// Compiled checks the calls. It is nil for a Go type, for whose fields null never reaches the tool.
	Compiled *jsonschema.Schema
	// OpenObjects means that null is never a way to leave a field out.
	OpenObjects bool
}

// references returns what a part of the document refers to, and whether the rules beside that are ignored.
func (s Source) references(schema *data.Value) (targets []*data.Value, standAlone bool) {
	if s.Compiled != nil {
		return s.Compiled.References(schema)
	}
	if ref := schema.Get("$ref"); ref != nil {
		return []*data.Value{jsonschema.Resolve(s.Document, ref.Text)}, false
	}
	return nil, false
}

// An Export is a schema as a provider takes it.
type Export struct {
	Schema *data.Value
	Cost   Cost // for a provider that limits whole requests
	// ClosesObjects says that a model cannot write keys that the source allows beside its fields.
	ClosesObjects bool
}

// For returns the schema as the provider takes it, or an error if that cannot describe it.
func (s Source) For(provider *Provider) (Export, error) {
	if s.Compiled != nil {
		s.Document = s.Compiled.Document()
	}
	form := normalise(s)
	x := exporter{
		normalForm:  form,
		provider:    provider,
		openObjects: s.OpenObjects,
		cycles:      cycles(form.root),
		looseLoops:  map[*definition]bool{},
		isQueued:    map[*definition]bool{form.root: true},
	}
	root, err := x.rewriteAll()
	if err != nil {
		return Export{}, err
	}
	if provider.needsObject && !IsObject(root) {
		return Export{}, errors.New("a strict schema must as a whole be an object's; put this one in a field")
	}

	exported := Export{Schema: root, ClosesObjects: x.closesObjects}
	if provider.limits.perRequest != (Cost{}) {
		exported.Cost = costOf(root)
	}
	return exported, provider.Affords(exported.Cost)
}

// IsObject reports whether an exported schema takes only objects, as that of a tool must.
func IsObject(schema *data.Value) bool {
	declared := schema.Get("type")
	return declared != nil && declared.Text == "object"
}

// An exporter rewrites one schema for one provider.
type exporter struct {
	normalForm
	provider    *Provider
	openObjects bool
	cycles      map[*definition]int
	looseLoops  map[*definition]bool // the answers of loopsOutsideFields so far

	// Only the definitions that the export refers to are written.
	queue    []queued
	isQueued map[*definition]bool
	current  *definition

	merging       []*data.Value // the objects that hold the current schema
	steps         int           // the subschemas that have been rewritten or merged
	recursions    int           // the references so far that are part of a cycle
	used          tally
	closesObjects bool
}

type queued struct {
	*definition
	depth int // at which it was first referred to
}

// rewriteAll returns the root with its definitions.
func (x *exporter) rewriteAll() (*data.Value, error) {
	x.current = x.root
	root, err := x.rewrite(asArguments(x.root.schema), nil)
	if err != nil {
		return nil, err
	}

	definitions := newNode()
	for i := 0; i < len(x.queue); i++ { // which grows meanwhile
		x.current = x.queue[i].definition
		x.used.depth = x.queue[i].depth
		rewritten, err := x.rewriteNullable(x.current.schema, nil)
		if err == nil {
			err = x.countName(x.current.name)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", x.current.name, err)
		}
		rewritten.Key = x.current.name
		definitions.Items = append(definitions.Items, rewritten)
	}
	if len(definitions.Items) > 0 {
		(*node)(&root).set("$defs", definitions.value())
	}
	return &root, nil
}

// asArguments changes a root that allows an object among other things into one that is an object's.
func asArguments(root *data.Value) *data.Value {
	if jsonschema.HasType(root, "object") || root.Kind == data.Object && !hasShape(root) && root.Get("items") == nil {
		(*node)(root).set("type", text("object"))
	}
	return root
}

// refer notes that the export needs a definition.
func (x *exporter) refer(target *definition) error {
	leadsBack := x.cycles[target] == x.cycles[x.current]
	if leadsBack && x.provider.refusesRecursion {
		return errors.New("the provider takes no recursive schema")
	}
	if leadsBack || x.provider.recursionIsOptional && x.loopsOutsideFields(target) {
		x.recursions++
	}
	if !x.isQueued[target] {
		x.isQueued[target] = true
		x.queue = append(x.queue, queued{target, x.used.depth})
	}
	return nil
}
