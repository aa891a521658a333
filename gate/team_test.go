package gate_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
)

func person(name string, roles ...string) gate.Identity {
	return gate.Identity{Principal: name, Roles: roles}
}

func answering(answer gate.Answer) gate.Option {
	return gate.WithAnswerer(func(context.Context, gate.Question) (gate.Answer, error) { return answer, nil })
}

var confirmSend = gate.Confirm("send")

// approverCases are for a call of alice's.
var approverCases = []struct {
	name       string
	rules      []gate.Rule
	by         gate.Identity
	mayApprove bool
}{
	{"no demand, nobody named", []gate.Rule{confirmSend}, gate.Identity{}, true},
	{"no demand, a colleague", []gate.Rule{confirmSend}, person("bob"), true},
	{"another, a colleague", []gate.Rule{confirmSend.ApprovedByAnother()}, person("bob"), true},
	{"another, the principal", []gate.Rule{confirmSend.ApprovedByAnother()}, person("alice"), false},
	{"another, the principal spelt otherwise", []gate.Rule{confirmSend.ApprovedByAnother()}, person(" Alice\u200b"), false},
	{"another, nobody named", []gate.Rule{confirmSend.ApprovedByAnother()}, gate.Identity{}, false},
	{"a role, one who has it", []gate.Rule{confirmSend.ApprovedBy("lead", "admin")}, person("bob", "admin"), true},
	{"a role, the principal who has it", []gate.Rule{confirmSend.ApprovedBy("lead")}, person("alice", "lead"), true},
	{"a role, one who lacks it", []gate.Rule{confirmSend.ApprovedBy("lead")}, person("bob", "Lead"), false},
	{"a role, nobody named", []gate.Rule{confirmSend.ApprovedBy("lead")}, person("", "lead"), false},
	{"a lenient rule beside a strict one", []gate.Rule{confirmSend, gate.Allow("*"), confirmSend.ApprovedBy("lead")}, person("bob"), false},
	{"two roles, one held", []gate.Rule{confirmSend.ApprovedBy("lead"), confirmSend.ApprovedBy("legal")}, person("bob", "lead"), false},
	{"two roles, both held", []gate.Rule{confirmSend.ApprovedBy("lead"), confirmSend.ApprovedBy("legal")}, person("bob", "legal", "lead"), true},
	{"a demand that does not apply", []gate.Rule{confirmSend, confirmSend.When(gate.Above("n", 9)).ApprovedByAnother()}, person("alice"), true},
	{"a demand in doubt", []gate.Rule{confirmSend, confirmSend.When(gate.Above("m", 9)).ApprovedByAnother()}, person("alice"), false},
}

func TestWhoMayApproveAtOnce(t *testing.T) {
	for _, test := range approverCases {
		t.Run(test.name, func(t *testing.T) {
			shop := gatetest.NewShop(gate.MustPolicy(test.rules...), answering(gate.Answer{Approved: true, By: test.by}))
			result := shop.Try("send", `{"n":1}`)
			assert.Equal(t, test.mayApprove, shop.Runs.Load() == 1, result.Content)
		})
	}
}

func TestWhoMayApproveLater(t *testing.T) {
	for _, test := range approverCases {
		t.Run(test.name, func(t *testing.T) {
			var seen recorder
			shop := gatetest.NewShop(gate.MustPolicy(test.rules...), gate.WithSuspension(), gate.WithObserver(&seen))
			pending := *shop.Try("send", `{"n":1}`).Pending
			assert.Equal(t, test.mayApprove, pending.Question.MayBeApprovedBy(test.by))

			pending.Question.Approvers = nil // what the application has stored decides nothing
			result := shop.Answer(t.Context(), shop.Alice, pending, gate.Answer{Approved: true, By: test.by})
			assert.Equal(t, test.mayApprove, shop.Runs.Load() == 1)
			assert.Equal(t, test.by.Principal, seen.events[1].(sinksafe.Decision).Approver)
			if test.mayApprove {
				return
			}
			assert.Equal(t, sinksafe.CodeWrongApprover, result.Code)
			require.NotNil(t, result.Pending)
			rightful := gate.Answer{Approved: true, By: person("carol", "lead", "legal")}
			assert.Empty(t, shop.Answer(t.Context(), shop.Alice, *result.Pending, rightful).Code)
		})
	}
}

func TestWhoMayDecline(t *testing.T) {
	for _, test := range []struct {
		name string
		by   gate.Identity
		code string
	}{
		{"one who may approve", person("bob", "lead"), sinksafe.CodeNotApproved},
		{"the principal", person("alice"), sinksafe.CodeNotApproved},
		{"the application", gate.Identity{}, sinksafe.CodeNotApproved},
		{"a bystander", person("eve"), sinksafe.CodeWrongApprover},
	} {
		t.Run(test.name, func(t *testing.T) {
			shop := gatetest.NewShop(gate.MustPolicy(confirmSend.ApprovedBy("lead")), gate.WithSuspension())
			pending := *shop.Try("send", "").Pending
			assert.Equal(t, test.code, shop.Answer(t.Context(), shop.Alice, pending, gate.Answer{By: test.by}).Code)
			assert.Equal(t, test.code == sinksafe.CodeWrongApprover, len(must.Get(shop.Waiting(t.Context()))) == 1)
		})
	}
}

func TestTheModelHearsWhyAndTheLogHearsWho(t *testing.T) {
	var log journal
	reason := "Send it to billing instead." + strings.Repeat(" é", 2000)
	shop := gatetest.NewShop(gate.MustPolicy(confirmSend), answering(gate.Answer{By: person("bob"), Reason: reason}), log.option())
	result := shop.Try("send", "")
	assert.Equal(t, sinksafe.CodeNotApproved, result.Code)
	assert.Contains(t, result.Content, "their reason: Send it to billing instead.")
	assert.Less(t, len(result.Content), 1200)
	assert.Contains(t, log.String(), `"approver":"bob"`)
	assert.NotContains(t, log.String(), "billing")
}

