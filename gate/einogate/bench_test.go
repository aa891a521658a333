package einogate_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate/einogate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/adaptertest"
)

// instantModel makes one call, and then repeats its result.
type instantModel struct{ scriptedModel }

func (m instantModel) WithTools([]*schema.ToolInfo) (model.ToolCallingChatModel, error) {
	return m, nil
}

func (instantModel) Generate(_ context.Context, input messages, _ ...model.Option) (*schema.Message, error) {
	if last := input[len(input)-1]; last.Role == schema.Tool {
		return schema.AssistantMessage(last.Content, nil), nil
	}
	return schema.AssistantMessage("", []schema.ToolCall{{ID: "a", Function: schema.FunctionCall{Name: "look0", Arguments: `{"id":7}`}}}), nil
}

// BenchmarkTurn times a run of the ReAct agent with one call, and so two requests to the model.
func BenchmarkTurn(b *testing.B) {
	for _, tools := range []int{1, 10} {
		g, conv := adaptertest.Lookups(tools)
		ctx := einogate.WithConversation(b.Context(), conv)
		var own []tool.BaseTool
		for _, t := range g.Tools(conv) {
			look := func(context.Context, adaptertest.Order) (string, error) { return "shipped", nil }
			own = append(own, must.Get(utils.InferTool(t.Name(), t.Description(), look)))
		}
		timing := func(agent *react.Agent) func(*testing.B) {
			return func(b *testing.B) {
				var answer *schema.Message
				for b.Loop() {
					answer = must.Get(agent.Generate(ctx, question))
				}
				require.Equal(b, "shipped", answer.Content)
			}
		}
		unguarded := &react.AgentConfig{ToolCallingModel: instantModel{}, ToolsConfig: compose.ToolsNodeConfig{Tools: own}}
		guarded := &react.AgentConfig{ToolCallingModel: instantModel{}}
		b.Run(fmt.Sprintf("tools=%d/eino", tools), timing(must.Get(react.NewAgent(ctx, unguarded))))
		b.Run(fmt.Sprintf("tools=%d/einogate", tools), timing(must.Get(einogate.NewReActAgent(ctx, g, guarded))))
	}
}
