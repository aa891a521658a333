package einogate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/einogate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/adaptertest"
)

// This file has the scripted model, and the three ways to use the adapter as adaptertest's agents.

type scriptedModel struct{}

func (m scriptedModel) WithTools([]*schema.ToolInfo) (model.ToolCallingChatModel, error) {
	return m, nil
}

func (scriptedModel) Generate(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.Message, error) {
	turn := adaptertest.Reply(ctx, requestOf(input, model.GetCommonOptions(nil, opts...).Tools))
	message := schema.AssistantMessage(turn.Text, nil)
	for _, call := range turn.Calls {
		message.ToolCalls = append(message.ToolCalls, schema.ToolCall{ID: call.ID, Function: schema.FunctionCall{Name: call.Name, Arguments: call.Arguments}})
	}
	if turn.Finish != "" {
		message.ResponseMeta = &schema.ResponseMeta{FinishReason: turn.Finish}
	}
	return message, nil
}

// Stream sends each call in two fragments that both have its id, and the finish reason last.
func (m scriptedModel) Stream(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	whole := must.Get(m.Generate(ctx, input, opts...))
	chunks := []*schema.Message{schema.AssistantMessage(whole.Content, nil)}
	for i, call := range whole.ToolCalls {
		arguments := call.Function.Arguments
		for _, fragment := range []string{arguments[:len(arguments)/2], arguments[len(arguments)/2:]} {
			call.Index, call.Function.Arguments = &i, fragment
			chunks = append(chunks, schema.AssistantMessage("", []schema.ToolCall{call}))
		}
	}
	return schema.StreamReaderFromArray(append(chunks, &schema.Message{Role: schema.Assistant, ResponseMeta: whole.ResponseMeta})), nil
}

