package gate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/contain"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A decision is what the gate has made of one call so far. It is passed by value: a stage
// returns a changed copy, and never alters the one that it was given.
type decision struct {
	call   *parsedCall
	policy *index // under which it was made

	verdict Verdict
	// ruleConfirms says that a rule, and not only the reviewer, wants a person asked.
	ruleConfirms bool
	approvers    Approvers // what those rules demand of the person
	claims       []claim   // what running the call spends
	approval     approval
	// previewFailed says that the refusal is the error of the tool's preview, and so can quote
	// whatever that has read.
	previewFailed bool

	refusal  error // nil unless the call is refused
	storeErr error // for the log; unlike a rule's error, it cannot quote an argument

	// In monitor mode, these say what would have stopped the call.
	waivedCode    string
	waivedRefusal error
}

// An approval is how far a person has come with a call.
type approval struct {
	source  approvalSource
	by      Identity // who answered, if the application has said
	pending *Pending // set while the call is suspended
}

// An approvalSource says on what ground a call counts as approved.
type approvalSource uint8

const (
	notApproved    approvalSource = iota
	approvedNow                   // a person has approved this very call
	approvedBefore                // see [WithRememberedApprovals]
)

func (d decision) isRefused() bool { return d.refusal != nil }

func (d decision) isSuspended() bool { return d.approval.pending != nil }

// lacksApproval reports whether the call needs an approval that it does not have.
func (d decision) lacksApproval() bool {
	return d.verdict.Effect == Confirmed && d.approval.source == notApproved
}

// mayRun reports whether nothing stands in the call's way.
func (d decision) mayRun() bool { return !d.isRefused() && !d.isSuspended() && !d.lacksApproval() }

// refused returns d as a refusal.
func (d decision) refused(refusal error) decision {
	d.refusal = refusal
	d.approval.pending = nil
	return d
}

// storeFailed returns d as refused because the store gave an error.
func (d decision) storeFailed(err error) decision {
	d.storeErr = err
	return d.refused(unavailable("the store", err))
}

// lost returns d as refused because the store does not grant one of its claims.
func (d decision) lost(c claim) decision {
	d.verdict.Rule = cmp.Or(c.budget, d.verdict.Rule)
	return d.refused(c.refusal)
}

// A batch is the calls that stand or fall together: a whole turn, or under
// [Policy.DroppingRefused] one call.
type batch []decision

func (b batch) hasRefusal() bool { return slices.ContainsFunc(b, decision.isRefused) }

func (b batch) hasSuspension() bool { return slices.ContainsFunc(b, decision.isSuspended) }

// with returns a copy of b with one decision replaced.
func (b batch) with(i int, d decision) batch {
	changed := slices.Clone(b)
	changed[i] = d
	return changed
}

// checkNotEnded returns nil, or a refusal that also matches the context's error.
func checkNotEnded(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	refusal := refuse.New(sinksafe.CodeUnavailable, "the request ended first, so the call did not run; send it again if it still applies")
	return errors.Join(refusal, ctx.Err())
}

// unavailable returns the refusal of a call whose check has failed or panicked.
func unavailable(check string, cause error) error {
	refusal := refuse.New(sinksafe.CodeUnavailable, "the call cannot be checked now, so it did not run; try again later")
	refusal.Detail = check + " failed: " + cause.Error()
	if panicked, ok := errors.AsType[*contain.Panic](cause); ok {
		return panickedCheck{refusal, panicked}
	}
	return refusal
}

// A panickedCheck reads as its Rejection, and keeps the panic for the log.
type panickedCheck struct {
	*sinksafe.Rejection
	cause *contain.Panic
}

func (e panickedCheck) Unwrap() []error { return []error{e.Rejection, e.cause} }
