// Package gatetest holds the contract that every gate.Store must meet, and a small shop
// for the tests of the gate.
package gatetest

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// A Shop is a gate whose tools take any object, and return it.
type Shop struct {
	*gate.Gate
	Grant capability.Grant
	Alice gate.Conversation
	Runs  atomic.Int64
}

// NewShop has the tools refund, send, fetch, drop_notes and mcp__github_merge.
func NewShop(policy gate.Policy, opts ...gate.Option) *Shop {
	s := new(Shop)
	anyObject := schema.MustCompile([]byte(`{"type":"object"}`))
	var tools []gate.Tool
	var permits []capability.Permit
	for _, name := range []string{"refund", "send", "fetch", "drop_notes", "mcp__github_merge"} {
		tool := gate.Of(sink.NewTool(name, anyObject, s.echo), "Does "+name)
		tools = append(tools, tool)
		permits = append(permits, tool.AllowCall())
	}
	quiet := gate.WithLogger(slog.New(slog.DiscardHandler))
	s.Gate = gate.Must(policy, tools, append([]gate.Option{quiet}, opts...)...)
	s.Grant = capability.New(permits...)
	s.Alice = s.Begin(gate.Identity{Principal: "alice", Conversation: "1"}, s.Grant)
	return s
}

func (s *Shop) echo(_ context.Context, args json.RawMessage) (string, error) {
	s.Runs.Add(1)
	return string(args), nil
}

// Try calls a tool as Alice, with no call id.
func (s *Shop) Try(name, arguments string) gate.Result {
	return s.Call(context.Background(), s.Alice, gate.Call{Name: name, Arguments: []byte(arguments)})
}

// InParallel returns how many of 200 calls, spread over the shops, gave each code.
func InParallel(shops []*Shop, call func(s *Shop, i int) gate.Result) map[string]int {
	var wg sync.WaitGroup
	results := make([]gate.Result, 200)
	for i := range results {
		wg.Go(func() { results[i] = call(shops[i%len(shops)], i) })
	}
	wg.Wait()
	codes := map[string]int{}
	for _, r := range results {
		codes[r.Code]++
	}
	return codes
}

// Policy allows refunds up to 1,000 cents a day, and sending with approval.
var Policy = gate.MustPolicy(gate.Allow("refund", "fetch"), gate.Confirm("send"),
	gate.Limit(gate.Budget{Name: "refunds", Tools: []string{"refund"}, Sum: "cents", Max: 1000, Window: 24 * time.Hour}))

// Contract tests a store, given two handles on the same empty state.
func Contract(t *testing.T, a, b gate.Store) {
	claimsAreAtomic(t, a)
	gatesShareState(t, a, b)
}

// applied is what Store.Apply returns in place of the index of a claim that failed.
const applied = -1

func claimsAreAtomic(t *testing.T, store gate.Store) {
	apply := func(claims ...gate.Claim) int { return must.Get(store.Apply(t.Context(), claims)) }
	add := func(key string, amount, limit int64) gate.Claim {
		return gate.Claim{Key: key, Amount: amount, Max: limit, TTL: time.Hour}
	}
	holds := func(key string, n int64) bool { return apply(gate.Claim{Key: key, Min: n, Max: n}) == applied }

	assert.Equal(t, applied, apply(add("a", 2, 5), add("b", 1<<52, 1<<52), add("a", 2, 5)))
	assert.Equal(t, 2, apply(add("c", 1, 1), add("a", 1, 5), add("a", 1, 5)))
	assert.Equal(t, 0, apply(add("c", -1, 1)))
	assert.Equal(t, 0, apply(add("b", 1, 1<<52)))
	assert.True(t, holds("a", 4) && holds("b", 1<<52) && holds("c", 0), "all or none, and exact")

	assert.Equal(t, applied, apply(gate.Claim{Key: "brief", Amount: 1, Max: 9, TTL: 300 * time.Millisecond}, add("brief", 1, 9)))
	require.Eventually(t, func() bool { return holds("brief", 0) }, time.Minute, 10*time.Millisecond, "the first claim sets the expiry")
}

func gatesShareState(t *testing.T, a, b gate.Store) {
	shops := []*Shop{NewShop(Policy, gate.WithStore(a), gate.WithSuspension()), NewShop(Policy, gate.WithStore(b), gate.WithSuspension())}
	assert.Equal(t, map[string]int{"": 3, sinksafe.CodeOverBudget: 197}, InParallel(shops, func(s *Shop, i int) gate.Result {
		return s.Call(t.Context(), s.Alice, gate.Call{ID: fmt.Sprint(i), Name: "refund", Arguments: []byte(`{"cents":333}`)})
	}))
	assert.Equal(t, map[string]int{"": 1, sinksafe.CodeDuplicateCall: 199}, InParallel(shops, func(s *Shop, _ int) gate.Result {
		return s.Call(t.Context(), s.Alice, gate.Call{ID: "same", Name: "fetch"})
	}))
	suspended := shops[0].Try("send", `{"n":9100000000000001}`)
	stored := must.Get(json.Marshal(suspended.Pending))
	var pending gate.Pending
	require.NoError(t, json.Unmarshal(stored, &pending))
	assert.Equal(t, map[string]int{"": 1, sinksafe.CodeNotApproved: 199}, InParallel(shops, func(s *Shop, _ int) gate.Result {
		return s.Resume(t.Context(), s.Alice, pending, true)
	}))
	assert.EqualValues(t, 5, shops[0].Runs.Load()+shops[1].Runs.Load())

	t.Run("a team", func(t *testing.T) { teamContract(t, a, b) })
}
