package genkitgate_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/genkitgate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// generousModel stands in for a provider's. It asks for a large refund, and repeats the result.
func generousModel(_ context.Context, request *ai.ModelRequest, _ ai.ModelStreamCallback) (*ai.ModelResponse, error) {
	if last := request.Messages[len(request.Messages)-1]; last.Role == ai.RoleTool {
		return &ai.ModelResponse{Message: ai.NewModelTextMessage(fmt.Sprint(last.Content[0].ToolResponse.Output))}, nil
	}
	call := ai.NewToolRequestPart(&ai.ToolRequest{Name: "refund", Input: map[string]any{"cents": 90_000}})
	return &ai.ModelResponse{Message: ai.NewModelMessage(call)}, nil
}

func Example() {
	type Refund struct {
		Cents int `json:"cents"`
	}
	refund := gate.Of(sink.NewTool("refund", schema.MustFor[Refund](), func(_ context.Context, r Refund) (string, error) {
		return fmt.Sprint("refunded ", r.Cents), nil
	}), "Refunds the order.")
	g := gate.Must(gate.MustPolicy(gate.Confirm("refund")), []gate.Tool{refund}, gate.WithSuspension())

	ctx := context.Background()
	gk := genkit.Init(ctx, genkit.WithDefaultModel("example/generous"))
	genkit.DefineModel(gk, "example/generous", &ai.ModelOptions{Supports: &ai.ModelSupports{Multiturn: true, Tools: true}}, generousModel)

	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(refund.AllowCall()))
	guard := ai.WithMiddleware(genkitgate.Middleware(g, conv))
	text, err := genkit.GenerateText(ctx, gk, ai.WithPrompt("My parcel is late."), guard)

	if suspension, ok := errors.AsType[*genkitgate.Suspension](err); ok {
		waiting := suspension.Waiting()[0]
		fmt.Println(waiting.Question)
		text, err = genkit.GenerateText(ctx, gk, suspension.Resume(map[string]gate.Answer{waiting.ID: {Approved: true}}), guard)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output:
	// Allow refund with these arguments?
	// {
	//   "cents": 90000
	// }
	// refunded 90000
}
