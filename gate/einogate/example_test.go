package einogate_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	einoschema "github.com/cloudwego/eino/schema"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/einogate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// generousModel stands in for a provider's. It asks for a large refund, and repeats the result.
type generousModel struct{ model.BaseChatModel }

func (generousModel) Generate(_ context.Context, input []*einoschema.Message, _ ...model.Option) (*einoschema.Message, error) {
	if last := input[len(input)-1]; last.Role == einoschema.Tool {
		return einoschema.AssistantMessage(last.Content, nil), nil
	}
	call := einoschema.ToolCall{ID: "1", Function: einoschema.FunctionCall{Name: "refund", Arguments: `{"cents": 90000}`}}
	return einoschema.AssistantMessage("", []einoschema.ToolCall{call}), nil
}

func Example() {
	type Refund struct {
		Cents int `json:"cents"`
	}
	refund := gate.Of(sink.NewTool("refund", schema.MustFor[Refund](), func(context.Context, Refund) (string, error) {
		return "done", nil
	}), "Refunds the order.")
	g := gate.Must(gate.MustPolicy(gate.Allow("refund").When(gate.AtMost("cents", 10_000))), []gate.Tool{refund})

	// At start-up.
	ctx := context.Background()
	agent, err := einogate.NewChatModelAgent(ctx, g, &adk.ChatModelAgentConfig{Name: "support", Model: generousModel{}})
	if err != nil {
		log.Fatal(err)
	}
	runner := adk.NewRunner(ctx, adk.RunnerConfig{Agent: agent})

	// For each request.
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(refund.AllowCall()))
	events := runner.Query(einogate.WithConversation(ctx, conv), "My parcel is late.")
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		if event.Err != nil {
			log.Fatal(event.Err)
		}
		if message := event.Output.MessageOutput.Message; message.Role == einoschema.Tool {
			fmt.Println(message.Content)
		}
	}
	// Output: no rule allows this call; cents must be at most 10000
}
