// Package genkit compiles the manual's snippets for Genkit, which does not build in one module with
// Anthropic's SDK.
package genkit

import (
	"testing"

	_ "github.com/firebase/genkit/go/genkit"

	_ "github.com/sinksafe/sinksafe/gate/genkitgate"
	"github.com/sinksafe/sinksafe/internal/test/manual"
	"github.com/sinksafe/sinksafe/sink/sinktest"
)

const prelude = `package snippets

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/genkitgate"
)

var (
	ctx   context.Context
	g     *gate.Gate
	conv  gate.Conversation
	grant capability.Grant
	gk    *genkit.Genkit

	question, id string
	bob          gate.Identity
	saved        []byte
	identityOf   func(context.Context) gate.Identity
	show         func(id string, q gate.Question)
	save         func(any)
)
`

func TestEveryGoSnippetCompiles(t *testing.T) {
	snippets, _ := manual.ProviderSnippets()
	for _, source := range manual.SourcesOf(snippets, prelude) {
		sinktest.Compiles(t, source)
	}
}
