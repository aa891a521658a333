package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// budgetClaims returns what a call would spend of each budget that possibly applies to it.
func (x *index) budgetClaims(ctx context.Context, request Request) ([]claim, error) {
	var claims []claim
	for _, rule := range x.rulesFor(request.Tool, request.Roles) {
		b := rule.budget
		if b == nil {
			continue
		}
		applies, err := applyAll(ctx, request, rule.when)
		if err != nil {
			return nil, unavailable("the budget "+rule.id, err)
		}
		if !applies.Selected {
			continue
		}

		amount, ok := b.amount(request.args.tree)
		if !ok {
			return nil, refuse.New(sinksafe.CodeRequirement, "%s must be a number, and not below zero", b.sum)
		}
		payers, ok := b.payers(request)
		if !ok {
			return nil, refuse.New(sinksafe.CodeRequirement, "the call must give %s", b.per)
		}
		refusal := &sinksafe.Rejection{Code: sinksafe.CodeOverBudget, Reason: cmp.Or(rule.message, b.reason)}
		for _, payer := range payers {
			charge := Claim{Key: "budget:" + digest(b.Name, payer), Amount: amount, Max: b.Max * unitsInOne, TTL: b.Window}
			claims = append(claims, claim{Claim: charge, refusal: refusal, budget: rule.id})
		}
	}
	return claims, nil
}

// amount returns what a call costs, in units. It reports false if that is in doubt or negative.
func (b *budget) amount(arguments *data.Value) (int64, bool) {
	const tooMuch = maxCount + 1 // more than any budget has
	if b.Sum == "" {
		return unitsInOne, true
	}
	var total int64
	allAreProper := true
	complete := b.sum.Walk(arguments, func(v *data.Value) {
		number, isNumber := v.Readings()
		if !isNumber || number.AsWritten.IsNegative() {
			allAreProper = false
			return
		}
		units := number.AsWritten.CountUnits(unitPlace, tooMuch)
		total = min(total+units, tooMuch)
	})
	return total, complete && allAreProper
}

// payers names the counters that a call is charged to. It reports false if the argument that
// names one is missing or in doubt. The names are part of the keys in a store, so they must stay.
func (b *budget) payers(request Request) ([]string, bool) {
	switch b.Per {
	case "", perPrincipal:
		return []string{"principal " + request.Principal}, true
	case perConversation:
		return []string{"conversation " + digest(request.Principal, request.Conversation)}, true
	case perEveryone:
		return []string{perEveryone}, true
	}
	var payers []string
	complete := b.per.Walk(request.args.tree, func(v *data.Value) {
		if v.Kind == data.String || v.Kind == data.Number {
			payers = payersNamedBy(v)
		}
	})
	return payers, complete && payers != nil
}

// payersNamedBy returns the name under which an argument's counter is stored, and the one that
// all look-alike spellings share, so that an invisible character buys no fresh budget.
func payersNamedBy(v *data.Value) []string {
	if number := v.Exact(); number != nil {
		return []string{"argument " + number.RatString()}
	}
	stored := strings.ToLower(strings.TrimSpace(v.Text))
	shared := typo.Fold(v.Text)
	if number := (&data.Value{Kind: data.String, Text: shared}).Exact(); number != nil {
		shared = number.RatString()
	}
	return slices.Compact([]string{"argument " + stored, "argument " + shared})
}
