package bench

import (
	"fmt"
	"testing"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/gatetest"
)

// BenchmarkGate has a call under 1,000 rules beside one under 10. The further rules are for
// other tools, by name or by glob, and for other roles.
func BenchmarkGate(b *testing.B) {
	callUnder := func(n int) func(int) error {
		rules := []gate.Rule{gate.Allow("refund").When(gate.AtMost("cents", 100)), gate.Confirm("refund").When(gate.Above("cents", 100))}
		for i := len(rules); i < n; i++ {
			name := fmt.Sprint("other", i)
			rules = append(rules, []gate.Rule{gate.Allow(name), gate.Deny(name + "_*"), gate.Deny("*").For(name)}[i%3].When(gate.AtMost("cents", i)))
		}
		s := gatetest.NewShop(gate.MustPolicy(rules...))
		return func(int) error { return s.Try("refund", `{"cents":40}`).Err }
	}
	inTurns(b, 1000, callUnder(1000), callUnder(10))
}
