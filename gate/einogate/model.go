package einogate

import (
	"context"
	"errors"
	"slices"

	"github.com/cloudwego/eino/components"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/schema"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/internal/turn"
)

var errOtherTools = errors.New("einogate: a tool that is given to Eino would run around the gate; give it to gate.New")

// Model returns a chat model that is offered the tools of each run's conversation, and no others.
// It gives a new id to a call that has none, or one that another call of its turn has. In the
// history that the model is sent, arguments that are no JSON object become {}.
func Model(g *gate.Gate, chatModel model.BaseChatModel) model.ToolCallingChatModel {
	return guardedModel{gate: g, catalog: new(catalog), inner: chatModel}
}

type guardedModel struct {
	gate    *gate.Gate
	catalog *catalog
	inner   model.BaseChatModel
}

func (m guardedModel) Generate(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.Message, error) {
	opts, err := m.offering(ctx, opts)
	if err != nil {
		return nil, err
	}
	message, err := m.inner.Generate(ctx, sendable(input), opts...)
	if err != nil {
		return nil, err
	}
	return withCalls(message, newCallIDs().begun), nil
}

func (m guardedModel) Stream(ctx context.Context, input []*schema.Message, opts ...model.Option) (*schema.StreamReader[*schema.Message], error) {
	opts, err := m.offering(ctx, opts)
	if err != nil {
		return nil, err
	}
	chunks, err := m.inner.Stream(ctx, sendable(input), opts...)
	if err != nil {
		return nil, err
	}
	ids := newCallIDs()
	convert := func(chunk *schema.Message) (*schema.Message, error) { return withCalls(chunk, ids.streamed), nil }
	return schema.StreamReaderWithConvert(chunks, convert), nil
}

// sendable returns a copy of a history in which the arguments of each call are a JSON object.
func sendable(history []*schema.Message) []*schema.Message {
	withObject := func(call schema.ToolCall) schema.ToolCall {
		if !turn.IsObject([]byte(call.Function.Arguments)) {
			call.Function.Arguments = "{}"
		}
		return call
	}
	copied := make([]*schema.Message, len(history))
	for i, message := range history {
		copied[i] = withCalls(message, withObject)
	}
	return copied
}

// offering returns the options with the conversation's tools, which replace any that are bound to
// the model. It asks the gate each time, so a reload or a revoked grant shows at once.
func (m guardedModel) offering(ctx context.Context, opts []model.Option) ([]model.Option, error) {
	s, err := sessionOf(ctx, m.gate)
	if err != nil {
		return nil, err
	}
	if m.inner == nil {
		return nil, errors.New("einogate: the chat model is nil")
	}
	given := model.GetCommonOptions(nil, opts...)
	if hasOtherTools(given.Tools) || len(given.DeferredTools) > 0 || given.ToolSearchTool != nil {
		return nil, errOtherTools
	}
	infos, err := m.catalog.infos(m.gate.Tools(s.conv))
	if err != nil {
		return nil, err
	}
	return append(slices.Clip(opts), model.WithTools(infos)), nil
}

// WithTools takes none, since the gate says which there are.
func (m guardedModel) WithTools(tools []*schema.ToolInfo) (model.ToolCallingChatModel, error) {
	if hasOtherTools(tools) {
		return nil, errOtherTools
	}
	return m, nil
}

func hasOtherTools(tools []*schema.ToolInfo) bool {
	return slices.ContainsFunc(tools, func(info *schema.ToolInfo) bool { return info.Name != placeholderName })
}

// IsCallbacksEnabled keeps a graph from reporting again what the model reports itself.
func (m guardedModel) IsCallbacksEnabled() bool { return components.IsCallbacksEnabled(m.inner) }

// GetType gives callbacks the model's own name.
func (m guardedModel) GetType() string {
	name, _ := components.GetType(m.inner)
	return name
}
