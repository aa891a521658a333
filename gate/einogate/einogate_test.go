package einogate_test

import (
	"context"
	"testing"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/einogate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/adaptertest"
	sinkschema "github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

type modelBuilder = func(*testing.T, *gate.Gate, model.ToolCallingChatModel) adaptertest.Agent

func TestTheSharedCases(t *testing.T) {
	inEachWay(t, func(t *testing.T, build modelBuilder) {
		adaptertest.Run(t, func(t *testing.T, g *gate.Gate) adaptertest.Agent { return build(t, g, scriptedModel{}) })
	})
}

func TestWithEinosOpenAIModel(t *testing.T) {
	inEachWay(t, func(t *testing.T, build modelBuilder) {
		shop := adaptertest.NewShop()
		g := shop.Gate(adaptertest.Policy)
		conv := shop.Begin(g, "alice")
		script := &adaptertest.Script{Turns: []adaptertest.Turn{
			{Calls: []adaptertest.Call{adaptertest.Of("a", "look", 1), {ID: "b", Name: "look", Arguments: `{"i`}}, Finish: "length"},
			{Calls: []adaptertest.Call{adaptertest.Of("", "look", 1<<53+1), adaptertest.Of("", "look", 2)}, Finish: "tool_calls"},
			{Calls: []adaptertest.Call{adaptertest.Of("c", "send", 3)}, Finish: "tool_calls"},
		}}
		config := &openai.ChatModelConfig{BaseURL: adaptertest.Serve(t, script), APIKey: "none", Model: "scripted"}
		agent := build(t, g, must.Get(openai.NewChatModel(t.Context(), config)))

		outcome := agent.Start(t.Context(), conv)
		require.NoError(t, outcome.Err)
		require.Len(t, outcome.Waiting, 1)
		outcome = agent.Resume(t.Context(), conv, outcome.Stored, map[string]gate.Answer{outcome.Waiting[0].ID: {Approved: true}})

		require.NoError(t, outcome.Err)
		assert.Equal(t, "done", outcome.Text)
		assert.Equal(t, []string{"alice look 9007199254740993", "alice look 2", "alice send 3"}, shop.Runs())
		assert.Contains(t, script.Last().Results[0].Content, "cut short")
		adaptertest.AssertOffered(t, g.Tools(conv), script.Last())
	})
}

// einoTool is one of Eino's own, which counts its runs.
func einoTool(name string, runs *int) tool.BaseTool {
	return must.Get(utils.InferTool(name, "Is not guarded.", func(context.Context, adaptertest.Order) (string, error) {
		*runs++
		return "ran", nil
	}))
}

func TestNoToolRunsAroundTheGate(t *testing.T) {
	g := adaptertest.NewShop().Gate(adaptertest.Policy)
	runs := 0
	own := einoTool("wipe", &runs)
	withOwn := compose.ToolsNodeConfig{Tools: []tool.BaseTool{own}}
	reAct := must.Get(einogate.NewReActAgent(t.Context(), g, &react.AgentConfig{ToolCallingModel: scriptedModel{}}))
	runADK := func(ctx context.Context, config adk.ChatModelAgentConfig) error {
		config.Name, config.Model = "support", scriptedModel{}
		guarded, err := einogate.NewChatModelAgent(ctx, g, &config)
		if err != nil {
			return err
		}
		return outcomeOf(adk.NewRunner(ctx, adk.RunnerConfig{Agent: guarded}).Run(ctx, question), new([]byte)).Err
	}

	for _, test := range []struct {
		name string
		run  func(ctx context.Context) error
	}{
		{"in react's config", func(ctx context.Context) error {
			_, err := einogate.NewReActAgent(ctx, g, &react.AgentConfig{ToolCallingModel: scriptedModel{}, ToolsConfig: withOwn})
			return err
		}},
		{"offered for one run", func(ctx context.Context) error {
			_, err := reAct.Generate(ctx, question, must.Get(react.WithTools(ctx, own))...)
			return err
		}},
		{"put into the tools node for one run", func(ctx context.Context) error {
			_, err := reAct.Generate(ctx, question, agent.WithComposeOptions(compose.WithToolsNodeOption(compose.WithToolList(own))))
			return err
		}},
		{"bound to the model", func(ctx context.Context) error {
			_, err := einogate.Model(g, scriptedModel{}).WithTools([]*schema.ToolInfo{must.Get(own.Info(ctx))})
			return err
		}},
		{"in adk's config", func(ctx context.Context) error {
			return runADK(ctx, adk.ChatModelAgentConfig{ToolsConfig: adk.ToolsConfig{ToolsNodeConfig: withOwn}})
		}},
		{"as the exit tool", func(ctx context.Context) error { return runADK(ctx, adk.ChatModelAgentConfig{Exit: own}) }},
		{"added by a handler", func(ctx context.Context) error {
			return runADK(ctx, adk.ChatModelAgentConfig{Handlers: []adk.ChatModelAgentMiddleware{addingHandler{tool: own}}})
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New())
			ctx := einogate.WithConversation(adaptertest.Calling(adaptertest.Of("a", "wipe", 1)).In(t.Context()), conv)
			assert.ErrorContains(t, test.run(ctx), "around the gate")
			assert.Zero(t, runs)
		})
	}
}

