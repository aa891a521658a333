package gate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
)

func TestABudgetCountsACallThatIsInDoubt(t *testing.T) {
	never := gate.Limit(gate.Budget{Name: "never", Tools: []string{"send"}, Window: time.Hour}).When(gate.OneOf("mode?", "force"), gate.OneOf("branch", "main"))
	s := gatetest.NewShop(gate.MustPolicy(gate.Allow("*"), never))
	assert.Equal(t, sinksafe.CodeOverBudget, s.Try("send", `{"branch":"Main"}`).Code)
	assert.Empty(t, s.Try("send", `{"branch":"dev"}`).Code)
}

func TestAnotherSpellingBuysNoFreshBudget(t *testing.T) {
	once := gate.Limit(gate.Budget{Name: "once", Tools: []string{"refund"}, Per: "arguments.customer", Max: 1, Window: time.Hour})
	for _, c := range []struct{ name, first, second, code string }{
		{"an invisible character", `"ida"`, `"i\u200bda"`, sinksafe.CodeOverBudget},
		{"the other way round", `"i\u200bda"`, `"Ida"`, sinksafe.CodeOverBudget},
		{"another Unicode form", `"Zo\u00eb"`, `"Zoe\u0308"`, sinksafe.CodeOverBudget},
		{"a number with a space", `7`, `"7.0 "`, sinksafe.CodeOverBudget},
		{"another customer", `"Zo\u00eb"`, `"Zoe"`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := gatetest.NewShop(gate.MustPolicy(gate.Allow("*"), once))
			assert.Empty(t, s.Try("refund", `{"customer":`+c.first+`}`).Code)
			assert.Equal(t, c.code, s.Try("refund", `{"customer":`+c.second+`}`).Code)
		})
	}
}
