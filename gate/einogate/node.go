package einogate

import (
	"context"
	"errors"
	"strconv"

	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/internal/turn"
)

// callSegment is the kind of address at which a node's call waits. Its id is the call's position.
const callSegment compose.AddressSegmentType = "gate"

// Node returns what a graph has in place of a tools node. It takes the model's message, gives its
// calls to the gate as one turn, and returns a tool message for each, in order.
//
// While any call waits for a person, it returns an interrupt for each of those, and keeps the
// results of the others in the checkpoint.
func Node(g *gate.Gate) *compose.Lambda {
	run := func(ctx context.Context, message *schema.Message) ([]*schema.Message, error) {
		return runNode(ctx, g, message)
	}
	return compose.InvokableLambda(run, compose.WithLambdaType("Gate"))
}

func runNode(ctx context.Context, g *gate.Gate, message *schema.Message) ([]*schema.Message, error) {
	s, err := sessionOf(ctx, g)
	if err != nil {
		return nil, err
	}
	replies, err := restore(ctx, s.conv)
	if err != nil {
		return nil, err
	}
	if replies != nil {
		return finishNode(ctx, withAnswers(ctx, g, s.conv, replies))
	}
	if message == nil || message.Role != schema.Assistant {
		return nil, errors.New("einogate: the node's input is not a message of the model's")
	}
	return finishNode(ctx, take(ctx, g, s.conv, message))
}

// withAnswers applies those of a resumption, in the order of the calls.
func withAnswers(ctx context.Context, g *gate.Gate, conv gate.Conversation, replies []turn.Reply) []turn.Reply {
	updated := make([]turn.Reply, len(replies))
	for i, reply := range replies {
		updated[i] = answered(atCall(ctx, i), g, conv, reply)
	}
	return updated
}

// finishNode returns the tool messages, or interrupts the graph if a call still waits.
func finishNode(ctx context.Context, replies []turn.Reply) ([]*schema.Message, error) {
	var messages []*schema.Message
	var interrupts []error
	for i, reply := range replies {
		if reply.IsWaiting() {
			interrupts = append(interrupts, interrupt(atCall(ctx, i), reply))
		} else {
			messages = append(messages, toolMessage(reply))
		}
	}
	if len(interrupts) == 0 {
		return messages, nil
	}
	saved, err := save(replies...)
	if err != nil {
		return nil, err
	}
	return nil, compose.CompositeInterrupt(ctx, nil, saved, interrupts...)
}

func atCall(ctx context.Context, position int) context.Context {
	return compose.AppendAddressSegment(ctx, callSegment, strconv.Itoa(position))
}
