package gate_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
)

func TestAnApprovalIsForOneCall(t *testing.T) {
	s := gatetest.NewShop(gate.MustPolicy(gate.Confirm("*")), gate.WithSuspension())
	suspend := func() gate.Pending { return *s.Try("refund", `{"cents":5,"to":"a"}`).Pending }
	resume := func(p gate.Pending) string { return s.Resume(t.Context(), s.Alice, p, true).Code }
	p := suspend()
	for _, test := range []struct {
		name   string
		change func(*gate.Pending)
	}{
		{"no token", func(p *gate.Pending) { p.Token = "" }},
		{"another tool", func(p *gate.Pending) { p.Call.Name = "send" }},
		{"other arguments", func(p *gate.Pending) { p.Call.Arguments = []byte(`{"cents":50,"to":"a"}`) }},
	} {
		t.Run(test.name, func(t *testing.T) {
			changed := p
			test.change(&changed)
			assert.Equal(t, sinksafe.CodeNotApproved, resume(changed))
		})
	}
	assert.Equal(t, sinksafe.CodeNotApproved, s.Resume(t.Context(), s.Begin(gate.Identity{Principal: "bob"}, s.Grant), p, true).Code)
	assert.Equal(t, sinksafe.CodeNotListed, s.Resume(t.Context(), s.Begin(gate.Identity{Principal: "alice"}, capability.New()), p, true).Code)
	assert.Zero(t, s.Runs.Load())
	assert.Equal(t, []string{"", sinksafe.CodeNotApproved}, []string{resume(p), resume(p)})

	p = suspend()
	assert.Equal(t, []string{sinksafe.CodeNotApproved, sinksafe.CodeNotApproved}, []string{s.Resume(t.Context(), s.Alice, p, false).Code, resume(p)}, "no is final")
	p = suspend()
	require.NoError(t, s.Reload(gate.NewPolicy(gate.Confirm("*").When(gate.AtMost("cents", 1)))))
	assert.Equal(t, sinksafe.CodeDenied, resume(p))

	s = gatetest.NewShop(gate.MustPolicy(gate.Confirm("*")), gate.WithSuspension(), gate.WithApprovalTimeout(time.Millisecond))
	p = suspend()
	time.Sleep(time.Until(p.Expires) + 50*time.Millisecond)
	assert.Equal(t, sinksafe.CodeNotApproved, resume(p))
}

func TestApprover(t *testing.T) {
	var asked []string
	answer := func() bool { return true }
	s := gatetest.NewShop(gate.MustPolicy(gate.Confirm("*")), gate.WithRememberedApprovals(time.Hour), gate.WithApprover(func(_ context.Context, q gate.Question) (bool, error) {
		asked = append(asked, q.String())
		return answer(), nil
	}))
	for range 2 {
		assert.Empty(t, s.Try("send", `{"to":"茶\u202e\u200b\u3164\n\udb40\udc41"}`).Code)
	}
	assert.Equal(t, []string{"Allow send with these arguments?\n{\n  \"to\": \"茶\\u{202E}\\u{200B}\\u{3164}\\n\\u{E0041}\"\n}"}, asked)

	for _, test := range []struct {
		name   string
		answer func() bool
		code   string
	}{
		{"a no", func() bool { return false }, sinksafe.CodeNotApproved},
		{"a panic", func() bool { panic("") }, sinksafe.CodeUnavailable},
	} {
		t.Run(test.name, func(t *testing.T) {
			answer = test.answer
			assert.Equal(t, test.code, s.Try("send", `{"to":"b"}`).Code)
		})
	}
	slow := gatetest.NewShop(gatetest.Policy, gate.WithApprovalTimeout(time.Millisecond), gate.WithApprover(func(ctx context.Context, _ gate.Question) (bool, error) {
		<-ctx.Done()
		return true, nil
	}))
	assert.Equal(t, sinksafe.CodeNotApproved, slow.Try("send", "").Code)
	answer = func() bool { s.Grant.Revoke(); return true }
	assert.Equal(t, sinksafe.CodeRevoked, s.Try("send", `{"to":"b"}`).Code)
	assert.EqualValues(t, 2, s.Runs.Load())
}

type finding string

func (f finding) String() string     { return string(f) }
func (finding) LogValue() slog.Value { return slog.Value{} }

func TestAQuestionWithEvidenceSaysWhoAsks(t *testing.T) {
	reviewer := gate.WithReviewer(func(_ context.Context, req gate.Request) (gate.Verdict, error) {
		if req.Tool == "fetch" {
			return gate.Verdict{Effect: gate.Confirmed, Evidence: finding("A page named this host.")}, nil
		}
		return gate.Verdict{Effect: gate.Allowed, Evidence: finding("The user named this address.")}, nil
	})
	s := gatetest.NewShop(gatetest.Policy, reviewer, gate.WithSuspension())
	assert.Equal(t, "A page named this host.", s.Try("fetch", "").Pending.Question.Evidence)
	assert.Equal(t, "You are asked because the rule \"#2\" needs a person's approval for this call.\nThe user named this address.",
		s.Try("send", "").Pending.Question.Evidence)
}

func TestANoIsFinalThoughTheToolIsNoLongerOffered(t *testing.T) {
	for _, test := range []struct {
		name      string
		principal string
		approved  bool
		waiting   int
		laterYes  string
	}{
		{"a no", "alice", false, 0, sinksafe.CodeNotApproved},
		{"a yes", "alice", true, 1, ""},
		{"a no in another principal's conversation", "bob", false, 1, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := gatetest.NewShop(gatetest.Policy, gate.WithSuspension())
			pending := *s.Try("send", `{"to":"a"}`).Pending
			lapsed := s.Begin(gate.Identity{Principal: test.principal}, s.Grant.WithTimeout(0))
			assert.Equal(t, sinksafe.CodeExpired, s.Resume(t.Context(), lapsed, pending, test.approved).Code)
			assert.Equal(t, sinksafe.CodeNoProof, s.Resume(t.Context(), gate.Conversation{}, pending, test.approved).Code)

			waiting, err := s.Waiting(t.Context())
			require.NoError(t, err)
			assert.Len(t, waiting, test.waiting)
			assert.Equal(t, test.laterYes, s.Resume(t.Context(), s.Alice, pending, true).Code)
		})
	}
}
