package gate_test

import (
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
