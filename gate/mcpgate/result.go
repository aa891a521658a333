package mcpgate

import (
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
)

// toMCP returns a gate's result for a client. Another server's reply goes on in its parts, unless
// the gate has changed what the model reads of it. Then only that text may go on.
func toMCP(result gate.Result) *mcp.CallToolResult {
	reply, isReply := replyIn(result)
	switch {
	case !isReply:
		return textResult(result.Content, result.IsError)
	case mayPassWhole(result, reply):
		return wholeResult(reply, result.IsError)
	case reply.hasOutputSchema && !result.IsError:
		return withoutStructure([]mcp.Content{&mcp.TextContent{Text: result.Content}})
	}
	return textResult(result.Content, result.IsError)
}

func replyIn(result gate.Result) (Reply, bool) {
	if failed, ok := errors.AsType[*failedReply](result.Err); ok {
		return failed.reply, true
	}
	reply, ok := result.Value.(Reply)
	return reply, ok && !result.IsError
}

// mayPassWhole reports whether the reply holds nothing that the gate has masked, cut or withheld.
func mayPassWhole(result gate.Result, reply Reply) bool {
	if !result.Screened && !result.IsError {
		return true
	}
	if result.Screened && !reply.isScreened {
		return false
	}
	return result.Content == reply.ForModel()
}

func wholeResult(reply Reply, isError bool) *mcp.CallToolResult {
	if reply.breaksOutputSchema {
		return withoutStructure(reply.contentWithStructure())
	}
	content := append([]mcp.Content{}, reply.Content...) // never null
	return &mcp.CallToolResult{Content: content, StructuredContent: reply.Structured, IsError: isError}
}

// withoutStructure answers for a tool whose output schema the masked result does not meet. Clients
// throw such a result away unless it is marked as an error.
func withoutStructure(content []mcp.Content) *mcp.CallToolResult {
	const note = "the call succeeded, so do not repeat it; secrets are masked in its result, which therefore comes as text"
	return &mcp.CallToolResult{Content: append([]mcp.Content{&mcp.TextContent{Text: note}}, content...), IsError: true}
}

func textResult(text string, isError bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: isError}
}
