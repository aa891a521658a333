package mcpgate

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/prescreen"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/schema"
)

// maxErrorBytes bounds what the model is told of another server's error.
const maxErrorBytes = 2000

// A target is a tool of another server.
type target struct {
	name string // the server's own
	// output is its output schema, or nil. One that does not compile counts as none, since some
	// clients compile them all, and fail the whole list for one.
	output *schema.Schema[json.RawMessage]
}

func newTarget(definition *mcp.Tool) target {
	t := target{name: definition.Name}
	if definition.OutputSchema == nil {
		return t
	}
	document, _ := json.Marshal(definition.OutputSchema) // it has been decoded from JSON
	output, err := schema.Compile(document, schema.WithOpenObjects(), schema.WithMaxBytes(mcp.DefaultMaxLineLength))
	if err == nil && document[0] == '{' {
		t.output = &output
	}
	return t
}

// A sender is a session's CallTool.
type sender func(context.Context, *mcp.CallToolParams) (*mcp.CallToolResult, error)

// call sends one call, once. When ctx ends, the SDK tells the server to cancel.
func (t target) call(ctx context.Context, send sender, arguments json.RawMessage) (Reply, error) {
	params := &mcp.CallToolParams{Name: t.name, Arguments: arguments}
	stopRelay := relayProgress(ctx, params)
	result, err := send(ctx, params)
	stopRelay()
	if err != nil {
		return Reply{}, protocolFailure(ctx, err)
	}
	if result.NeedsInput() || result.InputRequests != nil || result.RequestState != "" {
		return Reply{}, errNeedsInput()
	}
	if err := checkComplete(resultTypeOf(result)); err != nil {
		return Reply{}, err
	}

	reply := Reply{Content: result.Content, Structured: result.StructuredContent, hasOutputSchema: t.output != nil}
	if result.IsError {
		return Reply{}, toolFailure(ctx, reply)
	}
	if reply.isPlainText() {
		return reply, nil // the gate's own screening covers all of it
	}
	reply, isMasked, err := screened(ctx, reply)
	if err != nil {
		return Reply{}, err
	}
	reply.breaksOutputSchema = isMasked && !t.fitsOutput(reply.Structured)
	return reply, nil
}

func errNeedsInput() error {
	return gate.Failf("the tool has not finished, because its server asks for further input, which cannot be given here")
}

// fitsOutput reports whether a client would take structured content.
func (t target) fitsOutput(structured any) bool {
	if t.output == nil {
		return true
	}
	document, _ := json.Marshal(structured) // it came from JSON
	_, err := t.output.Parse(document)
	return err == nil
}

// protocolFailure lets the model read what a server finds wrong with its arguments, since it can
// mend those. Any other error of the protocol is for the program alone.
func protocolFailure(ctx context.Context, err error) error {
	wire, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || wire.Code != jsonrpc.CodeInvalidParams {
		return err
	}
	reason := wire.Message
	if len(wire.Data) > 0 {
		reason += " " + string(wire.Data)
	}
	reason, err = prescreen.Text(ctx, reason)
	if err != nil {
		return err
	}
	return gate.Failf("the tool's server refused the arguments: %s", refuse.Clip(reason, maxErrorBytes))
}

// A failedReply is the error of a tool that has said why it failed.
type failedReply struct {
	rejection error // what the model reads
	reply     Reply
}

func (f *failedReply) Error() string { return f.rejection.Error() }
func (f *failedReply) Unwrap() error { return f.rejection }

// toolFailure screens a reply before it cuts it, since half a secret cannot be recognised.
func toolFailure(ctx context.Context, reply Reply) error {
	reply, _, err := screened(ctx, reply)
	if err != nil {
		return err
	}
	text, err := prescreen.Text(ctx, reply.ForModel())
	if err != nil {
		return err
	}
	if text == "" {
		text = "the tool failed"
	}
	return &failedReply{rejection: gate.Failf("%s", refuse.Clip(text, maxErrorBytes)), reply: reply}
}

func isRefusedByScreen(err error) bool {
	_, ok := errors.AsType[*prescreen.Refusal](err)
	return ok
}

// isAnswer reports whether an error came from the server, as opposed to the connection.
func isAnswer(err error) bool {
	const rejectedByTransport = -32005 // the SDK's own
	wire, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && wire.Code != rejectedByTransport && !errors.Is(err, mcp.ErrConnectionClosed)
}
