package genkitgate_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate/genkitgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/adaptertest"
)

// instantModel makes one call, and then repeats its result.
func instantModel(_ context.Context, request *ai.ModelRequest, _ ai.ModelStreamCallback) (*ai.ModelResponse, error) {
	if last := request.Messages[len(request.Messages)-1]; last.Role == ai.RoleTool {
		return &ai.ModelResponse{Message: ai.NewModelTextMessage(last.Content[0].ToolResponse.Output.(string))}, nil
	}
	call := ai.NewToolRequestPart(&ai.ToolRequest{Ref: "a", Name: "look0", Input: map[string]any{"id": 7.0}})
	return &ai.ModelResponse{Message: ai.NewModelMessage(call)}, nil
}

// BenchmarkTurn times a generation with one call, and so two requests to the model.
func BenchmarkTurn(b *testing.B) {
	for _, tools := range []int{1, 10} {
		g, conv := adaptertest.Lookups(tools)
		gk := newGenkit(b.Context(), instantModel)
		var own []ai.ToolRef
		for _, t := range g.Tools(conv) {
			look := func(*ai.ToolContext, adaptertest.Order) (string, error) { return "shipped", nil }
			own = append(own, genkit.DefineTool(gk, t.Name(), t.Description(), look))
		}
		timing := func(option ai.GenerateOption) func(*testing.B) {
			return func(b *testing.B) {
				var answer string
				for b.Loop() {
					answer = must.Get(genkit.GenerateText(b.Context(), gk, prompt, option))
				}
				require.Equal(b, "shipped", answer)
			}
		}
		b.Run(fmt.Sprintf("tools=%d/genkit", tools), timing(ai.WithTools(own...)))
		b.Run(fmt.Sprintf("tools=%d/genkitgate", tools), timing(ai.WithMiddleware(genkitgate.Middleware(g, conv))))
	}
}
