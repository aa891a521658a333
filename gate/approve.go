package gate

import (
	"context"
	"slices"
	"strings"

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
		followsChange := slices.ContainsFunc(b[:next], mayChangeThings)
		b = b.with(next, g.confirm(ctx, b[next], followsChange))
	}
}

func needsQuestion(d decision) bool { return d.lacksApproval() && !d.isSuspended() }

func mayChangeThings(d decision) bool { return !d.call.tool.isReadOnly }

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

// decideAgain keeps only the parsed call and its approval, which must meet what the rules now demand.
func (g *Gate) decideAgain(ctx context.Context, policy *index, earlier decision) decision {
	d := g.decide(ctx, policy, earlier.call)
	d.approval = earlier.approval
	if d.isRefused() {
		return d.refused(d.refusal) // which ends a suspension
	}
	if d.approval.source == notApproved {
		return d
	}
	isDemandUnchanged := d.approvers.fingerprint() == earlier.approvers.fingerprint()
	if !isDemandUnchanged && !d.mayBeApprovedBy(d.approval.by) {
		return d.refused(disapproval("the call now needs the approval of " + d.approvers.String()))
	}
	return d
}

// confirm returns d as approved, suspended or refused. For followsChange, see [Gate.previewOf].
func (g *Gate) confirm(ctx context.Context, d decision, followsChange bool) decision {
	remembered, err := g.isRemembered(ctx, d)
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
	if !g.canAsk(d.approvers) {
		return d.refused(disapproval("the call needs " + approvalOf(d.approvers) + ", and there is nobody to ask"))
	}

	// The question holds the reviewer's evidence, whose String method is the application's code.
	question, err := contain.Call(func() (Question, error) { return questionFor(d), nil })
	if err != nil {
		return d.refused(unavailable("the question", err))
	}
	question.Preview, err = g.previewOf(ctx, d.call, followsChange)
	if err != nil {
		d.previewFailed = true
		return d.refused(err)
	}

	if g.suspends {
		return g.suspend(d, question)
	}
	return g.ask(ctx, d, question)
}

// canAsk reports whether the gate has a way to get an answer that meets the demands.
func (g *Gate) canAsk(demands Approvers) bool {
	return g.suspends || g.answerer != nil || g.approver != nil && demands.isAnyone()
}

func approvalOf(a Approvers) string {
	if a.isAnyone() {
		return "a person's approval"
	}
	return "the approval of " + a.String()
}

// isRemembered reports whether the same call was approved within the time of [WithRememberedApprovals].
func (g *Gate) isRemembered(ctx context.Context, d decision) (bool, error) {
	if g.remember <= 0 {
		return false, nil
	}
	// A claim with no amount changes nothing, and is granted only if the counter is within its bounds.
	failed, err := g.applyClaims(ctx, d.call.conv, Claim{Key: rememberedKey(d), Min: 1, Max: maxCount})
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

// ask waits for the person's answer.
func (g *Gate) ask(ctx context.Context, d decision, question Question) decision {
	waiting, cancel := context.WithTimeout(ctx, g.approvalTTL)
	defer cancel()
	answer, err := contain.Call(func() (Answer, error) { return g.awaitAnswer(waiting, question) })
	switch {
	case ctx.Err() != nil:
		return d.refused(checkNotEnded(ctx))
	case waiting.Err() != nil:
		return d.refused(disapproval("nobody answered in time"))
	case err != nil:
		return d.refused(unavailable("the approver", err))
	}

	d.approval.by = answer.By
	if !answer.Approved {
		return d.refused(declined(answer.Reason))
	}
	if !d.mayBeApprovedBy(answer.By) {
		return d.refused(disapproval("the call needs " + approvalOf(d.approvers)))
	}

	// The policy, the grant or what a Func condition looks up may have changed meanwhile.
	d.approval.source = approvedNow
	return g.decideAgain(ctx, g.active.Load(), d)
}

func (g *Gate) awaitAnswer(ctx context.Context, question Question) (Answer, error) {
	if g.answerer != nil {
		return g.answerer(ctx, question)
	}
	approved, err := g.approver(ctx, question)
	return Answer{Approved: approved}, err
}

func (d decision) mayBeApprovedBy(person Identity) bool {
	return d.approvers.admit(person, d.call.conv.c.Principal)
}

// rememberClaim returns the claim by which [Gate.isRemembered] later finds an approval.
func (g *Gate) rememberClaim(d decision) claim {
	return claim{
		Claim:   Claim{Key: rememberedKey(d), Amount: 1, Max: maxCount, TTL: g.remember},
		refusal: disapproval("the approval cannot be kept"),
	}
}

// rememberedKey includes the rules' demands, so that an approval from before they were made does
// not meet them.
func rememberedKey(d decision) string {
	if d.approvers.isAnyone() {
		return "remembered:" + d.call.binding()
	}
	return "remembered:" + digest(d.call.binding(), d.approvers.fingerprint())
}

func disapproval(reason string) error {
	return refuse.New(sinksafe.CodeNotApproved, "%s; do not retry", reason)
}

// declined returns the refusal of a call to which a person has said no.
func declined(reason string) error {
	const maxReasonBytes = 1000
	reason = strings.TrimSpace(reason)
	if reason == "" {
		return disapproval("the person said no")
	}
	return refuse.New(sinksafe.CodeNotApproved, "the person said no, so do not repeat the call as it is; their reason: %s", refuse.Clip(reason, maxReasonBytes))
}
