package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	maxBatch     = 128
	repeatWindow = time.Hour
)

// An attempt is one call on its way through the gate.
type attempt struct {
	Call
	conv Conversation
	args arguments

	under           *index // the policy that last judged it
	asked, approved bool
	verdict         Verdict
	claims          []claim
	pending         *Pending
	err             error  // the refusal
	outage          error  // the store's, which unlike a rule's error cannot quote an argument
	would           string // the code that monitor mode has let pass
	overlooked      error  // the refusal that it has let pass
	ruleConfirms    bool   // a rule, and not only the reviewer, wants a person asked
}

// A claim has the refusal to give if the store does not grant it.
type claim struct {
	Claim
	refusal error
	budget  string
}

// Call decides on one call, and runs it if it is allowed.
func (g *Gate) Call(ctx context.Context, conv Conversation, call Call) Result {
	return g.CallAll(ctx, conv, []Call{call})[0]
}

// CallAll takes the calls of one turn, and runs them in order. If the gate refuses or suspends
// one, none runs, unless the policy is [Policy.DroppingRefused]. There may be 128 at most.
func (g *Gate) CallAll(ctx context.Context, conv Conversation, calls []Call) []Result {
	x, batch := g.active.Load(), make([]*attempt, len(calls))
	for i, call := range calls {
		if batch[i] = (&attempt{Call: call, conv: conv}); len(calls) > maxBatch {
			batch[i].err = refuse.New(sinksafe.CodeTooLarge, "there are more than %d calls at once", maxBatch)
		} else {
			g.judge(ctx, x, batch[i])
		}
	}
	size := 1
	if !x.dropsRefused {
		size = max(len(batch), 1)
	}
	var results []Result
	for group := range slices.Chunk(batch, size) {
		g.settle(ctx, group)
		results = append(results, g.finish(ctx, group)...)
	}
	return results
}

// settle has each call confirmed that needs it. People and earlier calls take time, so it
// also judges anew what a reload has overtaken.
func (g *Gate) settle(ctx context.Context, group []*attempt) {
	for i := 0; i < len(group) && !slices.ContainsFunc(group, isRefused); i++ {
		a := group[i]
		if x := g.active.Load(); x != a.under {
			g.judge(ctx, x, a)
		}
		if a.err == nil && a.verdict.Effect == Confirmed && !a.asked {
			if err := contain.Do(func() { g.confirm(ctx, a) }); err != nil {
				a.err = unavailable("the question", err)
			}
			a.asked, i = true, -1
		}
	}
}

func isRefused(a *attempt) bool { return a.err != nil }

// finish runs all of a group's calls, or none.
func (g *Gate) finish(ctx context.Context, group []*attempt) (results []Result) {
	waits := slices.ContainsFunc(group, func(a *attempt) bool { return a.pending != nil })
	if !waits && !slices.ContainsFunc(group, isRefused) {
		g.reserve(ctx, group)
	}
	refused := slices.ContainsFunc(group, isRefused)
	for _, a := range group {
		switch {
		case a.err != nil:
		case refused:
			a.err, a.pending = refuse.New(sinksafe.CodeBatchRefused, "this call did not run, because another of the same turn was refused"), nil
		case a.pending != nil:
		case waits:
			a.err = refuse.New(sinksafe.CodeBatchRefused, "this call did not run, because another of the same turn needed approval; send it again if it still applies")
		default:
			g.lastCheck(ctx, a)
		}
		results = append(results, g.answer(ctx, a))
	}
	return results
}

// answer runs a call if it may run. The decision is logged first, so that a call which
// hangs or kills the process has left a record.
func (g *Gate) answer(ctx context.Context, a *attempt) Result {
	g.logDecision(ctx, a)
	value, err := a.run(ctx)
	result, outcome := g.present(a, value, err)
	if a.runs() || outcome == endingWithheld {
		g.logOutcome(ctx, a, result, outcome)
	}
	return result
}

// reserve takes all that the calls claim, in one step.
func (g *Gate) reserve(ctx context.Context, group []*attempt) {
	var claims []Claim
	for _, a := range group {
		for _, c := range a.claims {
			claims = append(claims, c.Claim)
		}
	}
	if claims == nil {
		return
	}
	failed, err := g.apply(ctx, group[0].conv, claims...)
	for _, a := range group {
		if err != nil {
			a.storeFailed(err)
		} else if failed >= 0 && failed < len(a.claims) {
			lost := a.claims[failed]
			if a.verdict.Rule = cmp.Or(lost.budget, a.verdict.Rule); g.monitor && lost.budget != "" {
				a.would, a.claims = sinksafe.CodeOverBudget, slices.Delete(a.claims, failed, failed+1)
				g.reserve(ctx, group)
				return
			}
			a.err = lost.refusal
		}
		failed -= len(a.claims)
	}
}

// lastCheck refuses a call whose request or grant has ended while earlier ones ran, and gives
// back what it reserved, so that it can be sent again.
func (g *Gate) lastCheck(ctx context.Context, a *attempt) {
	a.err = cmp.Or(a.conv.c.grant.Check(g.byName[a.Name].permit), ended(ctx))
	for i := 0; a.err != nil && a.outage == nil && i < len(a.claims); i++ {
		once := Claim{Key: "returned:" + rand.Text(), Amount: 1, Max: 1, TTL: repeatWindow} // even if the store's client retries
		_, a.outage = g.apply(context.WithoutCancel(ctx), a.conv, once, Claim{Key: a.claims[i].Key, Amount: -a.claims[i].Amount, Max: maxCount})
	}
}

// ended returns nil, or a refusal that also matches the context's error.
func ended(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return errors.Join(refuse.New(sinksafe.CodeUnavailable, "the request ended first, so the call did not run; send it again if it still applies"), ctx.Err())
}

// apply makes claims on the store, within the share of the conversation's principal.
func (g *Gate) apply(ctx context.Context, conv Conversation, claims ...Claim) (failed int, err error) {
	for i := range claims {
		claims[i].Owner = conv.c.Principal
	}
	return contain.Call(func() (int, error) { return g.store.Apply(ctx, claims) })
}

func (a *attempt) storeFailed(err error) { a.err, a.outage = unavailable("the store", err), err }

// unavailable is the refusal of a call whose check has failed or panicked.
func unavailable(what string, cause error) error {
	r := refuse.New(sinksafe.CodeUnavailable, "the call cannot be checked now, so it did not run; try again later")
	r.Detail = what + " failed: " + cause.Error()
	if p, ok := errors.AsType[*contain.Panic](cause); ok {
		return panickedCheck{r, p}
	}
	return r
}

// A panickedCheck reads as its Rejection, and keeps the panic for the log.
type panickedCheck struct {
	*sinksafe.Rejection
	cause *contain.Panic
}

func (e panickedCheck) Unwrap() []error { return []error{e.Rejection, e.cause} }

// runs reports whether the call is neither refused nor waiting.
func (a *attempt) runs() bool { return a.err == nil && a.pending == nil }

func (a *attempt) run(ctx context.Context) (any, error) {
	switch {
	case a.err != nil:
		return nil, a.err
	case a.pending != nil:
		return nil, refuse.New(sinksafe.CodePending, "the call waits for a person's approval; do not repeat it")
	}
	ctx = context.WithValue(ctx, principalKey{}, a.conv.c.Principal)
	return a.args.call(ctx, a.conv.c.grant)
}