func TestAnApproverWhoNamesNobodyIsNotAskedInVain(t *testing.T) {
	approver := gate.WithApprover(func(context.Context, gate.Question) (bool, error) {
		assert.Fail(t, "it was asked")
		return true, nil
	})
	shop := gatetest.NewShop(gate.MustPolicy(confirmSend.ApprovedByAnother().ApprovedBy("lead", "admin")), approver)
	assert.Contains(t, shop.Try("send", "").Content, "the approval of someone else who has the role lead or admin, and there is nobody to ask")
}

func TestAnEarlierApprovalDoesNotMeetANewDemand(t *testing.T) {
	lenient := gate.MustPolicy(confirmSend)
	strict := gate.MustPolicy(confirmSend.ApprovedByAnother())
	own := gate.Answer{Approved: true, By: person("alice")}

	t.Run("remembered", func(t *testing.T) {
		shop := gatetest.NewShop(lenient, gate.WithSuspension(), gate.WithRememberedApprovals(time.Hour))
		require.Empty(t, shop.Answer(t.Context(), shop.Alice, *shop.Try("send", "").Pending, own).Code)
		require.Empty(t, shop.Try("send", "").Code)
		require.NoError(t, shop.Reload(strict, nil))
		pending := shop.Try("send", "").Pending
		require.NotNil(t, pending)
		require.Empty(t, shop.Answer(t.Context(), shop.Alice, *pending, gate.Answer{Approved: true, By: person("bob")}).Code)
		assert.Empty(t, shop.Try("send", "").Code)
	})
	t.Run("suspended", func(t *testing.T) {
		shop := gatetest.NewShop(lenient, gate.WithSuspension())
		pending := *shop.Try("send", "").Pending
		require.NoError(t, shop.Reload(strict, nil))
		assert.Equal(t, sinksafe.CodeWrongApprover, shop.Answer(t.Context(), shop.Alice, pending, own).Code)
	})
	t.Run("under way", func(t *testing.T) {
		var shop *gatetest.Shop
		reloadAndApprove := func(context.Context, gate.Question) (gate.Answer, error) { return own, shop.Reload(strict, nil) }
		shop = gatetest.NewShop(lenient, gate.WithAnswerer(reloadAndApprove))
		assert.Equal(t, sinksafe.CodeNotApproved, shop.Try("send", "").Code)
	})
}

func TestATurnThatIsRefusedAfterASuspensionLeavesNothingWaiting(t *testing.T) {
	spent := gate.Limit(gate.Budget{Name: "spent", Tools: []string{"refund"}, Window: time.Hour})
	shop := gatetest.NewShop(gate.MustPolicy(gate.Confirm("*"), spent), gate.WithSuspension())
	results := shop.CallAll(t.Context(), shop.Alice, []gate.Call{{Name: "send"}, {Name: "refund"}})
	assert.Equal(t, sinksafe.CodeBatchRefused, results[0].Code)
	assert.Empty(t, must.Get(shop.Waiting(t.Context())))
}

func TestLargeSuspendedCallsFillOnlyTheirPrincipalsShare(t *testing.T) {
	store := gate.NewMemoryStore(0)
	note := strings.Repeat("n", 16<<20)
	admitted := func(owner string) int {
		for count := 0; ; count++ {
			claim := gate.Claim{Key: owner + strings.Repeat("+", count), Amount: 1, Max: 1, TTL: time.Hour, Owner: owner, Note: note}
			if _, err := store.Apply(t.Context(), []gate.Claim{claim}); err != nil {
				return count
			}
		}
	}
	assert.Equal(t, 8, admitted("mallory"))
	assert.Equal(t, 4, admitted("bob"))
}

func TestWaitingNeedsAStoreThatKeepsNotes(t *testing.T) {
	_, err := gatetest.NewShop(gatetest.Policy, gate.WithStore(fixedStore(0))).Waiting(t.Context())
	assert.ErrorContains(t, err, "NoteStore")
}

func TestApproversInAFile(t *testing.T) {
	file := func(effect, approvers string) []byte {
		return []byte("rules:\n- effect: " + effect + "\n  tools: send\n  approvers: " + approvers + "\n")
	}
	shop := gatetest.NewShop(must.Get(gate.ParsePolicy(file("confirm", "{another: True, roles: [lead, admin]}"))), gate.WithSuspension())
	question := shop.Try("send", "").Pending.Question
	assert.Equal(t, &gate.Approvers{Another: true, Roles: [][]string{{"lead", "admin"}}}, question.Approvers)
	assert.Contains(t, question.String(), "The call is for alice, and needs the approval of someone else who has the role lead or admin.")

	for _, test := range []struct{ name, effect, approvers, says string }{
		{"on an allow", "allow", "{another: true}", "only a rule that confirms"},
		{"a list", "confirm", "[lead]", "must be a mapping"},
		{"nothing", "confirm", "", "line 4"},
		{"an empty mapping", "confirm", "{}", "line 4"},
		{"a typo in a key", "confirm", "{role: lead}", `"role"`},
		{"no role", "confirm", "{roles: []}", "empty"},
		{"curly quotes", "confirm", "{roles: [“lead”]}", "quote"},
		{"a glob", "confirm", `{roles: "*"}`, "glob"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := gate.ParsePolicy(file(test.effect, test.approvers))
			assert.ErrorContains(t, err, test.says)
		})
	}
}
