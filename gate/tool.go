package gate

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// A Tool is a sink.Tool of any type, with its description. Its methods return changed copies.
type Tool struct {
	name, description string
	permit            capability.Permit
	argumentType      reflect.Type
	export            func(schema.Provider) (json.RawMessage, error)
	offer             func(*schema.Request) (schema.Offer, error)
	schemaTree        func() (*data.Value, error) // the standard export
	parse             func([]byte) (arguments, error)

	// uses is what its function may get of a conversation's permits. If nil, it gets them all.
	uses         []capability.Permit
	isReadOnly   bool
	takesMarkers bool
	preview      *previewer // or nil
	details      Details
}

// arguments are those of one call, decoded once for the rules and for the tool.
type arguments struct {
	tree  *data.Value // for the conditions
	value func() any  // the same as the tool's own type, for [Func] and a preview
	// callSink gives the schema's proof to the tool's sink, which checks the grant once more.
	// [parseFor] makes it, since only there is the tool's type known.
	callSink func(ctx context.Context, g capability.Grant, uses []capability.Permit) (any, error)
}

// Of returns the gate's view of t.
func Of[T, R any](t *sink.Tool[T, R], description string) Tool {
	return Tool{
		name:         t.Name(),
		description:  description,
		permit:       t.AllowCall(),
		argumentType: reflect.TypeFor[T](),
		export:       t.Schema().Export,
		offer:        t.Schema().Offer,
		schemaTree:   sync.OnceValues(func() (*data.Value, error) { return exportTree(t.Schema()) }),
		parse:        func(document []byte) (arguments, error) { return parseFor(t, document) },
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
	callSink := func(ctx context.Context, g capability.Grant, uses []capability.Permit) (any, error) {
		if uses == nil {
			return t.Call(ctx, g, valid)
		}
		return t.CallUsing(ctx, g, valid, uses...)
	}
	return arguments{tree: access.Read(valid), value: func() any { return valid.Value() }, callSink: callSink}, nil
}

// validate returns an error if a gate cannot use t.
func (t Tool) validate() error {
	if t.parse == nil {
		return errors.New("gate: a tool was not made by Of")
	}
	if t.name == "" {
		return errors.New("gate: a tool has no name")
	}
	if slices.Contains(t.uses, capability.Permit{}) {
		return fmt.Errorf("gate: the tool %s uses a zero permit; look for an ignored error", t.name)
	}
	if t.preview != nil && t.preview.argumentType != t.argumentType {
		return fmt.Errorf("gate: the preview of %s takes a %v, but its arguments are a %v", t.name, t.preview.argumentType, t.argumentType)
	}
	if _, err := t.schemaTree(); err != nil {
		// It is not wrapped: the fault is the program's, so it must not read as a Rejection.
		return fmt.Errorf("gate: the schema of %s: %s", t.name, err.Error())
	}
	return nil
}

// Using returns t as a tool whose function gets only these of the conversation's permits, so that
// one which reads cannot write. It adds none that the conversation lacks, and it replaces an
// earlier list. Without it, the function gets the conversation's whole grant.
func (t Tool) Using(permits ...capability.Permit) Tool {
	t.uses = append([]capability.Permit{}, permits...) // not nil, even if it is empty
	return t
}

// Permits returns those to call each of the tools, and those that they are [Tool.Using].
//
//	conv := g.Begin(who, capability.New(gate.Permits(tools...)...))
func Permits(tools ...Tool) []capability.Permit {
	var permits []capability.Permit
	isListed := map[capability.Permit]bool{}
	for _, tool := range tools {
		for _, permit := range append([]capability.Permit{tool.permit}, tool.uses...) {
			if !isListed[permit] {
				isListed[permit] = true
				permits = append(permits, permit)
			}
		}
	}
	return permits
}

// ReadOnly returns t as a tool that changes nothing. MCP clients are told so, and a call of it may
// run again under an id that a provider reuses. Rules and budgets apply as to any other.
//
// The gate takes your word for it. To hold the tool to it, give [Tool.Using] only permits to read.
func (t Tool) ReadOnly() Tool {
	t.isReadOnly = true
	return t
}

// IsReadOnly reports whether t comes from [Tool.ReadOnly].
func (t Tool) IsReadOnly() bool { return t.isReadOnly }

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

// Digest identifies t's name, description, schema and [Details], so that a definition can be
// pinned. The order of keys and the white space of a schema do not count.
func (t Tool) Digest() string {
	tree, _ := t.schemaTree() // New refuses a tool for which this fails
	parts := []string{t.name, t.description, string(tree.Canonical())}
	if !t.details.isZero() {
		parts = append(parts, t.details.parts()...)
	}
	return "sha256:" + digest(parts...)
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
