package genkitgate_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"
	"github.com/firebase/genkit/go/plugins/compat_oai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/genkitgate"
	"github.com/sinksafe/sinksafe/internal/test/adaptertest"
)

func TestTheSharedCases(t *testing.T) {
	inEachWay(t, func(t *testing.T, way func(*genkit.Genkit) generateFunc) {
		adaptertest.Run(t, func(t *testing.T, g *gate.Gate) adaptertest.Agent {
			return agent{g, way(newGenkit(t.Context(), scriptedModel))}
		})
	})
}

func TestWithGenkitsOpenAICompatiblePlugin(t *testing.T) {
	inEachWay(t, func(t *testing.T, way func(*genkit.Genkit) generateFunc) {
		shop := adaptertest.NewShop()
		g := shop.Gate(adaptertest.Policy)
		conv := shop.Begin(g, "alice")
		script := &adaptertest.Script{Turns: []adaptertest.Turn{
			{Calls: []adaptertest.Call{adaptertest.Of("a", "look", 1), {ID: "b", Name: "look", Arguments: `{"i`}}, Finish: "length"},
			{Calls: []adaptertest.Call{adaptertest.Of("c", "look", 1)}, Finish: "max_tokens"},
			{Calls: []adaptertest.Call{adaptertest.Of("d", "look", 1<<53+1)}, Finish: "tool_calls"},
			{Calls: []adaptertest.Call{adaptertest.Of("", "look", 1<<53-1), adaptertest.Of("", "look", 2)}, Finish: "tool_calls"},
			{Calls: []adaptertest.Call{adaptertest.Of("e", "send", 3)}, Finish: "tool_calls"},
		}}
		plugin := &compat_oai.OpenAICompatible{Provider: "mock", APIKey: "none", BaseURL: adaptertest.Serve(t, script)}
		agent := agent{g, way(genkit.Init(t.Context(), genkit.WithPlugins(plugin), genkit.WithDefaultModel("mock/scripted")))}

		outcome := agent.Start(t.Context(), conv)
		require.NoError(t, outcome.Err)
		require.Len(t, outcome.Waiting, 1)
		outcome = agent.Resume(t.Context(), conv, outcome.Stored, map[string]gate.Answer{outcome.Waiting[0].ID: {Approved: true}})

		require.NoError(t, outcome.Err)
		assert.Equal(t, "done", outcome.Text)
		assert.Equal(t, []string{"alice look 9007199254740991", "alice look 2", "alice send 3"}, shop.Runs())
		assert.Contains(t, script.Last().Whole, "None of your last tool calls ran")
		assert.Contains(t, script.Last().Results[0].Content, "cut short")
		assert.Contains(t, script.Last().Results[1].Content, "may have been rounded")
		adaptertest.AssertOffered(t, g.Tools(conv), script.Last())
	})
}

// A scene is Alice's conversation with a script.
type scene struct {
	*adaptertest.Shop
	gate   *gate.Gate
	conv   gate.Conversation
	genkit *genkit.Genkit
	script *adaptertest.Script
	ctx    context.Context
}

func newScene(t *testing.T, calls ...adaptertest.Call) scene {
	s := scene{Shop: adaptertest.NewShop(), genkit: newGenkit(t.Context(), scriptedModel), script: adaptertest.Calling(calls...)}
	s.gate = s.Gate(adaptertest.Policy)
	s.conv = s.Begin(s.gate, "alice")
	s.ctx = s.script.In(t.Context())
	return s
}

func (s scene) guard(inner ...ai.ModelMiddleware) ai.CommonGenOption {
	return ai.WithMiddleware(append([]ai.ModelMiddleware{genkitgate.Middleware(s.gate, s.conv)}, inner...)...)
}

func (s scene) generate(opts ...ai.GenerateOption) (*ai.ModelResponse, error) {
	return genkit.Generate(s.ctx, s.genkit, opts...)
}

func suspensionOf(t *testing.T, err error) (*genkitgate.Suspension, map[string]gate.Answer) {
	suspension, ok := errors.AsType[*genkitgate.Suspension](err)
	require.True(t, ok, err)
	return suspension, map[string]gate.Answer{suspension.Waiting()[0].ID: {Approved: true}}
}

// changing is a middleware that changes what the model returns.
func changing(change func(*ai.ModelResponse) error) ai.ModelMiddleware {
	return func(next ai.ModelFunc) ai.ModelFunc {
		return func(ctx context.Context, request *ai.ModelRequest, stream ai.ModelStreamCallback) (*ai.ModelResponse, error) {
			response, err := next(ctx, request, stream)
			if err != nil {
				return nil, err
			}
			return response, change(response)
		}
	}
}

var prompt = ai.WithPrompt("Help me.")

