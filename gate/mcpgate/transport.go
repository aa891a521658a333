package mcpgate

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An opened is a transport whose connection has been made already. The SDK closes a connection
// only once its calls have ended, which those of a hung server never do, so we keep hold of it.
type opened struct{ conn mcp.Connection }

func (o opened) Connect(context.Context) (mcp.Connection, error) { return o.conn, nil }

// open connects to a server, such that a tool which the SDK cannot decode does not fail the listing.
func open(ctx context.Context, transport mcp.Transport) (mcp.Connection, error) {
	// The SDK tells these two of the session by a method that a wrapper would hide.
	switch t := transport.(type) {
	case *mcp.StreamableClientTransport:
		t.HTTPClient = tolerantClient(t.HTTPClient)
		return t.Connect(ctx)
	case *mcp.LoggingTransport:
		return t.Connect(ctx)
	}
	conn, err := transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &tolerant{Connection: conn}, nil
}

// A tolerant connection passes each answer to tools/list through [withReadableTools].
type tolerant struct {
	mcp.Connection
	listings sync.Map // the ids of those that are awaited
}

func (t *tolerant) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "tools/list" {
		t.listings.Store(request.ID, true)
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
		response.Result = withReadableTools(response.Result)
	}
	return response, err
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
