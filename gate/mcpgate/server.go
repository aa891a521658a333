// Package mcpgate serves a gate over the Model Context Protocol, and puts one in front of
// another server's tools. It uses the official Go SDK.
//
//	server, err := mcpgate.NewServer(&mcp.Implementation{Name: "shop"}, g, conv)
//	err = server.Run(ctx, &mcp.StdioTransport{})
package mcpgate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/schema"
)

const approval = "approval"

// NewServer returns a server for one conversation; over HTTP, make one for each user. It
// offers the tools that the conversation has now, for as long as the policy lists them.
//
// If the gate was made with gate.WithSuspension, a call that needs confirming asks the
// client's user. That trusts the client to ask a person. Where it should not be trusted,
// use gate.WithApprover.
func NewServer(about *mcp.Implementation, g *gate.Gate, conv gate.Conversation) (*mcp.Server, error) {
	s, server := &service{g, conv}, mcp.NewServer(about, nil)
	for _, t := range g.Tools(conv) {
		if err := s.offer(server, t); err != nil {
			return nil, fmt.Errorf("mcpgate: %s: %w", t.Name(), err)
		}
	}
	server.AddReceivingMiddleware(s.withhold)
	return server, nil
}

type service struct {
	gate *gate.Gate
	conv gate.Conversation
}

// offer fails on a schema that MCP has no room for, such as that of a list. The SDK panics there.
func (s *service) offer(server *mcp.Server, t gate.Tool) error {
	_, err := contain.Call(func() (*mcp.Server, error) {
		document, err := t.Export(schema.Standard)
		if err == nil { // the typed AddTool would decode the arguments first, and round large numbers
			server.AddTool(&mcp.Tool{Name: t.Name(), Description: t.Description(), InputSchema: document}, s.call)
		}
		return server, err
	})
	return err
}

// withhold keeps the listing up to date, and lets the gate answer for what is not in it.
func (s *service) withhold(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		listed := s.gate.Tools(s.conv)
		unlisted := func(name string) bool {
			return !slices.ContainsFunc(listed, func(t gate.Tool) bool { return t.Name() == name })
		}
		if call, ok := req.(*mcp.CallToolRequest); ok && call.Params != nil && unlisted(call.Params.Name) {
			return s.call(ctx, call)
		}
		result, err := next(ctx, method, req)
		if listing, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			listing.Tools = slices.DeleteFunc(slices.Clone(listing.Tools), func(t *mcp.Tool) bool { return unlisted(t.Name) })
			listing.CacheScope = "private"
		}
		return result, err
	}
}

// call runs twice for a call that is confirmed: to ask, and with the answer. Only the
// second reserves anything. For a client on an older protocol, the SDK does the asking.
func (s *service) call(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := gate.Call{Name: req.Params.Name, Arguments: req.Params.Arguments}
	if token := req.Params.RequestState; token != "" {
		answer, ok := req.Params.InputResponses[approval].(*mcp.ElicitResult)
		return toMCP(s.gate.Resume(ctx, s.conv, gate.Pending{Token: token, Call: call}, ok && answer.Action == "accept")), nil
	}
	result := s.gate.Call(ctx, s.conv, call)
	if result.Pending == nil {
		return toMCP(result), nil
	}
	if !showsForms(req.ClientCapabilities()) {
		result = s.gate.Resume(ctx, s.conv, *result.Pending, false)
		result.Content = "the call needs a person's approval, and this client cannot ask; do not retry"
		return toMCP(result), nil
	}
	return &mcp.CallToolResult{RequestState: result.Pending.Token, InputRequests: mcp.InputRequestMap{approval: &mcp.ElicitParams{
		Mode: "form", Message: result.Pending.Question.String(), RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`),
	}}}, nil
}

// showsForms holds also for a client that names no mode of elicitation.
func showsForms(can *mcp.ClientCapabilities) bool {
	return can != nil && can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
}

func toMCP(r gate.Result) *mcp.CallToolResult {
	if reply, ok := r.Value.(Reply); ok && !r.Screened {
		return &mcp.CallToolResult{Content: reply.Content, StructuredContent: reply.Structured}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: r.Content}}, IsError: r.IsError}
}
