package approval

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/sinksafe/sinksafe"
)

// The gate judges a call again once it is answered, by the rules and budgets of that time. This
// file takes its decision back to the person.

// rulingTimeout leaves time to reply within exchangeTimeout.
const rulingTimeout = exchangeTimeout - 2*time.Second

// A ruling takes the gate's decision on a call that has waited. It has room for that one.
type ruling chan sinksafe.Decision

type rulingKey struct{}

// Track returns the context in which to give a call to a gate that the desk observes.
func Track(ctx context.Context) context.Context {
	return context.WithValue(ctx, rulingKey{}, new(atomic.Pointer[ruling]))
}

// expectRuling returns where the next decision on the context's call will come.
func expectRuling(ctx context.Context) ruling {
	next := make(ruling, 1)
	if expected, isTracked := ctx.Value(rulingKey{}).(*atomic.Pointer[ruling]); isTracked {
		expected.Store(&next)
	}
	return next
}

// Observe passes on the gate's decision on a call that has waited.
func (*Desk) Observe(ctx context.Context, event sinksafe.Event) {
	decision, isDecision := event.(sinksafe.Decision)
	expected, isTracked := ctx.Value(rulingKey{}).(*atomic.Pointer[ruling])
	if !isDecision || !isTracked {
		return
	}
	if next := expected.Swap(nil); next != nil {
		*next <- decision
	}
}

// await returns nil if the gate has done as the person said.
func (r ruling) await(isApproved bool) error {
	var decision sinksafe.Decision
	select {
	case decision = <-r:
	case <-time.After(rulingTimeout):
		return errors.New("the answer was taken, but the gateway has not decided yet; see the audit log")
	}
	switch {
	case decision.Code == sinksafe.CodeWrongApprover:
		return errors.New("the call still waits, under a new ID, because the rules now want another approver")
	case !isApproved || decision.Ruling == sinksafe.RulingAllowed:
		return nil
	case decision.Rule != "":
		return fmt.Errorf("the call did not run, because the gateway now refuses it (%s, by the rule %s)", decision.Code, decision.Rule)
	}
	return fmt.Errorf("the call did not run, because the gateway now refuses it (%s)", decision.Code)
}