func TestNoToolRunsAroundTheGate(t *testing.T) {
	s := newScene(t, adaptertest.Of("a", "registered", 1))
	runs := 0
	registered := genkit.DefineTool(s.genkit, "registered", "Is not guarded.", func(*ai.ToolContext, adaptertest.Order) (int, error) {
		runs++
		return runs, nil
	})

	_, err := s.generate(prompt, s.guard(), ai.WithTools(registered))
	assert.ErrorContains(t, err, "around the gate")

	_, err = s.generate(prompt, s.guard())
	require.NoError(t, err)
	assert.Contains(t, s.script.Last().Results[0].Content, "is not available")
	assert.Zero(t, runs)

	_, err = s.generate(prompt)
	require.NoError(t, err)
	assert.Equal(t, 1, runs, "without the middleware, Genkit runs a tool that it never offered")
}

func TestEachFormOfArguments(t *testing.T) {
	for _, test := range []struct {
		name  string
		input any
		told  string
	}{
		{"decoded", map[string]any{"id": 7.0}, "alice look 7"},
		{"decoded and rounded", map[string]any{"id": float64(1 << 53)}, "may have been rounded"},
		{"decoded exactly", map[string]any{"id": json.Number("9007199254740993")}, "alice look 9007199254740993"},
		{"a struct", adaptertest.Order{ID: 1<<53 + 1}, "alice look 9007199254740993"},
		{"text", `{"id":7}`, "alice look 7"},
		{"nothing", nil, "id"},
		{"no JSON value", make(chan int), "JSON"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newScene(t, adaptertest.Of("a", "look", 1))
			var told string
			read := ai.WithStreaming(func(_ context.Context, chunk *ai.ModelResponseChunk) error {
				if chunk.Role != ai.RoleTool {
					return nil
				}
				told = chunk.Content[0].ToolResponse.Output.(string)
				return context.Canceled
			})

			_, err := s.generate(prompt, read, s.guard(changing(func(response *ai.ModelResponse) error {
				response.ToolRequests()[0].Input = test.input
				return nil
			})))

			assert.ErrorIs(t, err, context.Canceled)
			assert.Contains(t, told, test.told)
		})
	}
}

func TestTheStreamAndTheHistoryHaveEachMessage(t *testing.T) {
	s := newScene(t, adaptertest.Of("a", "look", 1))
	var streamed []any
	read := ai.WithStreaming(func(_ context.Context, chunk *ai.ModelResponseChunk) error {
		streamed = append(streamed, chunk.Index, chunk.Role)
		return nil
	})

	response, err := s.generate(prompt, s.guard(), read)

	require.NoError(t, err)
	assert.Equal(t, []any{0, ai.RoleModel, 1, ai.RoleTool, 2, ai.RoleModel}, streamed)
	var roles []ai.Role
	for _, message := range response.History() {
		roles = append(roles, message.Role)
	}
	assert.Equal(t, []ai.Role{ai.RoleUser, ai.RoleModel, ai.RoleTool, ai.RoleModel}, roles)
}

func TestStructuredOutputThroughASuspension(t *testing.T) {
	s := newScene(t, adaptertest.Of("a", "send", 1))
	s.script.Turns = append(s.script.Turns, adaptertest.Turn{Text: `{"id":5}`})
	_, _, err := genkit.GenerateData[adaptertest.Order](s.ctx, s.genkit, ai.WithSystem("Be brief."), prompt, s.guard())
	suspension, answers := suspensionOf(t, err)

	order, _, err := genkit.GenerateData[adaptertest.Order](s.ctx, s.genkit, suspension.Resume(answers), s.guard())

	require.NoError(t, err)
	assert.Equal(t, adaptertest.Order{ID: 5}, *order)
	assert.Contains(t, s.script.Last().Whole, "Be brief.")
}

func TestAPromptIsGuardedToo(t *testing.T) {
	s := newScene(t, adaptertest.Of("a", "send", 1))
	_, err := genkit.DefinePrompt(s.genkit, "help", prompt).Execute(s.ctx, s.guard())
	suspension, answers := suspensionOf(t, err)

	response, err := s.generate(suspension.Resume(answers), s.guard())

	require.NoError(t, err)
	assert.Equal(t, "done", response.Text())
	assert.Equal(t, []string{"alice send 1"}, s.Runs())
}

func TestAResultOutlivesAFailureOfTheModel(t *testing.T) {
	s := newScene(t, adaptertest.Of("a", "send", 1))
	_, err := s.generate(prompt, s.guard())
	suspension, answers := suspensionOf(t, err)
	overloaded := errors.New("overloaded")

	_, err = s.generate(suspension.Resume(answers), s.guard(changing(func(*ai.ModelResponse) error { return overloaded })))
	assert.ErrorIs(t, err, overloaded)
	unfinished, ok := errors.AsType[*genkitgate.Unfinished](err)
	require.True(t, ok)
	_, err = s.generate(ai.WithMessages(unfinished.Messages...), s.guard())

	require.NoError(t, err)
	assert.Equal(t, []adaptertest.Result{{ID: "a", Content: "alice send 1"}}, s.script.Last().Results)
	assert.Len(t, s.Runs(), 1)
}

