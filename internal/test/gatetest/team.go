package gatetest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/must"
)

// teamContract has one replica suspend calls, and another list and answer them.
func teamContract(t *testing.T, a, b gate.Store) {
	policy := gate.MustPolicy(gate.Confirm("send").ApprovedByAnother().ApprovedBy("lead"))
	agent := NewShop(policy, gate.WithStore(a), gate.WithSuspension())
	desk := NewShop(policy, gate.WithStore(b), gate.WithSuspension())
	lead := gate.Identity{Principal: "bob", Roles: []string{"lead"}}
	waiting := func() []gate.Pending { return must.Get(desk.Waiting(t.Context())) }
	answer := func(p gate.Pending, answer gate.Answer) gate.Result {
		who := gate.Identity{Principal: p.Question.Principal, Conversation: p.Question.Conversation}
		return desk.Answer(t.Context(), desk.Begin(who, desk.Grant), p, answer)
	}
	require.Empty(t, waiting())

	first := agent.Try("send", `{"n":9100000000000001,"to":"é"}`).Pending
	second := agent.Try("send", `{"n":2}`).Pending
	listed := waiting()
	require.Len(t, listed, 2)
	assert.Equal(t, first.Question, listed[0].Question)
	assert.Equal(t, second.Token, listed[1].Token)

	own := answer(listed[0], gate.Answer{Approved: true, By: gate.Identity{Principal: "alice", Roles: lead.Roles}})
	assert.Equal(t, sinksafe.CodeWrongApprover, own.Code)
	assert.Len(t, waiting(), 2, "it still waits")

	assert.Equal(t, string(first.Call.Arguments), answer(listed[0], gate.Answer{Approved: true, By: lead}).Content)
	assert.Contains(t, answer(listed[1], gate.Answer{By: lead, Reason: "wrong customer"}).Content, "wrong customer")
	assert.Empty(t, waiting())
	assert.EqualValues(t, 1, desk.Runs.Load())

	agent.CallAll(t.Context(), agent.Alice, []gate.Call{{Name: "send"}, {Name: "refund"}})
	assert.Empty(t, waiting(), "a refused turn leaves nothing to approve")

	hasty := NewShop(policy, gate.WithStore(a), gate.WithSuspension(), gate.WithApprovalTimeout(100*time.Millisecond))
	require.NotNil(t, hasty.Try("send", "").Pending)
	assert.Eventually(t, func() bool { return len(waiting()) == 0 }, time.Minute, 10*time.Millisecond, "it expires")
}