type addingHandler struct {
	*adk.BaseChatModelAgentMiddleware
	tool tool.BaseTool
}

func (h addingHandler) BeforeAgent(ctx context.Context, run *adk.ChatModelAgentContext) (context.Context, *adk.ChatModelAgentContext, error) {
	run.Tools = append(run.Tools, h.tool)
	return ctx, run, nil
}

func TestAConfigThatWouldBeIgnoredIsAnError(t *testing.T) {
	g := adaptertest.NewShop().Gate(adaptertest.Policy)
	withMiddleware := compose.ToolsNodeConfig{ToolCallMiddlewares: []compose.ToolMiddleware{{}}}

	_, err := einogate.NewReActAgent(t.Context(), g, &react.AgentConfig{ToolCallingModel: scriptedModel{}, ToolsConfig: withMiddleware})
	assert.ErrorContains(t, err, "leave the tools node's configuration empty")
	_, err = einogate.NewReActAgent(t.Context(), g, &react.AgentConfig{})
	assert.ErrorContains(t, err, "ToolCallingModel")
	_, err = einogate.NewChatModelAgent(t.Context(), nil, &adk.ChatModelAgentConfig{Model: scriptedModel{}})
	assert.ErrorContains(t, err, "needs a gate")
}

func TestEachResultIsOneEventOfTheAgent(t *testing.T) {
	shop := adaptertest.NewShop()
	g := shop.Gate(adaptertest.Policy.DroppingRefused())
	script := adaptertest.Calling(adaptertest.Of("a", "look", 1), adaptertest.Of("b", "sinksafe_placeholder", 2), adaptertest.Of("c", "nonesuch", 3))
	ctx := einogate.WithConversation(script.In(t.Context()), shop.Begin(g, "alice"))

	var results []adaptertest.Result
	events := buildADK(t, g, scriptedModel{}, false).(adkAgent).Run(ctx, question)
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		require.NoError(t, event.Err)
		if message := event.Output.MessageOutput.Message; message.Role == schema.Tool {
			results = append(results, adaptertest.Result{ID: message.ToolCallID, Content: message.Content})
		}
	}

	require.Len(t, results, 3)
	assert.Equal(t, script.Last().Results, results)
	assert.Contains(t, results[1].Content, "is not available")
}

func TestTheReActAgentsFutureHasEachResult(t *testing.T) {
	shop := adaptertest.NewShop()
	g := shop.Gate(adaptertest.Policy)
	script := adaptertest.Calling(adaptertest.Of("a", "look", 1), adaptertest.Of("b", "refund", 2))
	ctx := einogate.WithConversation(script.In(t.Context()), shop.Begin(g, "alice"))
	reAct := must.Get(einogate.NewReActAgent(ctx, g, &react.AgentConfig{ToolCallingModel: scriptedModel{}}))
	option, future := react.WithMessageFuture()

	_, err := reAct.Generate(ctx, question, option)
	require.NoError(t, err)

	var contents []string
	history := future.GetMessages()
	for message, ok, _ := history.Next(); ok; message, ok, _ = history.Next() {
		contents = append(contents, message.Content)
	}
	assert.Equal(t, []string{"", "alice look 1", "alice refund 2", "done"}, contents)
}

