package genkitgate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/genkitgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/adaptertest"
)

// This file has the scripted model, and the ways to use the adapter as adaptertest's agents.

var supports = &ai.ModelOptions{Supports: &ai.ModelSupports{Multiturn: true, Tools: true, SystemRole: true}}

// newGenkit returns one whose default model is the function.
func newGenkit(ctx context.Context, model ai.ModelFunc) *genkit.Genkit {
	gk := genkit.Init(ctx, genkit.WithDefaultModel("test/model"))
	genkit.DefineModel(gk, "test/model", supports, model)
	return gk
}

// scriptedModel leaves arguments as they were written, as the plugin for Anthropic does.
func scriptedModel(ctx context.Context, request *ai.ModelRequest, stream ai.ModelStreamCallback) (*ai.ModelResponse, error) {
	turn := adaptertest.Reply(ctx, requestOf(request))
	message := &ai.Message{Role: ai.RoleModel}
	if turn.Text != "" {
		message.Content = append(message.Content, ai.NewTextPart(turn.Text))
	}
	for _, call := range turn.Calls {
		var input any = call.Arguments
		if json.Valid([]byte(call.Arguments)) {
			input = json.RawMessage(call.Arguments)
		}
		message.Content = append(message.Content, ai.NewToolRequestPart(&ai.ToolRequest{Ref: call.ID, Name: call.Name, Input: input}))
	}
	if stream != nil {
		if err := stream(ctx, &ai.ModelResponseChunk{Content: message.Content}); err != nil {
			return nil, err
		}
	}
	return &ai.ModelResponse{Message: message, FinishReason: ai.FinishReason(turn.Finish)}, nil
}

func requestOf(given *ai.ModelRequest) adaptertest.Request {
	request := adaptertest.Request{Schemas: map[string]string{}, Descriptions: map[string]string{}, Whole: asJSON(given)}
	for _, tool := range given.Tools {
		request.Schemas[tool.Name] = asJSON(tool.InputSchema)
		request.Descriptions[tool.Name] = tool.Description
	}
	for _, message := range given.Messages {
		if message.Role == ai.RoleModel {
			request.Turns++
		}
		for _, part := range message.Content {
			if call := part.ToolRequest; call != nil {
				arguments, isText := call.Input.(string)
				if !isText {
					arguments = asJSON(call.Input)
				}
				request.Calls = append(request.Calls, adaptertest.Call{ID: call.Ref, Name: call.Name, Arguments: arguments})
			}
			if result := part.ToolResponse; result != nil {
				request.Results = append(request.Results, adaptertest.Result{ID: result.Ref, Content: fmt.Sprint(result.Output)})
			}
		}
	}
	return request
}

func asJSON(value any) string { return string(must.Get(json.Marshal(value))) }

type generateFunc func(ctx context.Context, opts ...ai.GenerateOption) (string, error)

type agent struct {
	gate     *gate.Gate
	generate generateFunc
}

func (a agent) Start(ctx context.Context, conv gate.Conversation) adaptertest.Outcome {
	return a.run(ctx, conv, ai.WithPrompt("Help me."))
}

func (a agent) Resume(ctx context.Context, conv gate.Conversation, stored []byte, answers map[string]gate.Answer) adaptertest.Outcome {
	var suspension genkitgate.Suspension
	if err := json.Unmarshal(stored, &suspension); err != nil {
		return adaptertest.Outcome{Err: err}
	}
	return a.run(ctx, conv, suspension.Resume(answers))
}

func (a agent) run(ctx context.Context, conv gate.Conversation, messages ai.GenerateOption) adaptertest.Outcome {
	text, err := a.generate(ctx, messages, ai.WithMiddleware(genkitgate.Middleware(a.gate, conv)))
	suspension, ok := errors.AsType[*genkitgate.Suspension](err)
	if !ok {
		return adaptertest.Outcome{Text: text, Err: err}
	}
	outcome := adaptertest.Outcome{Stored: []byte(asJSON(suspension)), Printed: fmt.Sprintf("%+v %+v", err, suspension.Waiting())}
	for _, waiting := range suspension.Waiting() {
		outcome.Waiting = append(outcome.Waiting, adaptertest.Waiting{ID: waiting.ID, Question: waiting.Question, Code: waiting.Code})
	}
	return outcome
}

func plainly(gk *genkit.Genkit) generateFunc {
	return func(ctx context.Context, opts ...ai.GenerateOption) (string, error) {
		return genkit.GenerateText(ctx, gk, opts...)
	}
}

func streaming(gk *genkit.Genkit) generateFunc {
	return func(ctx context.Context, opts ...ai.GenerateOption) (text string, _ error) {
		for value, err := range genkit.GenerateStream(ctx, gk, opts...) {
			if err != nil {
				return "", err
			}
			if !value.Done {
				text += value.Chunk.Text()
			}
		}
		return text, nil
	}
}

func inAFlow(gk *genkit.Genkit) generateFunc {
	type optionsKey struct{}
	flow := genkit.DefineFlow(gk, "support", func(ctx context.Context, _ string) (string, error) {
		return genkit.GenerateText(ctx, gk, ctx.Value(optionsKey{}).([]ai.GenerateOption)...)
	})
	return func(ctx context.Context, opts ...ai.GenerateOption) (string, error) {
		return flow.Run(context.WithValue(ctx, optionsKey{}, opts), "")
	}
}

func inEachWay(t *testing.T, test func(t *testing.T, way func(*genkit.Genkit) generateFunc)) {
	t.Run("generate", func(t *testing.T) { test(t, plainly) })
	t.Run("streaming", func(t *testing.T) { test(t, streaming) })
	t.Run("flow", func(t *testing.T) { test(t, inAFlow) })
}
