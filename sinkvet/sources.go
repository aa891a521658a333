package sinkvet

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// bySchema is the defence of a value that a schema has checked. It clears only the enums.
const bySchema = "a schema field that is not an enum"

// sources are the fields, methods and functions that give what a model wrote, by package.
var sources = map[string][]string{
	"github.com/openai/openai-go": {
		"ChatCompletionMessage.Content",
		"ChatCompletionMessageFunctionToolCallFunction.Arguments",
		"ChatCompletionMessageFunctionToolCallFunction.Name",
		"ChatCompletionMessageCustomToolCallCustom.Input",
		"ChatCompletionChunkChoiceDelta.Content",
		"ChatCompletionChunkChoiceDeltaToolCallFunction.Arguments",
		"ChatCompletionAccumulator.JustFinishedContent",
		"ChatCompletionAccumulator.JustFinishedToolCall",
		"CompletionChoice.Text",
	},
	"github.com/openai/openai-go/responses": {
		"Response.OutputText",
		"ResponseOutputText.Text",
		"ResponseFunctionToolCall.Arguments",
		"ResponseCustomToolCall.Input",
		"ResponseOutputItemUnion.Arguments",
		"ResponseOutputMessageContentUnion.Text",
		"ResponseTextDeltaEvent.Delta",
		"ResponseStreamEventUnion.Delta",
		"ResponseStreamEventUnion.Arguments",
	},
	"github.com/anthropics/anthropic-sdk-go": {
		"TextBlock.Text",
		"ToolUseBlock.Input",
		"ToolUseBlock.Name",
		"ToolUseBlock.JSON",
		"ContentBlockUnion.Text",
		"ContentBlockUnion.Input",
		"TextDelta.Text",
		"InputJSONDelta.PartialJSON",
		"MessageStreamEventUnionDelta.Text",
		"MessageStreamEventUnionDelta.PartialJSON",
		"BetaTextBlock.Text",
		"BetaToolUseBlock.Input",
		"BetaContentBlockUnion.Text",
		"BetaContentBlockUnion.Input",
	},
	"google.golang.org/genai": {
		"GenerateContentResponse.Text",
		"Part.Text",
		"FunctionCall.Args",
		"FunctionCall.Name",
		"ExecutableCode.Code",
	},
	"github.com/sashabaranov/go-openai": {
		"ChatCompletionMessage.Content",
		"FunctionCall.Arguments",
		"FunctionCall.Name",
		"ChatCompletionStreamChoiceDelta.Content",
		"CompletionChoice.Text",
	},
	"github.com/tmc/langchaingo/llms": {
		"ContentChoice.Content",
		"FunctionCall.Arguments",
		"FunctionCall.Name",
		"GenerateFromSinglePrompt",
		"Model.Call",
	},
	"github.com/tmc/langchaingo/chains": {
		"Run",
		"Call",
		"Predict",
	},
	"github.com/cloudwego/eino/schema": {
		"Message.Content",
		"FunctionCall.Arguments",
		"FunctionCall.Name",
	},
	"github.com/modelcontextprotocol/go-sdk/mcp": {"CallToolParamsRaw.Arguments"},
	"github.com/mark3labs/mcp-go/mcp": {
		"CallToolParams.Arguments",
		"CallToolRequest.GetArguments",
		"CallToolRequest.GetRawArguments",
		"CallToolRequest.GetString",
		"CallToolRequest.RequireString",
		"CallToolRequest.GetStringSlice",
		"CallToolRequest.RequireStringSlice",
		"CallToolRequest.BindArguments",
		"ParseString",
		"ParseArgument",
		"ParseStringMap",
	},

	library + "gate":   {"Request.Arguments"},
	library + "schema": {"Valid.Value"},
	library + "sink":   {"Deser.Decode"},
}

// handlers are the functions that take a tool's function.
var handlers = map[string]handler{
	library + "sink.NewTool":                                    {Arg: 2, Input: 1, Defence: bySchema},
	library + "gate.Previewed":                                  {Arg: 1, Input: 1, Defence: bySchema},
	library + "gate.Func":                                       {Arg: 1, Input: 2, Defence: bySchema},
	"github.com/modelcontextprotocol/go-sdk/mcp.AddTool":        {Arg: 2, Input: 2},
	"github.com/mark3labs/mcp-go/mcp.NewTypedToolHandler":       {Arg: 0, Input: 2},
	"github.com/mark3labs/mcp-go/mcp.NewStructuredToolHandler":  {Arg: 0, Input: 2},
	"github.com/cloudwego/eino/components/tool/utils.InferTool": {Arg: 2, Input: 1},
	"github.com/cloudwego/eino/components/tool/utils.NewTool":   {Arg: 1, Input: 1},
}

// isListedSource reports whether sources has a name such as Message.Content for the package.
func isListedSource(pkg *types.Package, name string) bool {
	return pkg != nil && slices.Contains(sources[withoutVersion(pkg.Path())], name)
}

func isSourceField(owner types.Object, field string) bool {
	return isListedSource(owner.Pkg(), owner.Name()+"."+field)
}

// toolInputParam is where a tool's method takes the model's input: after the receiver and a context.
const toolInputParam = 2

// isToolMethod reports whether fn is the method by which eino or langchaingo runs a tool.
func isToolMethod(fn *ssa.Function) bool {
	receiver := fn.Signature.Recv()
	takesInput := len(fn.Params) > toolInputParam && isString(fn.Params[toolInputParam].Type())
	if receiver == nil || !takesInput {
		return false
	}
	switch fn.Name() {
	case "InvokableRun", "StreamableRun": // eino
		return true
	case "Call": // langchaingo, whose tools also have a description
		description, _, _ := types.LookupFieldOrMethod(receiver.Type(), true, nil, "Description")
		return description != nil && len(fn.Params) == toolInputParam+1
	}
	return false
}

// isModelled reports whether the tables know a package, so that its code is not read.
func isModelled(importPath string) bool {
	path := withoutVersion(importPath)
	if strings.Contains(path, "/examples/") || strings.Contains(path, "/testdata/") {
		return false
	}
	for known := range sources {
		if path == known || strings.HasPrefix(path, known+"/") {
			return true
		}
	}
	return strings.HasPrefix(path, library) || sqlPackages.match(path)
}
