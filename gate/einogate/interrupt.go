package einogate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/internal/turn"
)

// Checkpoints hold these names, so they must stay.
func init() {
	schema.RegisterName[Waiting]("sinksafe_waiting")
	schema.RegisterName[gate.Question]("sinksafe_question")
	schema.RegisterName[gate.Approvers]("sinksafe_approvers")
	schema.RegisterName[savedReplies]("sinksafe_replies")
}

// Waiting is the Info of the interrupt of a call that waits for a person. It holds no token, so it
// may be shown and logged. To resume, give the interrupt's ID a gate.Answer as its data.
type Waiting struct {
	// Key names the call for as long as it waits. The interrupt's ID changes with each resumption,
	// and Eino ignores an answer under an old one.
	Key      string
	Question gate.Question
	Expires  time.Time
	// Code is pending at first. After a resumption that did not count, it is wrong_approver, or
	// invalid_value if the data was no gate.Answer.
	Code string
}

// savedReplies is an interrupt's state. It holds tokens.
type savedReplies struct{ JSON string }

// String keeps the tokens out of the text of an interrupt, which is an error that a program may
// log or show to a model.
func (savedReplies) String() string { return "the replies of a suspended turn" }

func save(replies ...turn.Reply) (savedReplies, error) {
	document, err := json.Marshal(replies)
	return savedReplies{JSON: string(document)}, err
}

// restore returns the replies that were saved at the context's address, or nil if the run was not
// interrupted there by this package.
func restore(ctx context.Context, conv gate.Conversation) ([]turn.Reply, error) {
	_, hasState, saved := compose.GetInterruptState[savedReplies](ctx)
	if !hasState {
		return nil, nil
	}
	var replies []turn.Reply
	if err := json.Unmarshal([]byte(saved.JSON), &replies); err != nil || len(replies) == 0 {
		return nil, errors.New("einogate: the checkpoint is damaged")
	}
	if err := turn.CheckResumable(ctx, conv, replies...); err != nil {
		return nil, fmt.Errorf("einogate: %w", err)
	}
	return replies, nil
}

// answered applies the answer that a resumption has for the context's address, if there is one.
// Data of another type is no error, since that would lose what the turn's other answers have done.
func answered(ctx context.Context, g *gate.Gate, conv gate.Conversation, reply turn.Reply) turn.Reply {
	isTarget, _, given := compose.GetResumeContext[any](ctx)
	if !isTarget || !reply.IsWaiting() {
		return reply
	}
	if pointer, ok := given.(*gate.Answer); ok && pointer != nil {
		given = *pointer
	}
	answer, ok := given.(gate.Answer)
	if !ok {
		reply.Code = sinksafe.CodeInvalidValue
		return reply
	}
	return reply.Answered(withoutConversation(ctx), g, conv, answer)
}

// interrupt returns that of a call which waits.
func interrupt(ctx context.Context, reply turn.Reply) error {
	saved, err := save(reply)
	if err != nil {
		return err
	}
	info := Waiting{Key: reply.Key(), Question: reply.Pending.Question, Expires: reply.Pending.Expires, Code: reply.Code}
	return compose.StatefulInterrupt(ctx, info, saved)
}
