package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// Amounts are counted in ten-thousandths, rounded up.
const (
	scale     = 10_000
	maxBudget = maxCount / scale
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

type budget struct {
	Budget
	sum, per path
	refusal  string
	err      error
}

var withoutZeros = strings.NewReplacer("h0m0s", "h", "m0s", "m")

// Limit returns the rule that enforces a budget. It allows nothing by itself.
func Limit(b Budget) Rule {
	compiled := &budget{Budget: b, refusal: fmt.Sprintf("the call would go over the budget of %d %s in %s; do not retry it now",
		b.Max, cmp.Or(strings.TrimSuffix(b.Sum, "?"), "calls"), withoutZeros.Replace(b.Window.String()))}
	if b.Sum != "" {
		compiled.sum, compiled.err = parsePath(b.Sum)
	}
	if written, ok := strings.CutPrefix(b.Per, "arguments."); ok && compiled.err == nil {
		compiled.per, compiled.err = parsePath(written)
	}
	return Rule{id: b.Name, tools: slices.Clone(b.Tools), budget: compiled}
}

func (b *budget) vet() error {
	switch {
	case b.err != nil:
		return b.err
	case b.Name == "" || b.Max < 0 || b.Max > maxBudget || b.Window < time.Millisecond:
		return fmt.Errorf("a budget needs a name, a window, and a max from 0 to %d", int64(maxBudget))
	case b.per.optional || slices.Contains(b.per.steps, ""), b.per.steps == nil && !slices.Contains([]string{"", "principal", "conversation", "everyone"}, b.Per):
		return errors.New("per must be principal, conversation, everyone, or one value such as arguments.customer")
	}
	return nil
}

func (x *index) budgetClaims(ctx context.Context, req Request) (claims []claim, err error) {
	for _, r := range x.each(req.Tool, req.Roles) {
		b := r.budget
		if b == nil {
			continue
		}
		m, err := meets(ctx, req, r.when)
		if err != nil {
			return nil, unavailable("the budget "+r.id, err)
		}
		if !m.selected {
			continue
		}
		amount := b.amount(req.args.tree)
		if amount < 0 {
			return nil, refuse.New(sinksafe.CodeRequirement, "%s must be a number, and not below zero", b.sum)
		}
		owners := b.owners(req)
		if owners == nil {
			return nil, refuse.New(sinksafe.CodeRequirement, "the call must give %s", b.per)
		}
		refusal := refuse.New(sinksafe.CodeOverBudget, "%s", cmp.Or(r.message, b.refusal))
		for _, owner := range owners {
			charge := Claim{Key: "budget:" + digest(b.Name, owner), Amount: amount, Max: b.Max * scale, TTL: b.Window}
			claims = append(claims, claim{Claim: charge, refusal: refusal, budget: r.id})
		}
	}
	return claims, nil
}

// amount returns -1 if there is no proper amount.
func (b *budget) amount(arguments *data.Value) (sum int64) {
	if b.Sum == "" {
		return scale
	}
	found := b.sum.each(arguments, func(v *data.Value) outcomes {
		n := v.Exact()
		if n == nil || n.Sign() < 0 {
			return inDoubt
		}
		sum = min(sum+inUnits(n), maxCount+1)
		return met
	})
	if found&inDoubt != 0 {
		return -1
	}
	return sum
}

// inUnits stops just past what a counter holds.
func inUnits(n *big.Rat) int64 {
	if n.Cmp(big.NewRat(maxBudget, 1)) > 0 {
		return maxCount + 1
	}
	units, rest := new(big.Int).QuoRem(new(big.Int).Mul(n.Num(), big.NewInt(scale)), n.Denom(), new(big.Int))
	return units.Int64() + int64(rest.Sign())
}

// owners names the counters that a call is charged to, or returns nil if the argument that
// names one is missing.
func (b *budget) owners(req Request) (owners []string) {
	switch b.Per {
	case "", "principal":
		return []string{"principal " + req.Principal}
	case "conversation":
		return []string{"conversation " + digest(req.Principal, req.Conversation)}
	case "everyone":
		return []string{b.Per}
	}
	found := b.per.each(req.args.tree, func(v *data.Value) outcomes {
		owners = ownersNamedBy(v)
		return outcomeOf(v.Kind == data.String || v.Kind == data.Number)
	})
	if found != met {
		return nil
	}
	return owners
}

// ownersNamedBy returns the name under which counters are stored, and the one that all
// look-alike spellings share, so that an invisible character buys no fresh budget.
func ownersNamedBy(v *data.Value) []string {
	if n := v.Exact(); n != nil {
		return []string{"argument " + n.RatString()}
	}
	stored := strings.ToLower(strings.TrimSpace(v.Text))
	shared := data.Value{Kind: data.String, Text: typo.Fold(v.Text)}
	if n := shared.Exact(); n != nil {
		shared.Text = n.RatString()
	}
	return slices.Compact([]string{"argument " + stored, "argument " + shared.Text})
}
