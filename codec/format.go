// Package codec holds decoders that cannot run code.
//
// [JSON] and [YAML] read a document into plain, bounded data for sink.Deser.
// [NewArith] reads a formula for sink.Eval. Strings in a decoded document are
// untrusted again for every other sink.
package codec

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/shape"
	"github.com/sinksafe/sinksafe/internal/tags"
)

// A Format is the policy that accepts one document in one syntax. It is safe for
// concurrent use. The zero Format refuses everything.
type Format struct{ r *formatRules }

type formatRules struct {
	opts   data.Options
	yaml   bool
	shapes sync.Map // reflect.Type → *shape.Shape
}

// JSON returns a format that accepts exactly one JSON value, in UTF-8, with no
// duplicate key. By default the limits are 1 MiB and 64 levels of nesting.
func JSON(opts ...Option) Format { return newFormat(false, opts) }

// YAML returns a format that accepts one YAML document, with JSON's types and
// limits. Scalars follow the core schema of YAML 1.2, so "no" and dates are
// text unless they are decoded into a bool or a time. Anchors, aliases and merge keys
// work; what the aliases expand to is held to the size limit too, and commas to a
// tenth of it. Tags other than those of the core schema are refused.
func YAML(opts ...Option) Format { return newFormat(true, opts) }

func newFormat(yaml bool, opts []Option) Format {
	r := &formatRules{opts: data.Defaults(), yaml: yaml}
	for _, opt := range opts {
		opt.apply(&r.opts)
	}
	return Format{r}
}

// Check parses a document. The proof keeps no reference to data.
func (f Format) Check(data []byte) (Doc, error) {
	if f.r == nil {
		return Doc{}, refuse.Zero()
	}
	parse, languages := f.r.opts.ParseJSON, []string{"json"}
	if f.r.yaml {
		parse, languages = f.r.opts.ParseYAML, []string{"yaml", "yml", "json"}
	}
	src, err := f.r.opts.Unwrap(data, languages...)
	if err != nil {
		return Doc{}, err
	}
	tree, err := parse(src)
	if err != nil {
		return Doc{}, err
	}
	return Doc{f.r, &tree}, nil
}

func (r *formatRules) shapeOf(t reflect.Type) (*shape.Shape, error) {
	if s, ok := r.shapes.Load(t); ok {
		return s.(*shape.Shape), nil
	}
	s, err := tags.Compile(t, tags.Options{YAML: r.yaml})
	if err != nil {
		return nil, fmt.Errorf("codec: cannot decode into %v: %w", t, err)
	}
	r.shapes.Store(t, s)
	return s, nil
}

// A Doc is the proof that a [Format] read a document as plain, bounded data.
type Doc struct {
	by   *formatRules
	tree *data.Value
}

// Policy returns the format that accepted d.
func (d Doc) Policy() Format { return Format{d.by} }

// CopyTo is how a sink reads the proof; programs call sink.Deser's Decode, which
// documents it.
func (d Doc) CopyTo(into any) error {
	if d.by == nil {
		return refuse.Zero()
	}
	ptr := reflect.ValueOf(into)
	if ptr.Kind() != reflect.Pointer || ptr.IsNil() {
		return fmt.Errorf("codec: cannot decode into %T: it is not a pointer to a value", into)
	}
	target := ptr.Elem()
	s, err := d.by.shapeOf(target.Type())
	if err != nil {
		return err
	}
	draft := reflect.New(target.Type()).Elem()
	draft.Set(target)
	if err := s.Fill(draft, d.tree, shape.Mode{Purpose: shape.Document, QuotedNumbers: d.by.opts.QuotedNumbers}); err != nil {
		return err
	}
	target.Set(draft)
	return nil
}
