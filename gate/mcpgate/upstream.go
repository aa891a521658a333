package mcpgate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

const maxUpstreamTools = 10_000

// A Reply is what another server's tool returned. It is untrusted.
type Reply struct {
	Content    []mcp.Content
	Structured any
}

// ForModel returns the text of the reply.
func (r Reply) ForModel() string {
	var parts []string
	for _, c := range r.Content {
		if text, ok := c.(*mcp.TextContent); ok {
			parts = append(parts, text.Text)
		}
	}
	if structured, err := json.Marshal(r.Structured); parts == nil && r.Structured != nil && err == nil {
		return string(structured)
	}
	return strings.Join(parts, "\n")
}

// Review returns all of a server's tools, each named with the prefix, for a person to read
// and to take the Digest of. Serve only what [Pinned] returns. A tool whose schema does not
// compile is left out, and named in the error.
func Review(ctx context.Context, upstream *mcp.ClientSession, prefix string, opts ...sink.Option) (tools []gate.Tool, err error) {
	var problems []error
	for t, err := range upstream.Tools(ctx, nil) {
		if err != nil {
			return nil, fmt.Errorf("mcpgate: %w", err)
		}
		if len(tools)+len(problems) == maxUpstreamTools {
			return nil, fmt.Errorf("mcpgate: the server has more than %d tools", maxUpstreamTools)
		}
		document, _ := json.Marshal(t.InputSchema) // it came from JSON
		s, err := schema.Compile(document)
		if err != nil {
			problems = append(problems, fmt.Errorf("mcpgate: %s: %w", refuse.Quote(t.Name), err))
			continue
		}
		tools = append(tools, gate.Of(sink.NewTool(prefix+t.Name, s, forward(upstream, t.Name), opts...), t.Description))
	}
	return tools, errors.Join(problems...)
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

func forward(upstream *mcp.ClientSession, name string) func(context.Context, json.RawMessage) (Reply, error) {
	return func(ctx context.Context, arguments json.RawMessage) (Reply, error) {
		result, err := upstream.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
		if err != nil {
			return Reply{}, err
		}
		reply := Reply{result.Content, result.StructuredContent}
		if result.IsError {
			return Reply{}, gate.Failf("%s", refuse.Clip(reply.ForModel(), 2000))
		}
		return reply, nil
	}
}
