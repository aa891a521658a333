package mcpgate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/toolname"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// This file turns an MCP tool's definition into a gate.Tool, and back.

// maxExactInteger is the size from which a float64 no longer holds every integer.
const maxExactInteger = 1 << 53

var errNoObject = errors.New(`its schema lacks "type": "object"`)

// A forwarder calls another server's tool.
type forwarder func(ctx context.Context, t target, arguments json.RawMessage) (Reply, error)

// A recipe says how the definitions of one server become tools.
type recipe struct {
	prefix        string
	schemaOptions []schema.Option
	sinkOptions   []sink.Option
}

// nameOf returns the name under which a tool is offered.
func (r recipe) nameOf(definition *mcp.Tool) string {
	return toolname.Portable(r.prefix + definition.Name)
}

// tool returns the tool with its details, under a name that providers take.
func (r recipe) tool(definition *mcp.Tool, forward forwarder) (gate.Tool, error) {
	name := r.nameOf(definition)
	t := newTarget(definition)
	tool, err := r.bareTool(name, definition, t, forward)
	if err != nil {
		return gate.Tool{}, err
	}
	details := detailsOf(definition, t)
	if original := r.prefix + definition.Name; original != name {
		details.OriginalName = original
	}
	return tool.WithDetails(details), nil
}

// bareTool returns the tool with only a name, a description and a schema.
func (r recipe) bareTool(name string, definition *mcp.Tool, t target, forward forwarder) (gate.Tool, error) {
	if definition.Name == "" {
		return gate.Tool{}, errors.New("it has no name")
	}
	arguments, err := compileSchema(definition.InputSchema, r.schemaOptions)
	if err != nil {
		return gate.Tool{}, err
	}
	call := func(ctx context.Context, arguments json.RawMessage) (Reply, error) { return forward(ctx, t, arguments) }
	return gate.Of(sink.NewTool(name, arguments, call, r.sinkOptions...), definition.Description), nil
}

func detailsOf(definition *mcp.Tool, t target) gate.Details {
	details := gate.Details{Title: definition.Title}
	if definition.Annotations != nil {
		details.Annotations = annotationsAsJSON(definition.Annotations)
	}
	if t.output != nil {
		details.OutputSchema, _ = t.output.Export(schema.Standard) // which fails only for a zero schema
	}
	return details
}

// annotationsAsJSON does not leave the writing to the SDK, whose next version could change every digest.
func annotationsAsJSON(a *mcp.ToolAnnotations) json.RawMessage {
	document, _ := json.Marshal(struct { // it has only text and booleans
		Title       string `json:"title,omitempty"`
		ReadOnly    bool   `json:"readOnlyHint,omitempty"`
		Destructive *bool  `json:"destructiveHint,omitempty"`
		Idempotent  bool   `json:"idempotentHint,omitempty"`
		OpenWorld   *bool  `json:"openWorldHint,omitempty"`
	}{a.Title, a.ReadOnlyHint, a.DestructiveHint, a.IdempotentHint, a.OpenWorldHint})
	return document
}

// compileSchema reads a schema as the SDK decodes it, with each number a float64. So one that
// was stored and one that has just arrived have the same digest.
func compileSchema(inputSchema any, opts []schema.Option) (schema.Schema[json.RawMessage], error) {
	var none schema.Schema[json.RawMessage]
	top, _ := decoded(inputSchema).(map[string]any)
	if top != nil && len(top) == 0 { // which servers write for a tool with no arguments
		top = map[string]any{"type": "object"}
	}
	if top["type"] != "object" {
		return none, errNoObject
	}
	if hasRoundedChoice(top, false) {
		return none, errors.New("its schema lists a number too large to be read exactly")
	}
	document, err := json.Marshal(top)
	if err != nil {
		return none, err
	}
	return schema.Compile(document, opts...)
}

// decoded returns a schema of any Go type as maps and slices, or nil if it is not JSON.
func decoded(v any) any {
	if _, isDecoded := v.(map[string]any); isDecoded {
		return v
	}
	document, _ := json.Marshal(v)
	var generic any
	_ = json.Unmarshal(document, &generic)
	return generic
}

// hasRoundedChoice reports whether an enum or a const in v has a number that the SDK may have
// rounded. A bound may be that large, since the largest int64 is an ordinary one.
func hasRoundedChoice(v any, inChoice bool) bool {
	switch v := v.(type) {
	case float64:
		return inChoice && math.Abs(v) >= maxExactInteger
	case []any:
		for _, item := range v {
			if hasRoundedChoice(item, inChoice) {
				return true
			}
		}
	case map[string]any:
		for key, member := range v {
			if hasRoundedChoice(member, inChoice || key == "enum" || key == "const") {
				return true
			}
		}
	}
	return false
}

// passedOn returns the parts of a definition that reach clients. Icons do not, since a client
// would load them from wherever the server says.
func passedOn(definition *mcp.Tool) *mcp.Tool {
	return &mcp.Tool{
		Name:         definition.Name,
		Title:        definition.Title,
		Description:  definition.Description,
		Annotations:  definition.Annotations,
		InputSchema:  decoded(definition.InputSchema),
		OutputSchema: decoded(definition.OutputSchema),
	}
}

// fingerprintOf is the same for two definitions if clients could not tell them apart.
func fingerprintOf(definition *mcp.Tool) string {
	document, _ := json.Marshal(passedOn(definition)) // it has been decoded from JSON
	return hashOf(string(document))
}

// definitionOf returns a tool as a client is told of it.
func definitionOf(tool gate.Tool) (*mcp.Tool, error) {
	document, err := tool.Export(schema.Standard)
	if err != nil {
		return nil, err
	}
	details := tool.Details()
	definition := &mcp.Tool{Name: tool.Name(), Title: details.Title, Description: tool.Description(), InputSchema: document}
	if len(details.OutputSchema) > 0 {
		if !json.Valid(details.OutputSchema) {
			return nil, errors.New("its output schema is not JSON")
		}
		definition.OutputSchema = details.OutputSchema
	}

	annotations := &mcp.ToolAnnotations{}
	if len(details.Annotations) > 0 {
		if err := json.Unmarshal(details.Annotations, annotations); err != nil {
			return nil, fmt.Errorf("its annotations: %w", err)
		}
		definition.Annotations = annotations
	}
	if tool.IsReadOnly() {
		annotations.ReadOnlyHint = true
		definition.Annotations = annotations
	}
	return definition, nil
}
