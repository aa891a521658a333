package gate

import (
	"context"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// This file takes a call through the gate. Each stage has a file of its name, takes values and
// returns values:
//
//	parse    finds the tool, and checks the arguments against its schema
//	decide   applies the rules and the reviewer, and works out what the call would spend
//	approve  asks a person, where a rule or the reviewer wants that
//	reserve  spends the budgets, in one step for the whole batch
//	run      reports the decision, calls the tool, makes and screens the text for the model,
//	         and reports the outcome

// maxCalls is the most calls in one turn.
const maxCalls = 128

// Call decides on one call, and runs it if it is allowed.
func (g *Gate) Call(ctx context.Context, conv Conversation, call Call) Result {
	return g.CallAll(ctx, conv, []Call{call})[0]
}

// CallAll takes the calls of one turn, and runs them in order. If the gate refuses or suspends
// one, none runs, unless the policy is [Policy.DroppingRefused]. There may be 128 at most.
func (g *Gate) CallAll(ctx context.Context, conv Conversation, calls []Call) []Result {
	if len(calls) > maxCalls {
		return g.refuseAll(ctx, conv, calls)
	}

	// Every call is decided before any runs, since the model wrote them all without a result.
	policy := g.active.Load()
	turn := make([]decision, len(calls))
	for i, call := range calls {
		parsed := g.parse(policy, conv, call)
		turn[i] = g.decide(ctx, policy, parsed)
	}

	var results []Result
	for decided := range slices.Chunk(turn, policy.batchSize()) {
		approved := g.approve(ctx, decided)
		reserved := g.reserve(ctx, approved)
		results = append(results, g.runAll(ctx, reserved)...)
	}
	return results
}

// Answer gives a person's answer to a suspended call, and runs the call if that approves it. The
// conversation must be that of the principal for whom the call was made, whoever answers, with a
// grant that the application has built again. The rules and budgets are checked anew.
//
// An approval works once, before it expires, and only for the very tool and arguments that were
// asked about. If the rules do not let this person approve, the call goes on waiting: the result
// has its Pending again, and the code [sinksafe.CodeWrongApprover].
//
// A no is final, even if the grant has ended. But if the tool's schema or one of its policies now
// refuses the arguments, no answer is recorded, and the call waits until it expires.
func (g *Gate) Answer(ctx context.Context, conv Conversation, p Pending, answer Answer) Result {
	policy := g.active.Load()
	parsed := g.parse(policy, conv, p.Call)
	decided := g.decide(ctx, policy, parsed)
	answered := g.redeem(ctx, decided, p, answer)
	reserved := g.reserve(ctx, batch{answered})
	return g.runAll(ctx, reserved)[0]
}

// Resume is [Gate.Answer] for an answer that says neither who gave it nor why.
func (g *Gate) Resume(ctx context.Context, conv Conversation, p Pending, approved bool) Result {
	return g.Answer(ctx, conv, p, Answer{Approved: approved})
}

// refuseAll answers a turn that has too many calls, without reading any of them.
func (g *Gate) refuseAll(ctx context.Context, conv Conversation, calls []Call) []Result {
	refused := make(batch, len(calls))
	for i, call := range calls {
		refused[i] = decision{
			call:    &parsedCall{Call: call, conv: conv},
			refusal: refuse.New(sinksafe.CodeTooLarge, "there are more than %d calls at once", maxCalls),
		}
	}
	return g.runAll(ctx, refused)
}
