package einogate

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"

	"github.com/sinksafe/sinksafe/gate"
)

// NewReActAgent is react.NewAgent with the gate's tools. Give the config a ToolCallingModel, and
// no ToolsConfig. The agent has no checkpoint store of its own: to resume it, add what its
// ExportGraph returns to a graph that has one.
//
// Unless the config has a StreamToolCallChecker, a streamed turn counts as the answer only once it
// has ended without a call. To show its text sooner, use react.WithMessageFuture.
func NewReActAgent(ctx context.Context, g *gate.Gate, config *react.AgentConfig) (*react.Agent, error) {
	if g == nil || config == nil || config.ToolCallingModel == nil {
		return nil, errors.New("einogate: the agent needs a gate, and a config with a ToolCallingModel")
	}
	guarded := *config
	guarded.ToolCallingModel = Model(g, config.ToolCallingModel)
	if guarded.StreamToolCallChecker == nil {
		guarded.StreamToolCallChecker = hasCalls
	}

	// NewAgent puts a middleware into the config, by which react.WithMessageFuture gets the results.
	handle := func(ctx context.Context, name, arguments string) (string, error) {
		call := &compose.ToolInput{Name: name, Arguments: arguments, CallID: compose.GetToolCallID(ctx)}
		return replyThrough(ctx, g, guarded.ToolsConfig.ToolCallMiddlewares, call)
	}
	var err error
	guarded.ToolsConfig, err = toolsNodeConfig(config.ToolsConfig, handle)
	if err != nil {
		return nil, err
	}
	return react.NewAgent(ctx, &guarded)
}

// hasCalls reads a turn up to its first call, or to its end. Eino's own check stops at the first
// text, and so drops the calls of a model that says what it is about to do.
func hasCalls(_ context.Context, chunks *schema.StreamReader[*schema.Message]) (bool, error) {
	defer chunks.Close()
	for {
		chunk, err := chunks.Recv()
		if errors.Is(err, io.EOF) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		if len(chunk.ToolCalls) > 0 {
			return true, nil
		}
	}
}

// replyThrough applies middlewares, which a tools node does only for tools that it knows.
func replyThrough(ctx context.Context, g *gate.Gate, middlewares []compose.ToolMiddleware, call *compose.ToolInput) (string, error) {
	endpoint := func(ctx context.Context, _ *compose.ToolInput) (*compose.ToolOutput, error) {
		reply, err := replyToCall(ctx, g)
		return &compose.ToolOutput{Result: reply.Content}, err
	}
	for _, middleware := range slices.Backward(middlewares) {
		endpoint = middleware.Invokable(endpoint)
	}
	output, err := endpoint(ctx, call)
	if err != nil {
		return "", err
	}
	return output.Result, nil
}
