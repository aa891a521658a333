// Package turn has what the adapters for frameworks share: it takes a model's turn to the gate,
// and keeps the replies in a form that can be stored while a call waits for a person.
package turn

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/sinksafe/sinksafe/gate"
)

// A Reply is what has come of one call so far. Checkpoints hold it as JSON, so its keys must stay.
type Reply struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Content string `json:"content"`
	Code    string `json:"code,omitempty"`
	// Pending is set while the call waits. Until then, the model gets no reply of the turn.
	Pending *gate.Pending `json:"pending,omitempty"`
}

// IsWaiting reports whether the call waits for a person.
func (r Reply) IsWaiting() bool { return r.Pending != nil }

// Key names a call that waits. It is made from the token, so that a late answer never fits a later call.
func (r Reply) Key() string {
	const keyBytes = 16
	sum := sha256.Sum256([]byte(r.Pending.Token))
	return hex.EncodeToString(sum[:keyBytes])
}

func (r Reply) with(result gate.Result) Reply {
	r.Content = result.Content
	r.Code = result.Code
	r.Pending = result.Pending
	return r
}

// A Call is one of a turn.
type Call struct {
	gate.Call
	// ReplyID is the id under which the framework knows it, which an adapter may have made up.
	ReplyID string
}

// Check returns an error unless there is a gate, and a conversation with a principal.
func Check(g *gate.Gate, conv gate.Conversation) error {
	if g == nil {
		return errors.New("the gate is nil")
	}
	if conv.Identity().Principal == "" {
		return errors.New("there is no conversation, or it has no principal")
	}
	return nil
}

// Take gives all the calls of a turn to the gate at once, and returns a reply to each, in order.
func Take(ctx context.Context, g *gate.Gate, conv gate.Conversation, calls []Call, finishReason string) []Reply {
	asked := make([]gate.Call, len(calls))
	for i, call := range calls {
		asked[i] = call.Call
		asked[i].CutShort = !isFinished(finishReason)
	}
	replies := make([]Reply, len(calls))
	for i, result := range g.CallAll(ctx, conv, asked) {
		replies[i] = Reply{ID: calls[i].ReplyID, Name: calls[i].Name}.with(result)
	}
	return replies
}

// CheckResumable returns an error if stored replies must not be taken up now, or in this
// conversation. The gate would refuse another principal the call, but the model would go on and
// show them the history.
func CheckResumable(ctx context.Context, conv gate.Conversation, replies ...Reply) error {
	principal := conv.Identity().Principal
	isAnothers := func(r Reply) bool { return r.IsWaiting() && r.Pending.Question.Principal != principal }
	if slices.ContainsFunc(replies, isAnothers) {
		return errors.New("the suspended turn is another principal's; resume it in their conversation, and name the approver in Answer.By")
	}
	return ctx.Err() // an answer would use the approval up, and nothing would run
}

// Answered gives a person's answer to the gate. The call still waits if they may not give it.
func (r Reply) Answered(ctx context.Context, g *gate.Gate, conv gate.Conversation, answer gate.Answer) Reply {
	return r.with(g.Answer(ctx, conv, *r.Pending, answer))
}
