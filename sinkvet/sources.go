package sinkvet

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

const bySchema = "a schema field that is not an enum"

// sources are the fields, methods and functions that give what a model wrote, by package.
var sources = map[string][]string{
	"github.com/openai/openai-go": strings.Fields(`ChatCompletionMessage.Content ChatCompletionMessageFunctionToolCallFunction.Arguments
		ChatCompletionMessageFunctionToolCallFunction.Name ChatCompletionMessageCustomToolCallCustom.Input ChatCompletionChunkChoiceDelta.Content
		ChatCompletionChunkChoiceDeltaToolCallFunction.Arguments ChatCompletionAccumulator.JustFinishedContent ChatCompletionAccumulator.JustFinishedToolCall CompletionChoice.Text`),
	"github.com/openai/openai-go/responses": strings.Fields(`Response.OutputText ResponseOutputText.Text ResponseFunctionToolCall.Arguments ResponseCustomToolCall.Input
		ResponseOutputItemUnion.Arguments ResponseOutputMessageContentUnion.Text ResponseTextDeltaEvent.Delta ResponseStreamEventUnion.Delta ResponseStreamEventUnion.Arguments`),
	"github.com/anthropics/anthropic-sdk-go": strings.Fields(`TextBlock.Text ToolUseBlock.Input ToolUseBlock.Name ToolUseBlock.JSON ContentBlockUnion.Text ContentBlockUnion.Input
		TextDelta.Text InputJSONDelta.PartialJSON MessageStreamEventUnionDelta.Text MessageStreamEventUnionDelta.PartialJSON
		BetaTextBlock.Text BetaToolUseBlock.Input BetaContentBlockUnion.Text BetaContentBlockUnion.Input`),
	"google.golang.org/genai": strings.Fields(`GenerateContentResponse.Text Part.Text FunctionCall.Args FunctionCall.Name ExecutableCode.Code`),
	"github.com/sashabaranov/go-openai": strings.Fields(`ChatCompletionMessage.Content FunctionCall.Arguments FunctionCall.Name
		ChatCompletionStreamChoiceDelta.Content CompletionChoice.Text`),
	"github.com/tmc/langchaingo/llms":            strings.Fields(`ContentChoice.Content FunctionCall.Arguments FunctionCall.Name GenerateFromSinglePrompt Model.Call`),
	"github.com/tmc/langchaingo/chains":          strings.Fields(`Run Call Predict`),
	"github.com/cloudwego/eino/schema":           strings.Fields(`Message.Content FunctionCall.Arguments FunctionCall.Name`),
	"github.com/modelcontextprotocol/go-sdk/mcp": strings.Fields(`CallToolParamsRaw.Arguments`),
	"github.com/mark3labs/mcp-go/mcp": strings.Fields(`CallToolParams.Arguments CallToolRequest.GetArguments CallToolRequest.GetRawArguments CallToolRequest.GetString
		CallToolRequest.RequireString CallToolRequest.GetStringSlice CallToolRequest.RequireStringSlice CallToolRequest.BindArguments ParseString ParseArgument ParseStringMap`),

	library + "gate":   {"Request.Arguments"},
	library + "schema": {"Valid.Value"},
	library + "sink":   {"Deser.Decode"},
}

// handlers are the functions that take a tool's function.
var handlers = map[string]handler{
	library + "sink.NewTool":                                    {Arg: 2, Input: 1, Defence: bySchema},
	library + "gate.Func":                                       {Arg: 1, Input: 2, Defence: bySchema},
	"github.com/modelcontextprotocol/go-sdk/mcp.AddTool":        {Arg: 2, Input: 2},
	"github.com/mark3labs/mcp-go/mcp.NewTypedToolHandler":       {Arg: 0, Input: 2},
	"github.com/mark3labs/mcp-go/mcp.NewStructuredToolHandler":  {Arg: 0, Input: 2},
	"github.com/cloudwego/eino/components/tool/utils.InferTool": {Arg: 2, Input: 1},
	"github.com/cloudwego/eino/components/tool/utils.NewTool":   {Arg: 1, Input: 1},
}

// isSource takes a type and one of its fields.
func isSource(owner types.Object, field string) bool {
	if owner.Pkg() == nil {
		return false
	}
	listed := sources[withoutVersion(owner.Pkg().Path())]
	return listed != nil && slices.Contains(listed, owner.Name()+"."+field)
}

// isToolMethod holds for the method of a tool in eino or langchaingo.
func isToolMethod(fn *ssa.Function) bool {
	if fn.Signature.Recv() == nil || len(fn.Params) < 3 || !isString(fn.Params[2].Type()) {
		return false
	}
	described, _, _ := types.LookupFieldOrMethod(fn.Signature.Recv().Type(), true, nil, "Description")
	return fn.Name() == "InvokableRun" || fn.Name() == "StreamableRun" || fn.Name() == "Call" && described != nil && len(fn.Params) == 3
}

// isModelled holds for a package that is known by the tables, so that its code is not read.
func isModelled(path string) bool {
	if path = withoutVersion(path); strings.Contains(path, "/examples/") || strings.Contains(path, "/testdata/") {
		return false
	}
	for known := range sources {
		if path == known || strings.HasPrefix(path, known+"/") {
			return true
		}
	}
	return strings.HasPrefix(path, library) || sqlPackages.MatchString(path)
}
