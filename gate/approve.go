package gate

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// approve is the third stage. It asks about each call that needs a person's approval, and stops
// at the first refusal, since that refuses the whole batch.
//
// People and earlier batches take time, in which the policy can be reloaded. So the batch is
// brought up to date before each question, and after the last. No call is asked about twice.
func (g *Gate) approve(ctx context.Context, b batch) batch {
	for {
		b = g.underActivePolicy(ctx, b)
		next := slices.IndexFunc(b, needsQuestion)
		if next < 0 || b.hasRefusal() {
			return b
		}
		b = b.with(next, g.confirm(ctx, b[next]))
	}
}

func needsQuestion(d decision) bool { return d.lacksApproval() && !d.isSuspended() }

// underActivePolicy decides again on each call whose policy has been replaced.
func (g *Gate) underActivePolicy(ctx context.Context, b batch) batch {
	active := g.active.Load()
	for i := range b {
		if b[i].policy != active && !b.hasRefusal() {
			b = b.with(i, g.decideAgain(ctx, active, b[i]))
		}
	}
	return b
}

// decideAgain keeps only the parsed call and its approval.
func (g *Gate) decideAgain(ctx context.Context, policy *index, earlier decision) decision {
	d := g.decide(ctx, policy, earlier.call)
	if !d.isRefused() {
		d.approval = earlier.approval
	}
	return d
}

// confirm returns d as approved, suspended or refused.
func (g *Gate) confirm(ctx context.Context, d decision) decision {
	remembered, err := g.isRemembered(ctx, d.call)
	if err != nil {
		return d.storeFailed(err)
	}
	if remembered {
		d.approval.source = approvedBefore
		return d
	}

	d = g.probeClaims(ctx, d)
	if d.isRefused() {
		return d
	}

	// The question holds the reviewer's evidence, whose String method is the application's code.
	question, err := contain.Call(func() (Question, error) { return questionFor(d), nil })
	switch {
	case err != nil:
		return d.refused(unavailable("the question", err))
	case g.approver != nil:
		return g.ask(ctx, d, question)
	case g.suspends:
		return g.suspend(ctx, d, question)
	}
	return d.refused(disapproval("the call needs a person's approval, and there is nobody to ask"))
}

// isRemembered reports whether the same call was approved within the time of [WithRememberedApprovals].
func (g *Gate) isRemembered(ctx context.Context, call *parsedCall) (bool, error) {
	if g.remember <= 0 {
		return false, nil
	}
	failed, err := g.applyClaims(ctx, call.conv, Claim{Key: rememberedKey(call), Min: 1, Max: maxCount})
	return failed == allGranted, err
}

// probeClaims refuses a call whose claims would fail as things stand, so that nobody is asked in
// vain. It spends nothing.
func (g *Gate) probeClaims(ctx context.Context, d decision) decision {
	if len(d.claims) == 0 {
		return d
	}
	var probes []Claim
	for _, c := range d.claims {
		probes = append(probes, Claim{Key: c.Key, Max: c.Max - c.Amount})
	}
	failed, err := g.applyClaims(ctx, d.call.conv, probes...)
	if err != nil {
		return d.storeFailed(err)
	}
	if failed != allGranted {
		return d.lost(d.claims[failed])
	}
	return d
}

// ask waits for the approver's answer.
func (g *Gate) ask(ctx context.Context, d decision, question Question) decision {
	waiting, cancel := context.WithTimeout(ctx, g.approvalTTL)
	defer cancel()
	approved, err := contain.Call(func() (bool, error) { return g.approver(waiting, question) })
	switch {
	case ctx.Err() != nil:
		return d.refused(checkNotEnded(ctx))
	case waiting.Err() != nil:
		return d.refused(disapproval("nobody answered in time"))
	case err != nil:
		return d.refused(unavailable("the approver", err))
	case !approved:
		return d.refused(disapproval("the person said no"))
	}

	// The policy, the grant or what a Func condition looks up may have changed meanwhile.
	d.approval.source = approvedNow
	return g.decideAgain(ctx, g.active.Load(), d)
}

// suspend puts a token in the store, which [Gate.Resume] can redeem once.
func (g *Gate) suspend(ctx context.Context, d decision, question Question) decision {
	pending := &Pending{
		Token:    rand.Text(),
		Call:     Call{ID: d.call.ID, Name: d.call.Name, Arguments: slices.Clone(d.call.Arguments)},
		Question: question,
		Expires:  time.Now().Add(g.approvalTTL),
	}
	deposit := Claim{Key: tokenKey(pending.Token, d.call), Amount: 1, Max: 1, TTL: g.approvalTTL}
	if _, err := g.applyClaims(ctx, d.call.conv, deposit); err != nil {
		return d.storeFailed(err)
	}
	d.approval.pending = pending
	return d
}

// redeem is the third stage of a resumed call. Whatever comes of it, the answer uses the token up.
func (g *Gate) redeem(ctx context.Context, d decision, token string, approved bool) decision {
	if d.call.args.tree == nil { // it is refused, and without its arguments the token has no key
		return d
	}
	withdrawal := Claim{Key: tokenKey(token, d.call), Amount: -1, Max: 1}
	failed, err := g.applyClaims(ctx, d.call.conv, withdrawal)
	switch {
	case d.isRefused():
		return d
	case err != nil:
		return d.storeFailed(err)
	case failed != allGranted:
		return d.refused(disapproval("the approval has expired, has been used, or is for another call"))
	case !approved:
		return d.refused(disapproval("the person said no"))
	}
	d.approval.source = approvedNow
	return d
}

// rememberClaim returns the claim by which [Gate.isRemembered] later finds an approval.
func (g *Gate) rememberClaim(call *parsedCall) claim {
	return claim{
		Claim:   Claim{Key: rememberedKey(call), Amount: 1, Max: maxCount, TTL: g.remember},
		refusal: disapproval("the approval cannot be kept"),
	}
}

func rememberedKey(call *parsedCall) string { return "remembered:" + call.binding() }

func tokenKey(token string, call *parsedCall) string {
	return "approval:" + digest(token, call.binding())
}

func disapproval(reason string) error {
	return refuse.New(sinksafe.CodeNotApproved, "%s; do not retry", reason)
}
