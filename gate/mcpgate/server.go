// Package mcpgate serves a gate over the Model Context Protocol, and puts one in front of
// another server's tools. It uses the official Go SDK.
//
//	server, err := mcpgate.NewServer(&mcp.Implementation{Name: "shop"}, g, conv)
//	err = server.Run(ctx, &mcp.StdioTransport{})
package mcpgate

import (
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/schema"
)

// NewServer returns a server for one conversation; over HTTP, make one for each user. It
// offers the tools that the conversation has now, for as long as the policy lists them.
//
// If the gate was made with gate.WithSuspension, a call that needs confirming asks the
// client's user, who counts as the conversation's principal. That trusts the client to ask a
// person. Where it should not be trusted, use gate.WithApprover. A call that the rules do not
// let the principal approve is left for [gate.Gate.Waiting] and [gate.Gate.Answer].
func NewServer(about *mcp.Implementation, g *gate.Gate, conv gate.Conversation) (*mcp.Server, error) {
	server := mcp.NewServer(about, nil)
	s := &service{gate: g, conv: conv}
	for _, tool := range g.Tools(conv) {
		if err := s.addTool(server, tool); err != nil {
			return nil, fmt.Errorf("mcpgate: %s: %w", tool.Name(), err)
		}
	}
	server.AddReceivingMiddleware(s.hideUnlisted)
	return server, nil
}

// A service passes the calls of one conversation to the gate.
type service struct {
	gate *gate.Gate
	conv gate.Conversation
}

// addTool fails on a schema that MCP has no room for, such as that of a list. The SDK panics there.
func (s *service) addTool(server *mcp.Server, tool gate.Tool) error {
	document, err := tool.Export(schema.Standard)
	if err != nil {
		return err
	}
	definition := &mcp.Tool{Name: tool.Name(), Description: tool.Description(), InputSchema: document}
	if tool.IsReadOnly() {
		definition.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
	}
	// The typed mcp.AddTool would decode the arguments first, and round large numbers.
	return contain.Do(func() { server.AddTool(definition, s.call) })
}

// hideUnlisted keeps out of the listing each tool that the policy no longer lists. It lets the
// gate answer a call of any unlisted tool, so that a hidden one reads as one that does not exist.
func (s *service) hideUnlisted(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		listed := s.gate.Tools(s.conv)
		call, isCall := req.(*mcp.CallToolRequest)
		if isCall && call.Params != nil && !hasTool(listed, call.Params.Name) {
			return s.call(ctx, call)
		}

		result, err := next(ctx, method, req)
		listing, isListing := result.(*mcp.ListToolsResult)
		if isListing && err == nil {
			isUnlisted := func(tool *mcp.Tool) bool { return !hasTool(listed, tool.Name) }
			listing.Tools = slices.DeleteFunc(slices.Clone(listing.Tools), isUnlisted)
			listing.CacheScope = "private"
		}
		return result, err
	}
}

func hasTool(tools []gate.Tool, name string) bool {
	return slices.ContainsFunc(tools, func(tool gate.Tool) bool { return tool.Name() == name })
}

// call runs twice for a call that is confirmed: to ask, and with the answer. Only the
// second reserves anything. For a client on an older protocol, the SDK does the asking.
func (s *service) call(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := gate.Call{Name: req.Params.Name, Arguments: req.Params.Arguments}
	if req.Params.RequestState != "" {
		return s.answer(ctx, req, call), nil
	}

	result := s.gate.Call(ctx, s.conv, call)
	if result.Pending != nil {
		return s.ask(ctx, req, *result.Pending), nil
	}
	return toMCP(result), nil
}

// toMCP passes another server's reply on whole, unless the gate has a redactor. Then only
// the redacted text may go on.
func toMCP(result gate.Result) *mcp.CallToolResult {
	reply, isReply := result.Value.(Reply)
	if isReply && !result.Screened {
		return &mcp.CallToolResult{Content: reply.Content, StructuredContent: reply.Structured}
	}
	return textResult(result.Content, result.IsError)
}

func textResult(text string, isError bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: isError}
}
