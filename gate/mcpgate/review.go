package mcpgate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/toolname"
	"github.com/sinksafe/sinksafe/sink"
)

// Review returns all of a server's tools, each named with the prefix, for a person to read
// and to take the Digest of. Serve only what [Pinned] returns. A tool is left out, and named in
// the error, if its schema does not compile, is not an object's, or lists a number that the
// SDK has rounded, or if another has its name. A server may have 10,000 tools.
//
// A name that a provider would refuse is respelt: catalog.find becomes catalog_find_ and a hash.
//
// No tool is [gate.Tool.ReadOnly], whatever its server claims, since that would switch off the
// gate's check of repeated calls. Mark those that you know to be.
func Review(ctx context.Context, upstream *mcp.ClientSession, prefix string, opts ...sink.Option) ([]gate.Tool, error) {
	r := recipe{prefix: prefix, sinkOptions: opts}
	listed, err := listTools(ctx, upstream, r)
	if err != nil {
		return nil, fmt.Errorf("mcpgate: %w", err)
	}
	var tools []gate.Tool
	var problems []error
	for _, name := range listed.names {
		entry := listed.byName[name]
		tool, err := r.tool(entry.definition, forwardOn(upstream))
		err = cmp.Or(entry.fault, err)
		if err != nil {
			problems = append(problems, fmt.Errorf("mcpgate: %s: %w", refuse.Quote(entry.definition.Name), err))
			continue
		}
		tools = append(tools, tool)
	}
	return tools, errors.Join(problems...)
}

// Pinned returns those of a server's tools whose digests are the ones in pins, by prefixed
// name. A tool that was added is left out. So is one that has changed or gone, which the
// error names; the others are still returned. The definitions are read only now, so what
// the server says later reaches neither the model nor the schemas.
//
// A digest of only a tool's own name, description and schema is valid too. It gives the tool
// under that name and without its [gate.Details], since those were not pinned.
func Pinned(ctx context.Context, upstream *mcp.ClientSession, prefix string, pins map[string]string, opts ...sink.Option) ([]gate.Tool, error) {
	r := recipe{prefix: prefix, sinkOptions: opts}
	listed, err := listTools(ctx, upstream, r)
	if err != nil {
		return nil, fmt.Errorf("mcpgate: %w", err)
	}
	var tools []gate.Tool
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		tool, err := findPinned(upstream, r, listed, name, pins[name])
		if err != nil {
			problems = append(problems, fmt.Errorf("mcpgate: the tool %s %w", name, err))
			continue
		}
		tools = append(tools, tool)
	}
	return tools, errors.Join(problems...)
}

var errNotAsPinned = errors.New("has changed or gone")

func findPinned(upstream *mcp.ClientSession, r recipe, listed listing, name, digest string) (gate.Tool, error) {
	entry, isListed := listed.byName[toolname.Portable(name)]
	if !isListed {
		return gate.Tool{}, errNotAsPinned
	}
	if entry.fault != nil {
		return gate.Tool{}, fmt.Errorf("%w: %w", errNotAsPinned, entry.fault)
	}
	forward := forwardOn(upstream)

	tool, err := r.tool(entry.definition, forward)
	if err == nil && tool.Name() == name && tool.Digest() == digest {
		return tool, nil
	}
	tool, err = r.bareTool(r.prefix+entry.definition.Name, entry.definition, target{name: entry.definition.Name}, forward)
	if err != nil {
		return gate.Tool{}, fmt.Errorf("%w: %w", errNotAsPinned, err)
	}
	if tool.Name() == name && tool.Digest() == digest {
		return tool, nil
	}
	return gate.Tool{}, errNotAsPinned
}

func forwardOn(session *mcp.ClientSession) forwarder {
	// It does not wait for the SDK past the deadline, since a write to a pipe ignores that.
	callTool := func(ctx context.Context, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
		return contain.Until(ctx, func() (*mcp.CallToolResult, error) { return session.CallTool(ctx, params) })
	}
	return func(ctx context.Context, t target, arguments json.RawMessage) (Reply, error) {
		return t.call(ctx, callTool, arguments)
	}
}
