package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// suspend has a call wait. Its token works only once [Gate.reserve] has put it in the store, so a
// batch that is refused after all leaves nothing to approve.
func (g *Gate) suspend(d decision, question Question) decision {
	d.approval.pending = &Pending{
		Token:    rand.Text(),
		Call:     Call{ID: d.call.ID, Name: d.call.Name, Arguments: slices.Clone(d.call.Arguments)},
		Question: question,
		Expires:  time.Now().Add(g.approvalTTL),
	}
	return d
}

// depositTokens puts the tokens of a batch's suspended calls in the store, each with its Pending for
// [Gate.Waiting] to find.
func (g *Gate) depositTokens(ctx context.Context, b batch) batch {
	var deposits []Claim
	for _, d := range b {
		if !d.isSuspended() {
			continue
		}
		note, err := json.Marshal(d.approval.pending)
		if err != nil {
			return b.storeFailed(err)
		}
		key := tokenKey(d.approval.pending.Token, d.call)
		deposits = append(deposits, Claim{Key: key, Amount: 1, Max: 1, TTL: g.approvalTTL, Note: string(note)})
	}
	failed, err := g.applyClaims(ctx, b[0].call.conv, deposits...)
	if err == nil && failed != allGranted {
		err = errors.New("it has a new token already")
	}
	if err != nil {
		return b.storeFailed(err)
	}
	return b
}

// redeem takes the place of the third stage for a call that was suspended. It uses the token up,
// even if the call is now refused, except where the answer is from a person whom the rules do not
// heed, or where [Gate.answeredCall] finds no arguments. The call then goes on waiting.
func (g *Gate) redeem(ctx context.Context, d decision, p Pending, answer Answer) decision {
	d.approval.by = answer.By
	call := g.answeredCall(d.call, answer)
	if call.args.tree == nil { // it is refused, and without its arguments the token has no key
		return d
	}
	if !d.isRefused() && !d.heeds(answer) {
		d = d.refused(refuse.New(sinksafe.CodeWrongApprover, "the call still waits, because it needs %s", approvalOf(d.approvers)))
		d.approval.pending = &p
		return d
	}

	withdrawal := Claim{Key: tokenKey(p.Token, call), Amount: -1, Max: 1}
	failed, err := g.applyClaims(ctx, d.call.conv, withdrawal)
	switch {
	case d.isRefused():
		return d
	case err != nil:
		return d.storeFailed(err)
	case failed != allGranted:
		return d.refused(disapproval("the approval has expired, has been used, or is for another call"))
	case !answer.Approved:
		return d.refused(declined(answer.Reason))
	}
	d.approval.source = approvedNow
	return d
}

// answeredCall returns the call whose token an answer withdraws. A no must be final even if the
// tool is no longer offered, as when the grant has expired, so then the arguments are read after
// all. They only name the token: the model is told nothing of them.
func (g *Gate) answeredCall(call *parsedCall, answer Answer) *parsedCall {
	tool := g.byName[call.Name]
	isWithheld := call.tool == nil && tool != nil
	if answer.Approved || !isWithheld || !call.conv.hasPrincipal() {
		return call
	}
	return g.parseAs(tool, call.conv, call.Call)
}

// heeds reports whether an answer counts. Whoever may approve may also decline. So may the
// principal, who thereby takes the call back, and the application, which names nobody.
func (d decision) heeds(answer Answer) bool {
	if d.mayBeApprovedBy(answer.By) {
		return true
	}
	who := answer.By.Principal
	return !answer.Approved && (who == "" || who == d.call.conv.c.Principal)
}

func tokenKey(token string, call *parsedCall) string {
	return "approval:" + digest(token, call.binding())
}

// Waiting returns the suspended calls of this gate's tools that have been neither answered nor
// let expire, from every replica that shares the store. The first to expire comes first.
//
// They are every principal's, so show a person only what is theirs to see. The store must be a
// [NoteStore], as the memory store and that of package redisstore are.
func (g *Gate) Waiting(ctx context.Context) ([]Pending, error) {
	store, ok := g.store.(NoteStore)
	if !ok {
		return nil, fmt.Errorf("gate: the store, a %T, cannot list what is waiting, since it is no NoteStore", g.store)
	}
	notes, err := store.Notes(ctx)
	if err != nil {
		return nil, fmt.Errorf("gate: listing what is waiting: %w", err)
	}

	var waiting []Pending
	for _, note := range notes {
		var p Pending
		if err := json.Unmarshal([]byte(note), &p); err != nil {
			return nil, fmt.Errorf("gate: the store has a note that is no Pending: %w", err)
		}
		if g.byName[p.Call.Name] != nil {
			waiting = append(waiting, p)
		}
	}
	slices.SortFunc(waiting, func(a, b Pending) int {
		return cmp.Or(a.Expires.Compare(b.Expires), cmp.Compare(a.Token, b.Token))
	})
	return waiting, nil
}