func requestOf(input []*schema.Message, tools []*schema.ToolInfo) adaptertest.Request {
	request := adaptertest.Request{Schemas: map[string]string{}, Descriptions: map[string]string{}, Whole: string(must.Get(json.Marshal(input)))}
	for _, info := range tools {
		request.Schemas[info.Name] = string(must.Get(json.Marshal(must.Get(info.ToJSONSchema()))))
		request.Descriptions[info.Name] = info.Desc
	}
	for _, message := range input {
		if message.Role == schema.Assistant {
			request.Turns++
		}
		if message.Role == schema.Tool {
			request.Results = append(request.Results, adaptertest.Result{ID: message.ToolCallID, Content: message.Content})
		}
		for _, call := range message.ToolCalls {
			request.Calls = append(request.Calls, adaptertest.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
	}
	return request
}

// checkpoints is a store with one for each run, which the run's context points to.
type checkpoints struct{}

func (checkpoints) Get(ctx context.Context, _ string) ([]byte, bool, error) {
	stored := *ctx.Value(checkpoints{}).(*[]byte)
	return stored, stored != nil, nil
}

func (checkpoints) Set(ctx context.Context, _ string, checkpoint []byte) error {
	*ctx.Value(checkpoints{}).(*[]byte) = checkpoint
	return nil
}

func runContext(ctx context.Context, conv gate.Conversation, stored *[]byte) context.Context {
	if conv != (gate.Conversation{}) {
		ctx = einogate.WithConversation(ctx, conv)
	}
	return context.WithValue(ctx, checkpoints{}, stored)
}

func asData(answers map[string]gate.Answer) map[string]any {
	data := map[string]any{}
	for id, answer := range answers {
		data[id] = answer
	}
	return data
}

func suspended(interrupts []*compose.InterruptCtx, stored []byte, printed string) adaptertest.Outcome {
	outcome := adaptertest.Outcome{Stored: stored, Printed: printed}
	for _, interrupt := range interrupts {
		waiting := interrupt.Info.(einogate.Waiting)
		outcome.Waiting = append(outcome.Waiting, adaptertest.Waiting{ID: interrupt.ID, Question: waiting.Question, Code: waiting.Code})
		for ; interrupt != nil; interrupt = interrupt.Parent {
			outcome.Printed += fmt.Sprintf("%+v", interrupt.Info)
		}
	}
	return outcome
}

type messages = []*schema.Message

var question = messages{schema.UserMessage("Help me.")}

type graphAgent struct {
	compose.Runnable[messages, *schema.Message]
	streams bool
}

func (a graphAgent) Start(ctx context.Context, conv gate.Conversation) adaptertest.Outcome {
	return a.run(ctx, conv, nil, question)
}

func (a graphAgent) Resume(ctx context.Context, conv gate.Conversation, stored []byte, answers map[string]gate.Answer) adaptertest.Outcome {
	return a.run(compose.BatchResumeWithData(ctx, asData(answers)), conv, stored, nil)
}

func (a graphAgent) run(ctx context.Context, conv gate.Conversation, stored []byte, input messages) adaptertest.Outcome {
	answer, err := a.answer(runContext(ctx, conv, &stored), input)
	if info, ok := compose.ExtractInterruptInfo(err); ok {
		return suspended(info.InterruptContexts, stored, err.Error())
	}
	if err != nil {
		return adaptertest.Outcome{Err: err}
	}
	return adaptertest.Outcome{Text: answer.Content}
}

func (a graphAgent) answer(ctx context.Context, input messages) (*schema.Message, error) {
	if !a.streams {
		return a.Invoke(ctx, input, compose.WithCheckPointID("1"))
	}
	chunks, err := a.Stream(ctx, input, compose.WithCheckPointID("1"))
	if err != nil {
		return nil, err
	}
	return schema.ConcatMessageStream(chunks)
}

type history struct{ Messages messages }

func init() { schema.RegisterName[*history]("einogate_test_history") }

// loop compiles a graph that goes between a model and what addTools adds as "tools".
func loop(t testing.TB, chatModel model.BaseChatModel, addTools func(*compose.Graph[messages, *schema.Message]) error) compose.Runnable[messages, *schema.Message] {
	graph := compose.NewGraph[messages, *schema.Message](compose.WithGenLocalState(func(context.Context) *history { return new(history) }))
	before := compose.WithStatePreHandler(func(_ context.Context, input messages, h *history) (messages, error) {
		h.Messages = append(h.Messages, input...)
		return h.Messages, nil
	})
	after := compose.WithStatePostHandler(func(_ context.Context, output *schema.Message, h *history) (*schema.Message, error) {
		h.Messages = append(h.Messages, output)
		return output, nil
	})
	next := func(_ context.Context, message *schema.Message) (string, error) {
		if len(message.ToolCalls) > 0 {
			return "tools", nil
		}
		return compose.END, nil
	}
	require.NoError(t, graph.AddChatModelNode("model", chatModel, before, after))
	require.NoError(t, addTools(graph))
	require.NoError(t, graph.AddEdge(compose.START, "model"))
	require.NoError(t, graph.AddBranch("model", compose.NewGraphBranch(next, map[string]bool{"tools": true, compose.END: true})))
	require.NoError(t, graph.AddEdge("tools", "model"))
	return must.Get(graph.Compile(t.Context(), compose.WithCheckPointStore(checkpoints{})))
}

func guardedLoop(t testing.TB, g *gate.Gate, chatModel model.BaseChatModel) compose.Runnable[messages, *schema.Message] {
	return loop(t, einogate.Model(g, chatModel), func(graph *compose.Graph[messages, *schema.Message]) error {
		return graph.AddLambdaNode("tools", einogate.Node(g))
	})
}

type adkAgent struct{ *adk.Runner }

func (a adkAgent) Start(ctx context.Context, conv gate.Conversation) adaptertest.Outcome {
	var stored []byte
	return outcomeOf(a.Run(runContext(ctx, conv, &stored), question, adk.WithCheckPointID("1")), &stored)
}

func (a adkAgent) Resume(ctx context.Context, conv gate.Conversation, stored []byte, answers map[string]gate.Answer) adaptertest.Outcome {
	events, err := a.ResumeWithParams(runContext(ctx, conv, &stored), "1", &adk.ResumeParams{Targets: asData(answers)})
	if err != nil {
		return adaptertest.Outcome{Err: err}
	}
	return outcomeOf(events, &stored)
}

func outcomeOf(events *adk.AsyncIterator[*adk.AgentEvent], stored *[]byte) (outcome adaptertest.Outcome) {
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		switch {
		case event.Err != nil:
			outcome = adaptertest.Outcome{Err: event.Err}
		case event.Action != nil && event.Action.Interrupted != nil:
			outcome = suspended(event.Action.Interrupted.InterruptContexts, nil, "")
		default:
			outcome = adaptertest.Outcome{Text: must.Get(event.Output.MessageOutput.GetMessage()).Content}
		}
	}
	outcome.Stored = *stored
	return outcome
}

type builder func(t *testing.T, g *gate.Gate, chatModel model.ToolCallingChatModel, streams bool) adaptertest.Agent

func buildGraph(t *testing.T, g *gate.Gate, chatModel model.ToolCallingChatModel, streams bool) adaptertest.Agent {
	return graphAgent{guardedLoop(t, g, chatModel), streams}
}

func buildReAct(t *testing.T, g *gate.Gate, chatModel model.ToolCallingChatModel, streams bool) adaptertest.Agent {
	agent := must.Get(einogate.NewReActAgent(t.Context(), g, &react.AgentConfig{ToolCallingModel: chatModel}))
	graph, options := agent.ExportGraph()
	chain := compose.NewChain[messages, *schema.Message]().AppendGraph(graph, options...)
	return graphAgent{must.Get(chain.Compile(t.Context(), compose.WithCheckPointStore(checkpoints{}))), streams}
}

func buildADK(t *testing.T, g *gate.Gate, chatModel model.ToolCallingChatModel, streams bool) adaptertest.Agent {
	agent := must.Get(einogate.NewChatModelAgent(t.Context(), g, &adk.ChatModelAgentConfig{Name: "support", Model: chatModel}))
	return adkAgent{adk.NewRunner(t.Context(), adk.RunnerConfig{Agent: agent, EnableStreaming: streams, CheckPointStore: checkpoints{}})}
}

// inEachWay runs a test with each kind of agent, streaming and not.
func inEachWay(t *testing.T, test func(t *testing.T, build func(*testing.T, *gate.Gate, model.ToolCallingChatModel) adaptertest.Agent)) {
	for _, way := range []struct {
		name    string
		build   builder
		streams bool
	}{
		{"graph", buildGraph, false},
		{"graph streaming", buildGraph, true},
		{"react", buildReAct, false},
		{"react streaming", buildReAct, true},
		{"adk", buildADK, false},
		{"adk streaming", buildADK, true},
	} {
		t.Run(way.name, func(t *testing.T) {
			test(t, func(t *testing.T, g *gate.Gate, chatModel model.ToolCallingChatModel) adaptertest.Agent {
				return way.build(t, g, chatModel, way.streams)
			})
		})
	}
}
