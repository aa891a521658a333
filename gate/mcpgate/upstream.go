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

const maxUpstreamTools = 10_000

// Review returns all of a server's tools, each named with the prefix, for a person to read
// and to take the Digest of. Serve only what [Pinned] returns. A tool is left out, and named in
// the error, if its schema does not compile, is not an object's, or lists a number that the
// SDK has rounded. A server may have 10,000 tools.
func Review(ctx context.Context, upstream *mcp.ClientSession, prefix string, opts ...sink.Option) (tools []gate.Tool, err error) {
	offered, err := list(ctx, upstream)
	if err != nil {
		return nil, fmt.Errorf("mcpgate: %w", err)
	}
	var problems []error
	for _, t := range offered {
		if s, err := compile(t.InputSchema); err != nil {
			problems = append(problems, fmt.Errorf("mcpgate: %s: %w", refuse.Quote(t.Name), err))
		} else {
			tools = append(tools, gate.Of(sink.NewTool(prefix+t.Name, s, forward(upstream, t.Name), opts...), t.Description))
		}
	}
	return tools, errors.Join(problems...)
}

// list counts the pages too, since a server can send empty ones for ever.
func list(ctx context.Context, upstream *mcp.ClientSession) (tools []*mcp.Tool, err error) {
	for cursor, pages := "", 0; max(pages, len(tools)) < maxUpstreamTools; pages++ {
		page, err := contain.Until(ctx, func() (*mcp.ListToolsResult, error) {
			return upstream.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		})
		if err != nil {
			return nil, err
		}
		if tools, cursor = append(tools, page.Tools...), page.NextCursor; cursor == "" && len(tools) <= maxUpstreamTools {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("the server has more than %d tools or pages of them", maxUpstreamTools)
}

// compile takes a schema as the SDK has decoded it.
func compile(decoded any) (s schema.Schema[json.RawMessage], err error) {
	if top, _ := decoded.(map[string]any); top["type"] != "object" {
		return s, errors.New(`its schema lacks "type": "object"`)
	} else if listsRounded(decoded, false) {
		return s, errors.New("its schema lists a number too large to be read exactly")
	}
	document, _ := json.Marshal(decoded) // it came from JSON
	return schema.Compile(document)
}

// listsRounded lets a bound pass, since the largest int64 is an ordinary one.
func listsRounded(v any, listed bool) (found bool) {
	switch v := v.(type) {
	case float64:
		return listed && math.Abs(v) >= 1<<53
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return listsRounded(item, listed) })
	case map[string]any:
		for key, item := range v {
			found = found || listsRounded(item, listed || key == "enum" || key == "const")
		}
	}
	return found
}

// Pinned returns those of a server's tools whose digests are the ones in pins, by prefixed
// name. A tool that was added is left out. So is one that has changed or gone, which the
// error names; the others are still returned. The definitions are read only now, so what
// the server says later reaches neither the model nor the schemas.
func Pinned(ctx context.Context, upstream *mcp.ClientSession, prefix string, pins map[string]string, opts ...sink.Option) (tools []gate.Tool, err error) {
	all, reviewErr := Review(ctx, upstream, prefix, opts...)
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		if i := slices.IndexFunc(all, func(t gate.Tool) bool { return t.Name() == name && t.Digest() == pins[name] }); i >= 0 {
			tools = append(tools, all[i])
		} else {
			err = errors.Join(err, fmt.Errorf("mcpgate: the tool %s has changed or gone", name))
		}
	}
	if err != nil {
		err = errors.Join(err, reviewErr)
	}
	return tools, err
}

// forward does not wait for the SDK past the deadline, since its write to a pipe heeds none.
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
		reply := Reply{result.Content, result.StructuredContent}
		if result.IsError {
			return Reply{}, gate.Failf("%s", refuse.Clip(reply.ForModel(), 2000))
		}
		return reply, nil
	}
}
