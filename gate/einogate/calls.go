package einogate

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"

	"github.com/cloudwego/eino/schema"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/internal/turn"
)

// providerIDKey is where a call's Extra keeps the provider's id, if that was replaced. The gate
// needs it to notice a call that is sent twice.
const providerIDKey = "sinksafe_provider_id"

// take gives the calls of a message to the gate, as one turn.
func take(ctx context.Context, g *gate.Gate, conv gate.Conversation, message *schema.Message) []turn.Reply {
	calls := make([]turn.Call, len(message.ToolCalls))
	for i, call := range message.ToolCalls {
		id, isReplaced := call.Extra[providerIDKey].(string)
		if !isReplaced {
			id = call.ID
		}
		calls[i].Call = gate.Call{ID: id, Name: call.Function.Name, Arguments: []byte(call.Function.Arguments)}
		calls[i].ReplyID = call.ID
	}
	finishReason := ""
	if message.ResponseMeta != nil {
		finishReason = message.ResponseMeta.FinishReason
	}
	return turn.Take(withoutConversation(ctx), g, conv, calls, finishReason)
}

func toolMessage(reply turn.Reply) *schema.Message {
	return schema.ToolMessage(reply.Content, reply.ID, schema.WithToolName(reply.Name))
}

// callIDs makes those of one turn unique. Eino's agents tell calls apart by their ids alone, and
// after an interrupt would give one call the result of another.
type callIDs struct {
	isUsed     map[string]bool
	isBegun    map[int]bool // by a streamed call's index
	isReplaced map[int]bool // likewise
}

func newCallIDs() callIDs {
	return callIDs{isUsed: map[string]bool{}, isBegun: map[int]bool{}, isReplaced: map[int]bool{}}
}

// withCalls returns a copy of a message, with each of its calls changed.
func withCalls(message *schema.Message, change func(schema.ToolCall) schema.ToolCall) *schema.Message {
	if message == nil || len(message.ToolCalls) == 0 {
		return message
	}
	copied := *message
	copied.ToolCalls = slices.Clone(message.ToolCalls)
	for i, call := range copied.ToolCalls {
		copied.ToolCalls[i] = change(call)
	}
	return &copied
}

// begun takes a whole call, or the first fragment of one.
func (ids callIDs) begun(call schema.ToolCall) schema.ToolCall {
	needsID := call.ID == "" || ids.isUsed[call.ID]
	if call.Index != nil {
		ids.isBegun[*call.Index] = true
		ids.isReplaced[*call.Index] = needsID
	}
	if needsID {
		extra := map[string]any{}
		maps.Copy(extra, call.Extra)
		extra[providerIDKey] = call.ID
		call.Extra = extra
		call.ID = "call_" + rand.Text()
	}
	ids.isUsed[call.ID] = true
	return call
}

// streamed takes any fragment of a call. A later one may repeat the id that was replaced.
func (ids callIDs) streamed(call schema.ToolCall) schema.ToolCall {
	if call.Index == nil || !ids.isBegun[*call.Index] {
		return ids.begun(call)
	}
	if ids.isReplaced[*call.Index] {
		call.ID = ""
	}
	return call
}
