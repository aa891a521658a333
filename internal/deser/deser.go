// Package deser is the engine behind codec.Format and sink.Deser.
//
// [Format.Parse] reads a document with package data. [Document.Decode] then fills a Go value
// from it, by the shape that package tags compiles for the value's type.
package deser

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/shape"
	"github.com/sinksafe/sinksafe/internal/tags"
)

// A Format reads documents in one syntax. Its fields must not change after the first Parse.
type Format struct {
	Options data.Options
	YAML    bool // or else JSON

	shapes sync.Map // reflect.Type → *shape.Shape
}

// A Document is plain, bounded data. It never changes.
type Document struct {
	format *Format
	tree   data.Value
}

// Parse returns the one document in source, or a rejection. It keeps no reference to source.
func (f *Format) Parse(source []byte) (*Document, error) {
	tree, err := f.parseTree(source)
	if err != nil {
		return nil, err
	}
	return &Document{format: f, tree: tree}, nil
}

func (f *Format) parseTree(source []byte) (data.Value, error) {
	if f.YAML {
		text, err := f.Options.Unwrap(source, "yaml", "yml", "json")
		if err != nil {
			return data.Value{}, err
		}
		return f.Options.ParseYAML(text)
	}
	text, err := f.Options.Unwrap(source, "json")
	if err != nil {
		return data.Value{}, err
	}
	return f.Options.ParseJSON(text)
}

// Decode stores d in the value that into points to, or leaves that unchanged and returns an error.
func (d *Document) Decode(into any) error {
	pointer := reflect.ValueOf(into)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("codec: cannot decode into %T: it is not a pointer to a value", into)
	}
	target := pointer.Elem()
	targetShape, err := d.format.shapeOf(target.Type())
	if err != nil {
		return err
	}

	// Fill a copy, so that a refusal leaves the target as it was.
	draft := reflect.New(target.Type()).Elem()
	draft.Set(target)
	mode := shape.Mode{Purpose: shape.Document, QuotedNumbers: d.format.Options.QuotedNumbers}
	if _, err := targetShape.Fill(draft, &d.tree, mode); err != nil {
		return err
	}
	target.Set(draft)
	return nil
}

func (f *Format) shapeOf(t reflect.Type) (*shape.Shape, error) {
	if cached, ok := f.shapes.Load(t); ok {
		return cached.(*shape.Shape), nil
	}
	compiled, err := tags.Compile(t, tags.Options{YAML: f.YAML})
	if err != nil {
		return nil, fmt.Errorf("codec: cannot decode into %v: %w", t, err)
	}
	f.shapes.Store(t, compiled)
	return compiled, nil
}
