// Package providers compiles the manual's snippets that need a provider's SDK or a framework. It
// is a module of its own, so that those are no dependency of the library.
package providers

import (
	"testing"

	_ "github.com/anthropics/anthropic-sdk-go/v2"
	_ "github.com/openai/openai-go/v3"

	_ "github.com/sinksafe/sinksafe/gate/einogate"
	"github.com/sinksafe/sinksafe/internal/test/manual"
	"github.com/sinksafe/sinksafe/sink/sinktest"
)

const prelude = `package snippets

import (
	"context"
	"errors"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/compose"
	einoschema "github.com/cloudwego/eino/schema"
	"github.com/openai/openai-go/v3"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/einogate"
	"github.com/sinksafe/sinksafe/schema"
)

var (
	ctx  context.Context
	g    *gate.Gate
	conv gate.Conversation

	chatRequest openai.ChatCompletionNewParams
	choice      openai.ChatCompletionChoice
	messages    []openai.ChatCompletionMessageParamUnion

	request anthropic.MessageNewParams
	reply   *anthropic.Message
	turns   []anthropic.MessageParam

	chatModel   model.ToolCallingChatModel
	checkpoints compose.CheckPointStore
	graph       *compose.Graph[[]*einoschema.Message, *einoschema.Message]
	event       *adk.AgentEvent

	question, runID, id string
	bob                 gate.Identity
	show                func(id string, q gate.Question)
)
`

func TestEveryGoSnippetCompiles(t *testing.T) {
	_, snippets := manual.ProviderSnippets() // the module below this one has Genkit's
	for _, source := range manual.SourcesOf(snippets, prelude) {
		sinktest.Compiles(t, source)
	}
}

// Programs that were written before einogate have this in place of a tools node.
const handWrittenEinoNode = `node := compose.InvokableLambda(func(ctx context.Context, m *einoschema.Message) (out []*einoschema.Message, _ error) {
	cut := m.ResponseMeta != nil && slices.Contains([]string{"length", "max_tokens"}, m.ResponseMeta.FinishReason)
	var calls []gate.Call
	for _, c := range m.ToolCalls {
		calls = append(calls, gate.Call{ID: c.ID, Name: c.Function.Name, Arguments: []byte(c.Function.Arguments), CutShort: cut})
	}
	for _, r := range g.CallAll(ctx, conv, calls) {
		out = append(out, einoschema.ToolMessage(r.Content, r.ID))
	}
	return out, nil
})
`

func TestAHandWrittenEinoNodeStillCompiles(t *testing.T) {
	sinktest.Compiles(t, prelude+"func _() {\n"+handWrittenEinoNode+"}\n")
}
