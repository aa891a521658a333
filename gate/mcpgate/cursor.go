package mcpgate

import (
	"context"
	"crypto/rand"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An empty string is a cursor like any other, but the SDK reads it as none, and never sends it.

// emptyCursor stands for it while it passes through the SDK. It is random, so no server has it.
var emptyCursor = rand.Text()

// withReadableCursor returns a page of tools with the stand-in for a cursor that is empty.
func withReadableCursor(result json.RawMessage) json.RawMessage {
	var page map[string]json.RawMessage
	if json.Unmarshal(result, &page) != nil || string(page["nextCursor"]) != `""` {
		return result
	}
	page["nextCursor"], _ = json.Marshal(emptyCursor) // it is a string
	result, _ = json.Marshal(page)
	return result
}

// emptyCursorParams are written with an empty cursor, whatever the embedded ones have.
type emptyCursorParams struct {
	*mcp.ListToolsParams
	Cursor string `json:"cursor"`
}

// restoreEmptyCursor gives a server its own cursor back, in place of the stand-in.
func restoreEmptyCursor(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		params, _ := req.GetParams().(*mcp.ListToolsParams)
		if params == nil || params.Cursor != emptyCursor {
			return next(ctx, method, req)
		}
		session, _ := req.GetSession().(*mcp.ClientSession)
		restored := &emptyCursorParams{ListToolsParams: params}
		return next(ctx, method, &mcp.ClientRequest[*emptyCursorParams]{Session: session, Params: restored})
	}
}
