package main

import (
	"fmt"
	"testing"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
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

// BenchmarkSource looks values up after 2,000 tool results, beside after 200.
func BenchmarkSource(b *testing.B) {
	lookUpAfter := func(results int) func(int) error {
		trace, values := provenance.NewTrace(), make([]string, 1000)
		for i := range results {
			trace.AddTool("search", fmt.Sprintf("Order %d: write to buyer%[1]d@x.example, or see https://x.example/%[1]d", i))
		}
		for i := range values {
			values[i] = fmt.Sprintf("buyer%d@x.example", i*7%results)
		}
		return func(i int) error {
			if trace.Source(values[i]) != provenance.FromTool {
				return fmt.Errorf("%s is missing", values[i])
			}
			return nil
		}
	}
	inTurns(b, 1000, lookUpAfter(2000), lookUpAfter(200))
}
