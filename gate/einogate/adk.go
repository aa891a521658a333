package einogate

import (
	"context"
	"errors"
	"slices"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"

	"github.com/sinksafe/sinksafe/gate"
)

// NewChatModelAgent is adk.NewChatModelAgent with the gate's tools. The agent can have no others,
// so a run fails if an exit tool, a sub-agent or a handler adds one. A handler's wrappers of tool
// calls are not called; use the gate's rules, reviewer and observers.
func NewChatModelAgent(ctx context.Context, g *gate.Gate, config *adk.ChatModelAgentConfig) (*adk.ChatModelAgent, error) {
	if g == nil || config == nil {
		return nil, errors.New("einogate: the agent needs a gate and a config")
	}
	guard := agentHandler{BaseChatModelAgentMiddleware: new(adk.BaseChatModelAgentMiddleware), gate: g, catalog: new(catalog)}
	toolsNode, err := toolsNodeConfig(config.ToolsConfig.ToolsNodeConfig, guard.replyWithEvent)
	if err != nil {
		return nil, err
	}

	guarded := *config
	guarded.ToolsConfig.ToolsNodeConfig = toolsNode
	guarded.Handlers = append(slices.Clip(config.Handlers), guard) // last, to see what the others have done
	return adk.NewChatModelAgent(ctx, &guarded)
}

type agentHandler struct {
	*adk.BaseChatModelAgentMiddleware
	gate    *gate.Gate
	catalog *catalog
}

func (h agentHandler) BeforeAgent(ctx context.Context, run *adk.ChatModelAgentContext) (context.Context, *adk.ChatModelAgentContext, error) {
	if len(run.Tools) > 0 {
		return ctx, nil, errOtherTools
	}
	guarded := *run
	guarded.Tools = []tool.BaseTool{placeholder{h.gate}}
	return ctx, &guarded, nil
}

// WrapModel covers the models of a failover too.
func (h agentHandler) WrapModel(_ context.Context, inner model.BaseChatModel, _ *adk.ModelContext) (model.BaseChatModel, error) {
	return guardedModel{gate: h.gate, catalog: h.catalog, inner: inner}, nil
}

// replyWithEvent also sends the result's event, which the agent does only for tools that it knows.
func (h agentHandler) replyWithEvent(ctx context.Context, _, _ string) (string, error) {
	reply, err := replyToCall(ctx, h.gate)
	if err != nil {
		return "", err
	}
	event := adk.EventFromMessage(toolMessage(reply), nil, schema.Tool, reply.Name)
	return reply.Content, adk.SendEvent(ctx, event)
}

const placeholderName = "sinksafe_placeholder"

// The placeholder is there because an agent without a tool has no tools node. The model is never
// offered it, and a call of it goes to the gate like any other.
type placeholder struct{ gate *gate.Gate }

func (placeholder) Info(context.Context) (*schema.ToolInfo, error) {
	return &schema.ToolInfo{Name: placeholderName}, nil
}

func (p placeholder) InvokableRun(ctx context.Context, _ string, _ ...tool.Option) (string, error) {
	reply, err := replyToCall(ctx, p.gate)
	return reply.Content, err
}