func TestAGuardedAgentIsResumedWithinAWorkflow(t *testing.T) {
	shop := adaptertest.NewShop()
	g := shop.Gate(adaptertest.Policy)
	ctx := adaptertest.Calling(adaptertest.Of("a", "send", 1)).In(t.Context())
	guarded := must.Get(einogate.NewChatModelAgent(ctx, g, &adk.ChatModelAgentConfig{Name: "support", Description: "Helps.", Model: scriptedModel{}}))
	sequence := must.Get(adk.NewSequentialAgent(ctx, &adk.SequentialAgentConfig{Name: "steps", SubAgents: []adk.Agent{guarded}}))
	workflow := adkAgent{adk.NewRunner(ctx, adk.RunnerConfig{Agent: sequence, CheckPointStore: checkpoints{}})}

	outcome := workflow.Start(ctx, shop.Begin(g, "alice"))
	require.NoError(t, outcome.Err)
	outcome = workflow.Resume(ctx, shop.Begin(g, "alice"), outcome.Stored, map[string]gate.Answer{outcome.Waiting[0].ID: {Approved: true}})

	assert.Equal(t, "done", outcome.Text)
	assert.Equal(t, []string{"alice send 1"}, shop.Runs())
}

func TestAKeyNamesOneCallForAsLongAsItWaits(t *testing.T) {
	shop := adaptertest.NewShop()
	g := shop.Gate(adaptertest.Policy)
	script := &adaptertest.Script{Turns: []adaptertest.Turn{
		{Calls: []adaptertest.Call{adaptertest.Of("a", "send", 1), adaptertest.Of("b", "send", 2)}},
		{Calls: []adaptertest.Call{adaptertest.Of("a", "send", 3)}},
	}}
	ctx := runContext(script.In(t.Context()), shop.Begin(g, "alice"), new([]byte))
	graph := graphAgent{Runnable: guardedLoop(t, g, scriptedModel{})}
	run := func(ctx context.Context, input messages) []*compose.InterruptCtx {
		_, err := graph.answer(ctx, input)
		info, ok := compose.ExtractInterruptInfo(err)
		require.True(t, ok, err)
		return info.InterruptContexts
	}
	keyOf := func(interrupt *compose.InterruptCtx) string { return interrupt.Info.(einogate.Waiting).Key }
	yes := gate.Answer{Approved: true}

	both := run(ctx, question)
	second := run(compose.ResumeWithData(ctx, both[0].ID, yes), nil)
	later := run(compose.ResumeWithData(ctx, second[0].ID, yes), nil)

	assert.Equal(t, keyOf(both[1]), keyOf(second[0]))
	assert.NotContains(t, []string{keyOf(both[1]), keyOf(later[0])}, keyOf(both[0]))
	assert.Equal(t, []string{"alice send 1", "alice send 2"}, shop.Runs())
}

func TestOnlyAnAnswerResumesACall(t *testing.T) {
	for _, test := range []struct {
		name string
		data any
		runs []string
	}{
		{"no data", nil, nil},
		{"true", true, nil},
		{"a nil pointer", (*gate.Answer)(nil), nil},
		{"a pointer to an answer", &gate.Answer{Approved: true}, []string{"alice send 1"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			shop := adaptertest.NewShop()
			g := shop.Gate(adaptertest.Policy)
			ctx := adaptertest.Calling(adaptertest.Of("a", "send", 1)).In(t.Context())
			graph := graphAgent{Runnable: guardedLoop(t, g, scriptedModel{})}
			first := graph.Start(ctx, shop.Begin(g, "alice"))

			second := graph.run(compose.ResumeWithData(ctx, first.Waiting[0].ID, test.data), shop.Begin(g, "alice"), first.Stored, nil)

			assert.Equal(t, test.runs, shop.Runs())
			if test.runs == nil {
				require.Len(t, second.Waiting, 1)
				assert.Equal(t, sinksafe.CodeInvalidValue, second.Waiting[0].Code)
			}
		})
	}
}

