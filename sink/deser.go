package sink

import (
	"context"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/internal/access"
)

// Deser turns a checked document into Go values. The document never chooses a
// type: only the program's target does.
type Deser struct{ core *core }

// NewDeser returns a sink for documents.
func NewDeser(opts ...Option) *Deser { return &Deser{newCore(opts)} }

// AllowDecode permits Decode on the documents that f accepts.
func (d *Deser) AllowDecode(f codec.Format) capability.Permit {
	return capability.NewPermit(d.core, "deser.decode", f)
}

// Decode stores doc in the value that into points to, or leaves that unchanged
// and returns an error.
//
// Fields are named by json tags, or for YAML by yaml tags first; YAML may also write
// an untagged field in lower case. Any other key is refused, as is a value of the
// wrong type, a number that does not fit, and null for a field that cannot be nil
// and has no omitempty. In an any, a number is a json.Number.
//
// The validate and pattern tags hold at every depth, as for schema.For, but a string
// needs none. A field that the document lacks keeps its value, and is required if that
// value would break its rules, unless it is a pointer or has omitempty.
func (d *Deser) Decode(ctx context.Context, g capability.Grant, doc codec.Doc, into any) error {
	return do(ctx, call{d.core, g, d.AllowDecode(doc.Policy()), ""}, func() error {
		return access.Read(doc).Decode(into)
	})
}
