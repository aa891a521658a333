package gate_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func idleTool(name string) gate.Tool {
	arguments := schema.MustCompile([]byte(`{"type":"object","properties":{}}`))
	return gate.Of(sink.NewTool(name, arguments, func(context.Context, json.RawMessage) (int, error) { return 0, nil }), "Idles.")
}

func TestDefinitionsKeepToTheLimitsOfARequest(t *testing.T) {
	var tools []gate.Tool
	for i := range 21 {
		tools = append(tools, idleTool(fmt.Sprint("t", i)))
	}
	anthropic := must.Get(gate.Definitions(schema.Anthropic, tools))
	assert.True(t, anthropic[19].Strict)
	assert.False(t, anthropic[20].Strict)
	assert.Contains(t, anthropic[20].WhyNotStrict, "20 strict tools")
	assert.True(t, must.Get(gate.Definitions(schema.OpenAI, tools))[20].Strict)
}

func TestDefinitionsLeaveOutOnlyWhatWouldFailTheRequest(t *testing.T) {
	definitions, err := gate.Definitions(schema.OpenAI, []gate.Tool{idleTool("catalog.find"), idleTool("find")})
	require.ErrorContains(t, err, `"catalog.find"`)
	require.Len(t, definitions, 1)
	assert.Equal(t, "find", definitions[0].Name)
}
