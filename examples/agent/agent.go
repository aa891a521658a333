package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe/gate"
)

const instructions = `You are a coding agent, working in one directory. Give paths relative to it.
Read a file before you change it, and keep changes small. The user is asked before a change reaches their project, and may say no.
If a call is refused, do what the refusal says, and do not look for a way around it.
End with a short account of what you did, and of what you could not do.`

// A model gives its next reply to a conversation.
type model interface {
	reply(ctx context.Context, history []message, tools []gate.Tool) (reply, error)
}

// An agent holds one conversation between the user, the model and the tools.
type agent struct {
	guarded
	model    model
	term     *terminal
	maxTurns int

	history []message
	usedIDs map[string]bool
}

func newAgent(m model, g guarded, term *terminal, maxTurns int) *agent {
	return &agent{
		model:    m,
		guarded:  g,
		term:     term,
		maxTurns: maxTurns,
		history:  []message{{Role: "system", Content: instructions}},
		usedIDs:  map[string]bool{},
	}
}

// chat takes one task after another until the input ends. A task that fails loses no history.
func (a *agent) chat(ctx context.Context) {
	for ctx.Err() == nil {
		task, ok := a.term.ask(ctx, "\n> ")
		if !ok {
			return
		}
		if task == "" {
			continue
		}
		if err := a.work(ctx, task); err != nil && ctx.Err() == nil {
			a.term.printf("\nStopped: %v\n", err)
		}
	}
}

// work does one task. Even if that stops early, the user is offered what was done.
func (a *agent) work(ctx context.Context, task string) error {
	err := a.takeTurns(ctx, task)
	if ctx.Err() != nil {
		return err
	}
	return errors.Join(err, a.workspace.offerChanges(ctx))
}

// takeTurns lets the model call tools until it has finished the task.
func (a *agent) takeTurns(ctx context.Context, task string) error {
	a.history = append(a.history, message{Role: "user", Content: text(task)})
	for range a.maxTurns {
		r, err := a.model.reply(ctx, a.history, a.gate.Tools(a.conv))
		if err != nil {
			return err
		}
		r.Message.ToolCalls = a.withUniqueIDs(r.Message.ToolCalls)
		a.history = append(a.history, r.forHistory())
		a.term.showReply(r)

		calls := r.calls()
		if len(calls) == 0 {
			return r.checkFinished()
		}

		// The gate takes the whole turn, so that none of its calls runs if one is refused.
		for i, result := range a.gate.CallAll(ctx, a.conv, calls) {
			a.term.showResult(calls[i], result)
			a.workspace.note(calls[i], result)
			a.history = append(a.history, messageOf(result))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return fmt.Errorf("the model has not finished after %d turns; -turns allows more", a.maxTurns)
}

// withUniqueIDs gives a new id to each call that has none, or one that was used before. Some
// servers number every turn's calls from zero, and a result is matched to its call only by the id.
func (a *agent) withUniqueIDs(calls []toolCall) []toolCall {
	const idLength = 9 // the strictest servers take only nine letters or digits
	calls = slices.Clone(calls)
	for i := range calls {
		if calls[i].ID == "" || a.usedIDs[calls[i].ID] {
			calls[i].ID = rand.Text()[:idLength]
		}
		a.usedIDs[calls[i].ID] = true
	}
	return calls
}