func TestMaxTurns(t *testing.T) {
	for _, test := range []struct {
		name      string
		max, runs int
		err       string
	}{
		{"enough", 3, 3, ""},
		{"one too few", 2, 2, genkitgate.ErrMaxTurns.Error()},
		{"none", 0, 0, "positive"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newScene(t, adaptertest.Of("", "look", 1))
			s.script.Turns = slices.Repeat(s.script.Turns, 3)

			_, err := s.generate(prompt, ai.WithMiddleware(genkitgate.Middleware(s.gate, s.conv, genkitgate.WithMaxTurns(test.max))))

			assert.Len(t, s.Runs(), test.runs)
			if test.err == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, test.err)
			}
		})
	}
}

func TestAMistakenResumptionUsesNoAnswerUp(t *testing.T) {
	s := newScene(t, adaptertest.Of("a", "send", 1))
	_, err := s.generate(prompt, s.guard())
	suspension, answers := suspensionOf(t, err)
	withUnknown := map[string]gate.Answer{suspension.Waiting()[0].ID: {Approved: true}, "a": {Approved: true}}

	_, err = s.generate(suspension.Resume(withUnknown), s.guard())
	assert.ErrorContains(t, err, `waits under the id "a"`)
	_, err = s.generate(suspension.Resume(answers), prompt, s.guard())
	assert.ErrorContains(t, err, "no new prompt")
	_, err = s.generate(new(genkitgate.Suspension).Resume(nil), s.guard())
	assert.ErrorContains(t, err, "empty")
	_, _ = s.generate(suspension.Resume(answers)) // without the middleware
	assert.Empty(t, s.Runs())

	pendings, err := s.gate.Waiting(s.ctx)
	require.NoError(t, err)
	require.Len(t, pendings, 1)
	assert.NotContains(t, s.script.Last().Whole, pendings[0].Token)
}

func TestAStoredSuspensionKeepsTheSignatureOfReasoning(t *testing.T) {
	s := newScene(t, adaptertest.Of("a", "send", 1))
	signature := []byte{0, 1, 0xFF}
	_, err := s.generate(prompt, s.guard(changing(func(response *ai.ModelResponse) error {
		response.Message.Content = slices.Insert(response.Message.Content, 0, ai.NewReasoningPart("I should send it.", signature))
		return nil
	})))
	suspension, answers := suspensionOf(t, err)

	var loaded genkitgate.Suspension
	require.NoError(t, json.Unmarshal([]byte(asJSON(suspension)), &loaded))
	response, err := s.generate(loaded.Resume(answers), s.guard())

	require.NoError(t, err)
	assert.Equal(t, signature, response.History()[1].Content[0].Metadata["signature"])
}

func TestOtherJSONIsNoSuspension(t *testing.T) {
	for _, document := range []string{
		`{}`, `[]`, `{"messages":[],"replies":[]}`, `{"messages":7,"replies":[{}]}`,
		`{"messages":[null],"replies":[{}]}`, `{"messages":[{"content":[null]}],"replies":[{}]}`,
	} {
		assert.Error(t, json.Unmarshal([]byte(document), new(genkitgate.Suspension)), document)
	}
}

func TestASuspensionWithBrokenArgumentsCanBeStored(t *testing.T) {
	shop := adaptertest.NewShop()
	g := shop.Gate(adaptertest.Policy)
	script := &adaptertest.Script{Turns: []adaptertest.Turn{
		{Calls: []adaptertest.Call{adaptertest.Of("a", "look", 1)}, Finish: "length"},
		{Calls: []adaptertest.Call{adaptertest.Of("b", "send", 2)}},
	}}
	cutting := func(ctx context.Context, request *ai.ModelRequest, stream ai.ModelStreamCallback) (*ai.ModelResponse, error) {
		response, err := scriptedModel(ctx, request, stream)
		if response.FinishReason == ai.FinishReasonLength {
			response.ToolRequests()[0].Input = json.RawMessage(`{"id`)
		}
		return response, err
	}
	model := genkitgate.Middleware(g, shop.Begin(g, "alice"))(cutting)

	_, err := model(script.In(t.Context()), &ai.ModelRequest{}, nil)

	suspension, ok := errors.AsType[*genkitgate.Suspension](err)
	require.True(t, ok, err)
	assert.Contains(t, asJSON(suspension), `"input":{}`)
	assert.Contains(t, asJSON(suspension), `"input":{"id":2}`)
}
