// Package codec holds decoders that cannot run code.
//
// [JSON] and [YAML] read a document into plain, bounded data for sink.Deser.
// [NewArith] reads a formula for sink.Eval. Strings in a decoded document are
// untrusted again for every other sink.
package codec

import (
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/deser"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A Format is the policy that accepts one document in one syntax. It is safe for
// concurrent use. The zero Format refuses everything.
type Format struct{ r *formatRules }

type formatRules struct{ format deser.Format }

// JSON returns a format that accepts exactly one JSON value, in UTF-8, with no
// duplicate key. By default the limits are 1 MiB and 64 levels of nesting.
func JSON(opts ...Option) Format {
	return Format{&formatRules{deser.Format{Options: newOptions(opts)}}}
}

// YAML returns a format that accepts one YAML document, with JSON's types and
// limits. Scalars follow the core schema of YAML 1.2, so "no" and dates are
// text unless they are decoded into a bool or a time. Anchors, aliases and merge keys
// work; what the aliases expand to is held to the size limit too, and commas to a
// tenth of it. Tags other than those of the core schema are refused.
func YAML(opts ...Option) Format {
	return Format{&formatRules{deser.Format{Options: newOptions(opts), YAML: true}}}
}

func newOptions(opts []Option) data.Options {
	options := data.Defaults()
	for _, opt := range opts {
		opt.apply(&options)
	}
	return options
}

// Check parses a document. The proof keeps no reference to data.
func (f Format) Check(data []byte) (Doc, error) {
	if f.r == nil {
		return Doc{}, refuse.Zero()
	}
	document, err := f.r.format.Parse(data)
	if err != nil {
		return Doc{}, err
	}
	return Doc{documentView: access.ViewOf(document), by: f.r}, nil
}

// A Doc is the proof that a [Format] accepted a document, for sink.Deser.
//
// It guarantees one document of plain data, within the format's limits, with no duplicate key
// and nothing that chooses a type. It does not promise that the document fits a given Go type,
// which Decode checks, or that its strings are safe for any other sink.
type Doc struct {
	documentView
	by *formatRules
}

type documentView = access.View[*deser.Document]

// Policy returns the format that accepted d.
func (d Doc) Policy() Format { return Format{d.by} }
