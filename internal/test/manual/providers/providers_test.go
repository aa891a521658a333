// Package providers compiles the manual's snippets that need a provider's SDK. It is a module
// of its own, so that the SDKs are no dependency of the library.
package providers

import (
	"testing"

	_ "github.com/anthropics/anthropic-sdk-go/v2"
	_ "github.com/cloudwego/eino/compose"
	_ "github.com/openai/openai-go/v3"

	"github.com/sinksafe/sinksafe/internal/test/manual"
	"github.com/sinksafe/sinksafe/sink/sinktest"
)

const prelude = `package snippets

import (
	"context"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/cloudwego/eino/compose"
	einoschema "github.com/cloudwego/eino/schema"
	"github.com/openai/openai-go/v3"

	"github.com/sinksafe/sinksafe/gate"
)

var (
	ctx  context.Context
	g    *gate.Gate
	conv gate.Conversation

	choice   openai.ChatCompletionChoice
	messages []openai.ChatCompletionMessageParamUnion

	reply *anthropic.Message
	turns []anthropic.MessageParam
)
`

func TestEveryGoSnippetCompiles(t *testing.T) {
	for _, source := range manual.Sources("docs/providers.md", prelude) {
		sinktest.Compiles(t, source)
	}
}
