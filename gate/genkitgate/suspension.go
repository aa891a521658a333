package genkitgate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/firebase/genkit/go/ai"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/internal/turn"
)

// A Suspension is the error of a generation whose calls wait for a person. It holds the history,
// and the results of the turn's other calls.
//
// It can be stored as JSON, and resumed wherever the gate's store is shared. That JSON holds
// tokens, and what the model will be told, so keep it on the server.
type Suspension struct {
	messages []*ai.Message // the last is the model's turn
	replies  []turn.Reply
}

// Waiting is a call that waits for a person. It holds no token, so it may be shown and logged.
type Waiting struct {
	// ID names the call to [Suspension.Resume], for as long as it waits.
	ID       string
	Question gate.Question
	Expires  time.Time
	// Code is pending at first, and wrong_approver after an answer that did not count.
	Code string
}

func (s *Suspension) Error() string { return "genkitgate: a call waits for a person's approval" }

// Waiting returns the calls that wait, in the order in which the model made them.
func (s *Suspension) Waiting() []Waiting {
	var waiting []Waiting
	for _, reply := range s.replies {
		if reply.IsWaiting() {
			waiting = append(waiting, Waiting{ID: reply.Key(), Question: reply.Pending.Question, Expires: reply.Pending.Expires, Code: reply.Code})
		}
	}
	return waiting
}

// Resume returns the option that takes the generation up again, with answers by [Waiting.ID]. It
// stands for the system message, the prompt and the history. Give the other options again, and a
// [Middleware] for the same principal.
//
// While a call still waits, the generation ends with a new Suspension, which replaces this one.
func (s *Suspension) Resume(answers map[string]gate.Answer) ai.CommonGenOption {
	resumed := resumption{replies: s.replies, answers: maps.Clone(answers)}
	carrier := &ai.Message{Role: ai.RoleTool, Metadata: map[string]any{resumptionKey: resumed}}
	return ai.WithMessages(append(slices.Clip(s.messages), carrier)...)
}

const resumptionKey = "sinksafe_resumption"

// A resumption reaches the middleware in the metadata of a last message, which the model never
// gets. It has no exported field, so no trace shows it, and no history from a client can hold one.
type resumption struct {
	replies []turn.Reply
	answers map[string]gate.Answer
}

func resumptionIn(message *ai.Message) (resumption, bool) {
	if message == nil {
		return resumption{}, false
	}
	resumed, ok := message.Metadata[resumptionKey].(resumption)
	return resumed, ok
}

// resume returns the history that a generation starts from. If it is resumed, it also applies the
// answers in the order of the calls, and returns the turn's replies.
func (g generation) resume(ctx context.Context) ([]*ai.Message, []turn.Reply, error) {
	messages := slices.Clone(g.request.Messages)
	at := slices.IndexFunc(messages, func(message *ai.Message) bool {
		_, ok := resumptionIn(message)
		return ok
	})
	if at < 0 {
		return messages, nil, nil
	}
	if at != len(messages)-1 {
		return nil, nil, errors.New("genkitgate: a resumed generation takes no new prompt")
	}
	resumed, _ := resumptionIn(messages[at])
	if err := resumed.check(ctx, g.conv); err != nil {
		return nil, nil, fmt.Errorf("genkitgate: %w", err)
	}

	replies := slices.Clone(resumed.replies)
	for i, reply := range replies {
		if !reply.IsWaiting() {
			continue
		}
		if answer, ok := resumed.answers[reply.Key()]; ok {
			replies[i] = reply.Answered(ctx, g.gate, g.conv, answer)
		}
	}
	return messages[:at], replies, nil
}

// check finds every mistake of the application's before any answer is used up.
func (r resumption) check(ctx context.Context, conv gate.Conversation) error {
	if !slices.ContainsFunc(r.replies, turn.Reply.IsWaiting) {
		return errors.New("the suspension is empty")
	}
	for id := range r.answers {
		hasID := func(reply turn.Reply) bool { return reply.IsWaiting() && reply.Key() == id }
		if !slices.ContainsFunc(r.replies, hasID) {
			return fmt.Errorf("no call of this suspension waits under the id %q", id)
		}
	}
	return turn.CheckResumable(ctx, conv, r.replies...)
}
