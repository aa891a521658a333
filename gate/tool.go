package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"sync"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// A Tool is a sink.Tool of any type, with its description.
type Tool struct {
	name, description string
	permit            capability.Permit
	export            func(schema.Provider) (json.RawMessage, error)
	schemaTree        func() (*data.Value, error) // the standard export
	parse             func([]byte) (arguments, error)
	takesMarkers      bool
}

// arguments are one decode, for the rules and for the tool.
type arguments struct {
	tree  *data.Value
	value func() any
	call  func(context.Context, capability.Grant) (any, error)
}

// Of returns the gate's view of t.
func Of[T, R any](t *sink.Tool[T, R], description string) Tool {
	schemaTree := sync.OnceValues(func() (*data.Value, error) {
		document, exportErr := t.Schema().Export(schema.Standard)
		tree, err := (&data.Options{MaxDepth: data.Deepest}).ParseJSON(document)
		return &tree, cmp.Or(exportErr, err)
	})
	parse := func(raw []byte) (arguments, error) {
		valid, err := t.Schema().Parse(raw)
		return arguments{
			tree:  access.Read(valid),
			value: func() any { return valid.Value() },
			call:  func(ctx context.Context, g capability.Grant) (any, error) { return t.Call(ctx, g, valid) },
		}, err
	}
	return Tool{
		name:        t.Name(),
		description: description,
		permit:      t.AllowCall(),
		export:      t.Schema().Export,
		schemaTree:  schemaTree,
		parse:       parse,
	}
}

// TakingMarkers returns t as a tool whose arguments may hold a redactor's markers, such as
// [REDACTED:github]. A gate with a redactor refuses them otherwise, since a tool that saves
// one destroys the secret that it stands for. It suits a tool that replaces nothing, such as
// a search or a message, and one that saves only through sink.Files, which has its own check.
func (t Tool) TakingMarkers() Tool {
	t.takesMarkers = true
	return t
}

// Name returns the name by which the model calls t.
func (t Tool) Name() string { return t.name }

// Description returns what the model is told of t.
func (t Tool) Description() string { return t.description }

// AllowCall returns the permit that a conversation needs to see t and to call it.
func (t Tool) AllowCall() capability.Permit { return t.permit }

// Export returns the schema of t's arguments, for a provider.
func (t Tool) Export(p schema.Provider) (json.RawMessage, error) { return t.export(p) }

// Digest identifies t's name, description and schema, so that a definition can be
// pinned. The order of keys and the white space of the schema do not count.
func (t Tool) Digest() string {
	tree, _ := t.schemaTree() // New refuses a tool for which this fails
	return "sha256:" + digest(t.name, t.description, string(tree.Canonical()))
}

// digest hashes each part with its length, so that no two lists run together.
func digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write(append(binary.BigEndian.AppendUint64(nil, uint64(len(part))), part...))
	}
	return hex.EncodeToString(h.Sum(nil))
}
