package gate

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
)

// A claim is a [Claim] with what follows if the store does not grant it.
type claim struct {
	Claim
	refusal error
	budget  string // the id of the budget that it is charged to, or empty
}

// reserve is the fourth stage. It takes all that a batch claims in one step, or nothing. A batch
// that is refused spends nothing, and one that must wait takes only the room for its tokens.
func (g *Gate) reserve(ctx context.Context, b batch) batch {
	if b.hasRefusal() {
		return b
	}
	if b.hasSuspension() {
		return g.depositTokens(ctx, b)
	}
	b = g.withRememberClaims(b)

	// Only monitor mode goes round again, each time with one claim fewer.
	for {
		failed, err := g.applyClaims(ctx, b[0].call.conv, b.claims()...)
		if err != nil {
			return b.storeFailed(err)
		}
		if failed == allGranted {
			return b
		}

		call, nth := b.locateClaim(failed)
		lost := b[call].claims[nth]
		if !g.monitor || lost.budget == "" {
			return b.with(call, b[call].lost(lost))
		}
		b = b.with(call, b[call].withBudgetWaived(nth))
	}
}

// withRememberClaims adds the claims that remember approvals. As they are granted with the rest,
// only the approval of a call that runs is remembered.
func (g *Gate) withRememberClaims(b batch) batch {
	for i, d := range b {
		if g.remember > 0 && d.approval.source == approvedNow {
			d.claims = append(slices.Clip(d.claims), g.rememberClaim(d))
			b = b.with(i, d)
		}
	}
	return b
}

// claims returns the claims of all the calls, in order.
func (b batch) claims() []Claim {
	var all []Claim
	for _, d := range b {
		for _, c := range d.claims {
			all = append(all, c.Claim)
		}
	}
	return all
}

// locateClaim takes an index into [batch.claims], and returns whose claim that is, and which of theirs.
func (b batch) locateClaim(index int) (call, nth int) {
	for index >= len(b[call].claims) {
		index -= len(b[call].claims)
		call++
	}
	return call, index
}

func (b batch) storeFailed(err error) batch {
	refused := make(batch, len(b))
	for i, d := range b {
		refused[i] = d.storeFailed(err)
	}
	return refused
}

// withBudgetWaived returns d as monitor mode has it when its nth claim is over the budget.
func (d decision) withBudgetWaived(nth int) decision {
	d.verdict.Rule = d.claims[nth].budget
	d.waivedCode = sinksafe.CodeOverBudget
	d.claims = slices.Concat(d.claims[:nth], d.claims[nth+1:])
	return d
}

// release gives back what was reserved for a call that never started, so that it can be sent again.
func (g *Gate) release(ctx context.Context, d decision) error {
	ctx = context.WithoutCancel(ctx) // its end may be why the call did not start
	for _, c := range d.claims {
		// A refund must count once, even if the store's client sends it twice.
		once := Claim{Key: "returned:" + rand.Text(), Amount: 1, Max: 1, TTL: repeatWindow}
		refund := Claim{Key: c.Key, Amount: -c.Amount, Max: maxCount}
		if _, err := g.applyClaims(ctx, d.call.conv, once, refund); err != nil {
			return err
		}
	}
	return nil
}

// allGranted is what a [Store] returns in place of the index of a claim that failed.
const allGranted = -1

// applyClaims is the one way to the store. It makes the claims within the share of the
// conversation's principal, and returns the index of the first that failed, or allGranted.
func (g *Gate) applyClaims(ctx context.Context, conv Conversation, claims ...Claim) (int, error) {
	if len(claims) == 0 {
		return allGranted, nil
	}
	for i := range claims {
		claims[i].Owner = conv.c.Principal
	}
	failed, err := contain.Call(func() (int, error) { return g.store.Apply(ctx, claims) })
	if err == nil && (failed < allGranted || failed >= len(claims)) {
		err = fmt.Errorf("it refused the claim at index %d, but was given %d", failed, len(claims))
	}
	return failed, err
}
