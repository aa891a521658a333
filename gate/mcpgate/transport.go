package mcpgate

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An opened is a transport whose connection has been made already. The SDK closes a connection
// only once its calls have ended, which those of a hung server never do, so we keep hold of it.
type opened struct{ conn mcp.Connection }

func (o opened) Connect(context.Context) (mcp.Connection, error) { return o.conn, nil }

// open connects to a server, such that a tool which the SDK cannot decode does not fail the listing.
func open(ctx context.Context, transport mcp.Transport) (mcp.Connection, error) {
	inner := transport
	if logging, ok := transport.(*mcp.LoggingTransport); ok {
		inner = logging.Transport
	}
	// The SDK tells this one of the session by a method that a wrapper would hide.
	if web, ok := inner.(*mcp.StreamableClientTransport); ok {
		web.HTTPClient = tolerantClient(web.HTTPClient)
		return transport.Connect(ctx)
	}
	conn, err := transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &tolerant{Connection: conn}, nil
}

// minWriteTime keeps a call that is sent just before its deadline from being taken for stuck.
const minWriteTime = time.Second

// A tolerant connection passes each answer to tools/list through [readablePage].
type tolerant struct {
	mcp.Connection
	listings sync.Map // the ids of those that are awaited
}

// Write also closes the connection if the server has not read a call by its deadline. Nothing else
// ends a write to a pipe, and half a message cannot be taken back.
func (t *tolerant) Write(ctx context.Context, message jsonrpc.Message) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	request, isRequest := message.(*jsonrpc.Request)
	if isRequest && request.Method == "tools/list" {
		t.listings.Store(request.ID, true)
	}
	if deadline, ok := ctx.Deadline(); ok && isRequest && request.IsCall() {
		stuck := time.AfterFunc(max(time.Until(deadline), minWriteTime), func() { _ = t.Close() })
		defer stuck.Stop()
	}
	return t.Connection.Write(ctx, message)
}

func (t *tolerant) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return message, err
	}
	if _, isListing := t.listings.LoadAndDelete(response.ID); isListing {
		response.Result = readablePage(response.Result)
	}
	return response, err
}

// readablePage returns an answer to tools/list in a form of which the SDK loses nothing.
func readablePage(result json.RawMessage) json.RawMessage {
	return withReadableCursor(withReadableTools(result))
}

// unreadableKey marks the stand-in for a tool that could not be decoded. It holds the reason.
const unreadableKey = "sinksafe/unreadable"

// withReadableTools returns a page of tools with a stand-in for each that cannot be decoded, such
// as one whose readOnlyHint is a string.
func withReadableTools(result json.RawMessage) json.RawMessage {
	var page map[string]json.RawMessage
	var tools []json.RawMessage
	if json.Unmarshal(result, &page) != nil || json.Unmarshal(page["tools"], &tools) != nil {
		return result
	}
	isIntact := true
	for i, tool := range tools {
		var read mcp.Tool
		if err := json.Unmarshal(tool, &read); err != nil { // which still reads the other fields
			tools[i], _ = json.Marshal(mcp.Tool{Name: read.Name, Meta: mcp.Meta{unreadableKey: err.Error()}})
			isIntact = false
		}
	}
	if isIntact {
		return result
	}
	page["tools"], _ = json.Marshal(tools) // both are made of JSON
	result, _ = json.Marshal(page)
	return result
}

// unreadable returns why a tool is only a stand-in, or nil.
func unreadable(definition *mcp.Tool) error {
	if reason, ok := definition.Meta[unreadableKey].(string); ok {
		return errors.New("its definition cannot be read: " + reason)
	}
	return nil
}
