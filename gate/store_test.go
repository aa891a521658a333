package gate_test

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
)

func TestAPrincipalExhaustsOnlyTheirOwnShare(t *testing.T) {
	perCustomer := gate.Limit(gate.Budget{Name: "each", Tools: []string{"refund"}, Per: "arguments.customer", Max: 9, Window: time.Hour})
	policy := gate.MustPolicy(gate.Allow("refund", "fetch"), gate.Confirm("send"), perCustomer)
	for _, c := range []struct {
		name string
		call func(i int) gate.Call
	}{
		{"approvals", func(int) gate.Call { return gate.Call{Name: "send"} }},
		{"call ids", func(i int) gate.Call { return gate.Call{ID: strconv.Itoa(i), Name: "fetch"} }},
		{"budgets", func(i int) gate.Call {
			return gate.Call{Name: "refund", Arguments: fmt.Appendf(nil, `{"customer":%d}`, i)}
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := gatetest.NewShop(policy, gate.WithStore(gate.NewMemoryStore(1000)), gate.WithSuspension())
				next := 0
				admitted := func(principal string, calls int) (n int) {
					for range calls {
						next++
						conv := s.Begin(gate.Identity{Principal: principal}, s.Grant)
						if s.Call(t.Context(), conv, c.call(next)).Code != sinksafe.CodeUnavailable {
							n++
						}
					}
					return n
				}
				assert.Equal(t, 500, admitted("mallory", 2000))
				assert.Equal(t, 250, admitted("trudy", 2000))
				assert.Equal(t, 100, admitted("bob", 100))

				time.Sleep(time.Hour)
				assert.Equal(t, 500, admitted("mallory", 2000), "a share comes back as its counters end")
			})
		})
	}
}

// A fixedStore gives the same index for any claims.
type fixedStore int

func (s fixedStore) Apply(context.Context, []gate.Claim) (int, error) { return int(s), nil }

func TestAStoreThatNamesNoClaimRefusesTheCall(t *testing.T) {
	for _, test := range []struct {
		name  string
		store fixedStore
		code  string
		runs  int64
	}{
		{"past the last claim", 1, sinksafe.CodeUnavailable, 0},
		{"below minus one", -2, sinksafe.CodeUnavailable, 0},
		{"the one claim", 0, sinksafe.CodeOverBudget, 0},
		{"all granted", -1, "", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			shop := gatetest.NewShop(gatetest.Policy, gate.WithStore(test.store))
			assert.Equal(t, test.code, shop.Try("refund", `{"cents":1}`).Code)
			assert.Equal(t, test.runs, shop.Runs.Load())
			assert.Empty(t, shop.Try("fetch", "{}").Code, "a call that claims nothing needs no store")
		})
	}
}
