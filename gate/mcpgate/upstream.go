package mcpgate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

const (
	maxUpstreamTools = 10_000
	// maxUpstreamPages is a limit of its own, since a server can send empty pages for ever.
	maxUpstreamPages = 10_000
	// maxErrorBytes bounds what the model is told of another server's error.
	maxErrorBytes = 2000
	// maxExactInteger is the size from which a float64 no longer holds every integer.
	maxExactInteger = 1 << 53
)

// Review returns all of a server's tools, each named with the prefix, for a person to read
// and to take the Digest of. Serve only what [Pinned] returns. A tool is left out, and named in
// the error, if its schema does not compile, is not an object's, or lists a number that the
// SDK has rounded. A server may have 10,000 tools.
//
// No tool is [gate.Tool.ReadOnly], whatever its server claims, since that would switch off the
// gate's check of repeated calls. Mark those that you know to be.
func Review(ctx context.Context, upstream *mcp.ClientSession, prefix string, opts ...sink.Option) ([]gate.Tool, error) {
	offered, err := listTools(ctx, upstream)
	if err != nil {
		return nil, fmt.Errorf("mcpgate: %w", err)
	}
	var tools []gate.Tool
	var problems []error
	for _, definition := range offered {
		arguments, err := compileSchema(definition.InputSchema)
		if err != nil {
			problems = append(problems, fmt.Errorf("mcpgate: %s: %w", refuse.Quote(definition.Name), err))
			continue
		}
		tool := sink.NewTool(prefix+definition.Name, arguments, forward(upstream, definition.Name), opts...)
		tools = append(tools, gate.Of(tool, definition.Description))
	}
	return tools, errors.Join(problems...)
}

// listTools reads every page of a server's tools.
func listTools(ctx context.Context, upstream *mcp.ClientSession) ([]*mcp.Tool, error) {
	var tools []*mcp.Tool
	cursor := ""
	for range maxUpstreamPages {
		params := &mcp.ListToolsParams{Cursor: cursor}
		page, err := contain.Until(ctx, func() (*mcp.ListToolsResult, error) {
			return upstream.ListTools(ctx, params)
		})
		if err != nil {
			return nil, err
		}
		tools = append(tools, page.Tools...)
		if len(tools) > maxUpstreamTools {
			return nil, fmt.Errorf("the server has more than %d tools", maxUpstreamTools)
		}
		cursor = page.NextCursor
		if cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("the server has more than %d pages of tools", maxUpstreamPages)
}

// compileSchema takes a schema as the SDK has decoded it, with each number a float64.
func compileSchema(decoded any) (schema.Schema[json.RawMessage], error) {
	var none schema.Schema[json.RawMessage]
	top, _ := decoded.(map[string]any)
	if top["type"] != "object" {
		return none, errors.New(`its schema lacks "type": "object"`)
	}
	if hasRoundedChoice(decoded, false) {
		return none, errors.New("its schema lists a number too large to be read exactly")
	}
	document, _ := json.Marshal(decoded) // it came from JSON
	return schema.Compile(document)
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

// Pinned returns those of a server's tools whose digests are the ones in pins, by prefixed
// name. A tool that was added is left out. So is one that has changed or gone, which the
// error names; the others are still returned. The definitions are read only now, so what
// the server says later reaches neither the model nor the schemas.
func Pinned(ctx context.Context, upstream *mcp.ClientSession, prefix string, pins map[string]string, opts ...sink.Option) ([]gate.Tool, error) {
	offered, reviewErr := Review(ctx, upstream, prefix, opts...)
	var tools []gate.Tool
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		tool, err := findPinned(offered, name, pins[name])
		if err != nil {
			problems = append(problems, err)
			continue
		}
		tools = append(tools, tool)
	}
	if problems == nil {
		return tools, nil // a fault in a tool that is not pinned does not matter
	}
	problems = append(problems, reviewErr) // which may say why a tool is missing
	return tools, errors.Join(problems...)
}

func findPinned(offered []gate.Tool, name, digest string) (gate.Tool, error) {
	for _, tool := range offered {
		if tool.Name() == name && tool.Digest() == digest {
			return tool, nil
		}
	}
	return gate.Tool{}, fmt.Errorf("mcpgate: the tool %s has changed or gone", name)
}

// forward returns the function that calls a server's tool. It does not wait for the SDK past the
// deadline, since a write to a pipe ignores that.
func forward(upstream *mcp.ClientSession, name string) func(context.Context, json.RawMessage) (Reply, error) {
	return func(ctx context.Context, arguments json.RawMessage) (Reply, error) {
		result, err := contain.Until(ctx, func() (*mcp.CallToolResult, error) {
			return upstream.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
		})
		if err != nil {
			return Reply{}, err
		}
		if result.NeedsInput() || result.InputRequests != nil || result.RequestState != "" {
			return Reply{}, gate.Failf("the tool has not finished, because its server asks for further input, which cannot be given here")
		}
		reply := Reply{Content: result.Content, Structured: result.StructuredContent}
		if result.IsError {
			return Reply{}, gate.Failf("%s", refuse.Clip(reply.ForModel(), maxErrorBytes))
		}
		return reply, nil
	}
}
