package gate

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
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

// arguments are those of one call, decoded once for the rules and for the tool.
type arguments struct {
	tree  *data.Value // for the conditions
	value func() any  // the same as the tool's own type, for [Func]
	// call gives the schema's proof to the tool's sink, which checks the grant once more.
	call func(context.Context, capability.Grant) (any, error)
}

// Of returns the gate's view of t.
func Of[T, R any](t *sink.Tool[T, R], description string) Tool {
	return Tool{
		name:        t.Name(),
		description: description,
		permit:      t.AllowCall(),
		export:      t.Schema().Export,
		schemaTree:  sync.OnceValues(func() (*data.Value, error) { return exportTree(t.Schema()) }),
		parse:       func(document []byte) (arguments, error) { return parseFor(t, document) },
	}
}

func exportTree[T any](s schema.Schema[T]) (*data.Value, error) {
	document, err := s.Export(schema.Standard)
	if err != nil {
		return new(data.Value), err
	}
	options := data.Options{MaxDepth: data.Deepest}
	tree, err := options.ParseJSON(document)
	return &tree, err
}

func parseFor[T, R any](t *sink.Tool[T, R], document []byte) (arguments, error) {
	valid, err := t.Schema().Parse(document)
	if err != nil {
		return arguments{}, err
	}
	return arguments{
		tree:  access.Read(valid),
		value: func() any { return valid.Value() },
		call:  func(ctx context.Context, g capability.Grant) (any, error) { return t.Call(ctx, g, valid) },
	}, nil
}

// validate returns an error if a gate cannot use t.
func (t Tool) validate() error {
	if t.parse == nil {
		return errors.New("gate: a tool was not made by Of")
	}
	if t.name == "" {
		return errors.New("gate: a tool has no name")
	}
	if _, err := t.schemaTree(); err != nil {
		// It is not wrapped: the fault is the program's, so it must not read as a Rejection.
		return fmt.Errorf("gate: the schema of %s: %s", t.name, err.Error())
	}
	return nil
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
	const usualSize = 256 // which stays on the stack
	message := make([]byte, 0, usualSize)
	for _, part := range parts {
		message = binary.BigEndian.AppendUint64(message, uint64(len(part)))
		message = append(message, part...)
	}
	sum := sha256.Sum256(message)
	return hex.EncodeToString(sum[:])
}
