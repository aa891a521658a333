package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/internal/condition"
	"github.com/sinksafe/sinksafe/internal/data"
)

// Amounts are counted in units of a ten-thousandth, rounded up.
const (
	unitPlace  = 4 // the decimal place of a unit
	unitsInOne = 10_000
	maxBudget  = maxCount / unitsInOne
)

// The values of [Budget.Per].
const (
	perPrincipal    = "principal"
	perConversation = "conversation"
	perEveryone     = "everyone"
	perArgument     = "arguments." // followed by a path
)

// A Budget limits the calls of some tools, or the sum of an amount in them. The window
// starts with the first call that counts. What a call has reserved stays spent even if
// the tool then fails, since the effect may have happened.
type Budget struct {
	// Name, which is id in a file, identifies the counters. So they last through a reload.
	Name   string
	Tools  []string // as for Allow
	Max    int64
	Window time.Duration
	// Sum is the path of the amount, which must not be negative. If empty, each call counts as 1.
	Sum string
	// Per is whose budget it is: "principal", which is the default, "conversation",
	// "everyone", or "arguments." and a path, such as "arguments.customer". Give such
	// an argument a pattern, so that one customer has only one spelling.
	Per string
}

// A budget is a Budget with its paths parsed.
type budget struct {
	Budget
	sum, per data.Selector
	pathErr  error  // NewPolicy returns it
	reason   string // for a call that would go over
}

// Limit returns the rule that enforces a budget. It allows nothing by itself.
func Limit(b Budget) Rule {
	parsed := &budget{Budget: b, reason: b.overBudgetReason()}
	var sumErr, perErr error
	if b.Sum != "" {
		parsed.sum, sumErr = condition.ParsePath(b.Sum)
	}
	if path, ok := strings.CutPrefix(b.Per, perArgument); ok {
		parsed.per, perErr = condition.ParsePath(path)
	}
	parsed.pathErr = cmp.Or(sumErr, perErr)
	return Rule{id: b.Name, tools: slices.Clone(b.Tools), budget: parsed}
}

// withoutZeros shortens a duration such as 24h0m0s.
var withoutZeros = strings.NewReplacer("h0m0s", "h", "m0s", "m")

func (b Budget) overBudgetReason() string {
	counted := cmp.Or(strings.TrimSuffix(b.Sum, "?"), "calls")
	window := withoutZeros.Replace(b.Window.String())
	return fmt.Sprintf("the call would go over the budget of %d %s in %s; do not retry it now", b.Max, counted, window)
}

func (b *budget) validate() error {
	switch {
	case b.pathErr != nil:
		return b.pathErr
	case b.Name == "":
		return errors.New("a budget needs a name")
	case b.Window < time.Millisecond:
		return errors.New("a budget needs a window of at least a millisecond")
	case b.Max < 0 || b.Max > maxBudget:
		return fmt.Errorf("a budget's max must be from 0 to %d", int64(maxBudget))
	case !b.hasOnePayer():
		return errors.New("per must be principal, conversation, everyone, or one value such as arguments.customer")
	}
	return nil
}

// hasOnePayer reports whether Per names exactly one payer for every call.
func (b *budget) hasOnePayer() bool {
	switch b.Per {
	case "", perPrincipal, perConversation, perEveryone:
		return true
	}
	isPath := b.per.Steps != nil
	return isPath && !b.per.Optional && !slices.Contains(b.per.Steps, data.EveryElement)
}