func TestTheNodeAloneKeepsIdsAndNeedsAConversation(t *testing.T) {
	shop := adaptertest.NewShop()
	g := shop.Gate(adaptertest.Policy)
	node := must.Get(compose.NewChain[*schema.Message, messages]().AppendLambda(einogate.Node(g)).Compile(t.Context()))
	turn := schema.AssistantMessage("", []schema.ToolCall{
		{Function: schema.FunctionCall{Name: "look", Arguments: `{"id":1}`}},
		{Function: schema.FunctionCall{Name: "refund", Arguments: `{"id":2}`}},
	})
	ctx := einogate.WithConversation(t.Context(), shop.Begin(g, "alice"))

	_, err := node.Invoke(t.Context(), turn)
	assert.ErrorContains(t, err, "there is no conversation")
	_, err = node.Invoke(ctx, &schema.Message{Role: schema.User, ToolCalls: turn.ToolCalls})
	assert.ErrorContains(t, err, "not a message of the model's")
	assert.Empty(t, shop.Runs())

	results, err := node.Invoke(ctx, turn)
	require.NoError(t, err)
	assert.Equal(t, messages{
		schema.ToolMessage("alice look 1", "", schema.WithToolName("look")),
		schema.ToolMessage("alice refund 2", "", schema.WithToolName("refund")),
	}, results)
}

func TestAToolDoesNotInheritTheConversation(t *testing.T) {
	var g *gate.Gate
	var nested error
	delegate := gate.Of(sink.NewTool("delegate", sinkschema.MustFor[struct{}](), func(ctx context.Context, _ struct{}) (string, error) {
		_, nested = einogate.Model(g, scriptedModel{}).Generate(ctx, question)
		return "", nil
	}), "Runs another agent.").Using()
	g = gate.Must(gate.MustPolicy(gate.Allow("delegate")), []gate.Tool{delegate})
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(delegate.AllowCall()))
	ctx := adaptertest.Calling(adaptertest.Call{ID: "a", Name: "delegate"}).In(t.Context())

	outcome := buildGraph(t, g, scriptedModel{}, false).Start(ctx, conv)

	require.NoError(t, outcome.Err)
	assert.ErrorContains(t, nested, "there is no conversation")
}

func TestCallsThatFollowTextAreRun(t *testing.T) {
	inEachWay(t, func(t *testing.T, build modelBuilder) {
		shop := adaptertest.NewShop()
		g := shop.Gate(adaptertest.Policy)
		script := &adaptertest.Script{Turns: []adaptertest.Turn{{Text: "I will look.", Calls: []adaptertest.Call{adaptertest.Of("a", "look", 1)}}}}

		outcome := build(t, g, scriptedModel{}).Start(script.In(t.Context()), shop.Begin(g, "alice"))

		require.NoError(t, outcome.Err)
		assert.Equal(t, "done", outcome.Text)
		assert.Equal(t, []string{"alice look 1"}, shop.Runs())
	})
}

// A pipedModel streams what the test sends it.
type pipedModel struct {
	scriptedModel
	chunks *schema.StreamReader[*schema.Message]
}

func (m pipedModel) Stream(context.Context, messages, ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	return m.chunks, nil
}

func TestAReActAgentsTextCanBeReadBeforeItsTurnEnds(t *testing.T) {
	shop := adaptertest.NewShop()
	g := shop.Gate(adaptertest.Policy)
	chunks, sender := schema.Pipe[*schema.Message](1)
	reAct := must.Get(einogate.NewReActAgent(t.Context(), g, &react.AgentConfig{ToolCallingModel: pipedModel{chunks: chunks}}))
	option, future := react.WithMessageFuture()
	ended := make(chan error)
	go func() {
		_, err := reAct.Stream(einogate.WithConversation(t.Context(), shop.Begin(g, "alice")), question, option)
		ended <- err
	}()

	sender.Send(schema.AssistantMessage("So far", nil), nil)
	turn, _, err := future.GetMessageStreams().Next()
	require.NoError(t, err)
	assert.Equal(t, "So far", must.Get(turn.Recv()).Content)

	sender.Send(nil, assert.AnError)
	sender.Close()
	assert.ErrorIs(t, <-ended, assert.AnError, "a stream that breaks is not taken for an answer")
}
