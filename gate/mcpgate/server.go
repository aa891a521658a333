// Package mcpgate serves a gate over the Model Context Protocol, and puts one in front of
// other servers' tools. It uses the official Go SDK.
//
//	server, err := mcpgate.NewServer(&mcp.Implementation{Name: "shop"}, g, conv)
//	err = server.Run(ctx, &mcp.StdioTransport{})
//
// A [Gateway] fronts any number of servers, each an [Upstream] that keeps itself connected.
// [Review] and [Pinned] guard a session that you manage yourself.
//
// Only tools pass. Another server's resources, prompts, instructions and logs are withheld, and
// so are its requests for input, sampling and roots.
package mcpgate

import (
	"context"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
)

// NewServer returns a server for one conversation; over HTTP, make one for each user. It
// offers the tools that the policy lists for the conversation, and tells its clients when a
// reload changes those.
//
// If the gate was made with gate.WithSuspension, a call that needs confirming asks the
// client's user, who counts as the conversation's principal. That trusts the client to ask a
// person. Where it should not be trusted, use gate.WithApprover or [WithoutClientApproval]. A call
// that the rules do not let the principal approve is left for [gate.Gate.Waiting] and
// [gate.Gate.Answer], or for [WithWaiting].
func NewServer(about *mcp.Implementation, g *gate.Gate, conv gate.Conversation, opts ...ServerOption) (*mcp.Server, error) {
	headerTools, err := checkServable(g.Tools(conv))
	if err != nil {
		return nil, err
	}
	current := func() view {
		return view{gate: g, conv: conv, outdated: g.Reloaded(), headerTools: headerTools}
	}
	return newService(about, current, opts).server, nil
}

// A ServerOption changes how a server has calls approved.
type ServerOption struct{ apply func(*service) }

// WithWaiting keeps a call open where its client cannot ask, or the client's user may not
// approve it, until wait returns someone's answer. The result then goes to the client. The
// context ends when the call expires or is cancelled, and an error withdraws the call. After an
// answer from a person whom the rules do not heed, wait is called again.
func WithWaiting(wait func(ctx context.Context, p gate.Pending) (gate.Answer, error)) ServerOption {
	return ServerOption{func(s *service) { s.wait = wait }}
}

// WithoutClientApproval never asks a client for an approval, and takes none from it.
func WithoutClientApproval() ServerOption {
	return ServerOption{func(s *service) { s.distrustsClient = true }}
}

// A view is the gate and the conversation that a request is served with.
type view struct {
	gate        *gate.Gate
	conv        gate.Conversation
	outdated    <-chan struct{} // closed once the tools on offer may differ
	headerTools []*mcp.Tool     // see [checkServable]
}

// A service passes the requests of one conversation to the gate. It answers them in middleware,
// where the SDK would keep a copy of every tool for every conversation.
type service struct {
	server  *mcp.Server
	current func() view

	wait            func(context.Context, gate.Pending) (gate.Answer, error) // or nil
	distrustsClient bool

	mu         sync.Mutex
	announced  []offer  // the tools as of the last listChanged
	registered []string // the names of the header tools that the SDK has
}

func newService(about *mcp.Implementation, current func() view, opts []ServerOption) *service {
	onlyTools := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}}
	s := &service{server: mcp.NewServer(about, &mcp.ServerOptions{Capabilities: onlyTools}), current: current}
	for _, opt := range opts {
		opt.apply(s)
	}
	s.register(current().headerTools)
	s.server.AddReceivingMiddleware(s.intercept)
	return s
}

func (s *service) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		switch req := req.(type) {
		case *mcp.CallToolRequest:
			return forProtocol(s.call(ctx, req), req.ProtocolVersion()), nil
		case *mcp.ListToolsRequest:
			return s.list(req), nil
		case *mcp.ReadResourceRequest, *mcp.GetPromptRequest:
			reason := fmt.Sprintf("%s is not served: only tools pass this gate, and resources and prompts are withheld", method)
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: reason}
		case *mcp.SubscriptionsListenRequest:
			defer s.watch()()
		}

		result, err := next(ctx, method, req)
		if session, ok := req.GetSession().(*mcp.ServerSession); ok && method == "initialize" && err == nil {
			s.watchUntilEnd(session)
		}
		return result, err
	}
}

// call lets the gate answer for any name, so that a hidden tool reads as one that does not exist.
// Either is an error result, as from the official Python SDK. The specification suggests a
// protocol error, but a client may keep that from the model, which has to learn what to use instead.
//
// A client on the newer protocol sends a confirmed call twice: to be asked, and with the answer.
// Only the second reserves anything. One that comes back with no answer is asked about again.
func (s *service) call(ctx context.Context, req *mcp.CallToolRequest) *mcp.CallToolResult {
	ctx = withReporter(ctx, req)
	call := gate.Call{Name: req.Params.Name, Arguments: req.Params.Arguments}
	response, _ := req.Params.InputResponses[approvalID].(*mcp.ElicitResult)
	if req.Params.RequestState != "" && response != nil {
		return s.takeAnswer(ctx, call, req.Params.RequestState, response)
	}

	now := s.current()
	result := now.gate.Call(ctx, now.conv, call)
	if result.Pending != nil {
		return s.ask(ctx, req, *result.Pending)
	}
	return toMCP(result)
}
