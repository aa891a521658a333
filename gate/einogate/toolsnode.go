package einogate

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/internal/turn"
)

// Eino's agents have a tools node that cannot be replaced, and which runs a turn call by call.
// It is given no tool, so that every call comes to the handler for unknown ones. For the first
// call, that gives the whole turn to the gate. The later calls only collect their replies.

var errNoTurn = errors.New("einogate: the call is not of the model's last message, so its turn cannot be judged")

// A callHandler returns the text that the model gets for a call.
type callHandler = func(ctx context.Context, name, arguments string) (string, error)

// toolsNodeConfig returns that of an agent's tools node. The application's own must be empty: its
// tools would run around the gate, and its handlers and middlewares would never be called.
func toolsNodeConfig(given compose.ToolsNodeConfig, handle callHandler) (compose.ToolsNodeConfig, error) {
	if len(given.Tools) > 0 {
		return compose.ToolsNodeConfig{}, errOtherTools
	}
	hasHandler := given.UnknownToolsHandler != nil || given.ToolArgumentsHandler != nil
	if hasHandler || len(given.ToolCallMiddlewares) > 0 || len(given.ToolAliases) > 0 {
		return compose.ToolsNodeConfig{}, errors.New("einogate: the gate runs the tools, so leave the tools node's configuration empty")
	}
	return compose.ToolsNodeConfig{
		ExecuteSequentially:  true,
		ToolArgumentsHandler: refuseOtherTool,
		UnknownToolsHandler:  handle,
	}, nil
}

// refuseOtherTool stops a tool that an option has put into the node for one run. The node calls
// it for each tool that it knows, before it runs any.
func refuseOtherTool(_ context.Context, name, arguments string) (string, error) {
	if name != placeholderName {
		return "", errOtherTools
	}
	return arguments, nil
}

// replyToCall returns the reply to the call that a tools node is at, or its interrupt.
func replyToCall(ctx context.Context, g *gate.Gate) (turn.Reply, error) {
	s, err := sessionOf(ctx, g)
	if err != nil {
		return turn.Reply{}, err
	}
	saved, err := restore(ctx, s.conv)
	if err != nil {
		return turn.Reply{}, err
	}

	var reply turn.Reply
	if saved != nil { // the node keeps the results of the calls that did not wait
		reply = answered(ctx, g, s.conv, saved[0])
	} else {
		reply, err = s.collect(ctx, g)
	}
	if reply.IsWaiting() {
		return turn.Reply{}, interrupt(ctx, reply)
	}
	return reply, err
}

// collect returns a call's part of what the gate makes of its turn.
func (s *session) collect(ctx context.Context, g *gate.Gate) (turn.Reply, error) {
	message := lastMessage(ctx)
	if message == nil {
		return turn.Reply{}, errNoTurn
	}
	id := compose.GetToolCallID(ctx)
	position := slices.IndexFunc(message.ToolCalls, func(call schema.ToolCall) bool { return call.ID == id })
	if position < 0 {
		return turn.Reply{}, errNoTurn
	}

	if position == 0 {
		if hasRepeatedID(message.ToolCalls) { // a handler has changed what the model returned
			return turn.Reply{}, errors.New("einogate: two calls of the turn have the same id")
		}
		s.taken.Store(message, take(ctx, g, s.conv, message))
	}
	stored, _ := s.taken.Load(message)
	replies, ok := stored.([]turn.Reply)
	if !ok {
		return turn.Reply{}, errNoTurn
	}
	if position == len(replies)-1 {
		s.taken.Delete(message)
	}
	return replies[position], nil
}

func hasRepeatedID(calls []schema.ToolCall) bool {
	ids := map[string]bool{}
	for _, call := range calls {
		ids[call.ID] = true
	}
	return len(ids) < len(calls)
}

// lastMessage returns that of the agent's state, or nil. Both agents keep their history in a
// field Messages, but package react does not export the type that has it.
func lastMessage(ctx context.Context) *schema.Message {
	var messages []*schema.Message
	err := compose.ProcessState(ctx, func(_ context.Context, state any) error {
		value := reflect.Indirect(reflect.ValueOf(state))
		if value.Kind() != reflect.Struct {
			return errNoTurn
		}
		field := value.FieldByName("Messages")
		if !field.IsValid() {
			return errNoTurn
		}
		messages, _ = reflect.TypeAssert[[]*schema.Message](field)
		return nil
	})
	if err != nil || len(messages) == 0 {
		return nil
	}
	return messages[len(messages)-1]
}
