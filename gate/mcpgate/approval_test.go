package mcpgate_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/mcpgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
)

// versions are a protocol in which the client repeats the call with the answer, and one in which
// the server asks during the call.
var versions = []string{"2026-07-28", "2025-06-18"}

// A user gives one answer to every form, and keeps the questions.
type user struct {
	action string
	asked  []string
}

func (u *user) client() *mcp.ClientOptions {
	return &mcp.ClientOptions{ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		u.asked = append(u.asked, req.Params.Message)
		return &mcp.ElicitResult{Action: u.action}, nil
	}}
}

func TestTheClientsUserIsThePrincipalToARulesApprovers(t *testing.T) {
	send := gate.Confirm("send")
	for _, test := range []struct {
		name, action string // no action is a client that shows no forms
		rule         gate.Rule
		want         string
		approver     string
		waits        bool
	}{
		{name: "anyone may approve", rule: send, action: "accept", want: "{}", approver: "alice"},
		{name: "she has the role", rule: send.ApprovedBy("lead"), action: "accept", want: "{}", approver: "alice"},
		{name: "she declines", rule: send.ApprovedBy("lead"), action: "decline", want: "said no", approver: "alice"},
		{name: "she dismisses the form", rule: send, action: "cancel", want: "closed without an answer"},
		{name: "she lacks the role", rule: send.ApprovedBy("admin"), action: "accept", want: "waits for the approval of someone who has the role admin", waits: true},
		{name: "it takes another", rule: send.ApprovedByAnother(), action: "accept", want: "waits for the approval of someone else", waits: true},
		{name: "no forms, and a team", rule: send.ApprovedBy("lead"), want: "waits for the approval", waits: true},
		{name: "no forms, and no team", rule: send, want: "cannot ask"},
	} {
		for _, version := range versions {
			t.Run(test.name+"/"+version, func(t *testing.T) {
				var last sinksafe.Decision
				keepLast := sinksafe.ObserverFunc(func(_ context.Context, event sinksafe.Event) {
					if decision, ok := event.(sinksafe.Decision); ok {
						last = decision
					}
				})
				shop := gatetest.NewShop(gate.MustPolicy(test.rule), gate.WithSuspension(), gate.WithObserver(keepLast))
				conv := shop.Begin(gate.Identity{Principal: "alice", Roles: []string{"lead"}}, shop.Grant)
				alice := &user{action: test.action}
				var client *mcp.ClientOptions
				if test.action != "" {
					client = alice.client()
				}

				got := call(t, connect(t, must.Get(mcpgate.NewServer(about, shop.Gate, conv)), version, client), "send", "{}")
				assert.Contains(t, got, test.want)
				assert.Equal(t, test.approver, last.Approver)
				waiting := must.Get(shop.Waiting(t.Context()))
				if !test.waits {
					assert.Empty(t, waiting)
					return
				}

				require.Len(t, waiting, 1)
				assert.Empty(t, alice.asked)
				assert.Zero(t, shop.Runs.Load())
				assert.NotContains(t, got, waiting[0].Token)
				bob := gate.Identity{Principal: "bob", Roles: []string{"lead", "admin"}}
				assert.Equal(t, "{}", shop.Answer(t.Context(), conv, waiting[0], gate.Answer{Approved: true, By: bob}).Content)
			})
		}
	}
}

// byHand connects, to a new server, a client that leaves each round of a call to the test.
func byHand(t *testing.T, shop *gatetest.Shop, conv gate.Conversation) *mcp.ClientSession {
	client := new(user).client()
	client.MultiRoundTrip = &mcp.MultiRoundTripOptions{Disabled: true}
	return connect(t, must.Get(mcpgate.NewServer(about, shop.Gate, conv)), versions[0], client)
}

func firstRound(t *testing.T, shop *gatetest.Shop) *mcp.CallToolResult {
	return must.Get(byHand(t, shop, shop.Alice).CallTool(t.Context(), &mcp.CallToolParams{Name: "send", Arguments: json.RawMessage("{}")}))
}

func accept(t *testing.T, session *mcp.ClientSession, arguments, state string) string {
	result := must.Get(session.CallTool(t.Context(), &mcp.CallToolParams{
		Name:           "send",
		Arguments:      json.RawMessage(arguments),
		RequestState:   state,
		InputResponses: mcp.InputResponseMap{"approval": &mcp.ElicitResult{Action: "accept"}},
	}))
	return result.Content[0].(*mcp.TextContent).Text
}

func TestAClientGetsNoToken(t *testing.T) {
	const invalid = "has expired, has been used, or is for another call"
	shop := gatetest.NewShop(gatetest.Policy, gate.WithSuspension())
	asked := firstRound(t, shop)
	pending := must.Get(shop.Waiting(t.Context()))[0]
	assert.NotContains(t, string(must.Get(json.Marshal(asked))), pending.Token)

	withState := gate.Pending{Token: asked.RequestState, Call: pending.Call}
	assert.Contains(t, shop.Resume(t.Context(), shop.Alice, withState, true).Content, invalid, "a state is no token")
	alice := byHand(t, shop, shop.Alice)
	assert.Contains(t, accept(t, alice, "{}", pending.Token), invalid, "a token is no state")
	assert.Contains(t, accept(t, alice, `{"to":"eve"}`, asked.RequestState), invalid)
	bob := byHand(t, shop, shop.Begin(gate.Identity{Principal: "bob"}, shop.Grant))
	assert.Contains(t, accept(t, bob, "{}", asked.RequestState), invalid)

	assert.Equal(t, "{}", accept(t, alice, "{}", asked.RequestState))
	assert.Contains(t, accept(t, alice, "{}", asked.RequestState), invalid, "it works once")
	assert.EqualValues(t, 1, shop.Runs.Load())
}

func TestAnAnswerMayReachAnotherServer(t *testing.T) {
	type plainStore struct{ gate.Store } // which is no NoteStore
	for _, test := range []struct {
		name           string
		store          gate.Store
		isOtherProcess bool
		runs           int
	}{
		{"of this process, with any store", plainStore{gate.NewMemoryStore(0)}, false, 1},
		{"of another process", gate.NewMemoryStore(0), true, 1},
		{"of another process, whose store lists nothing", plainStore{gate.NewMemoryStore(0)}, true, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			asking := gatetest.NewShop(gatetest.Policy, gate.WithSuspension(), gate.WithStore(test.store))
			other := gatetest.NewShop(gatetest.Policy, gate.WithSuspension(), gate.WithStore(test.store))
			state := firstRound(t, asking).RequestState
			if test.isOtherProcess { // whose key does not fit the first part
				state = strings.Repeat("00", 8) + state
			}
			accept(t, byHand(t, other, other.Alice), "{}", state)
			assert.EqualValues(t, test.runs, other.Runs.Load())
		})
	}
}

func TestARuleThatComesWhileTheUserIsAskedHolds(t *testing.T) {
	shop := gatetest.NewShop(gatetest.Policy, gate.WithSuspension())
	state := firstRound(t, shop).RequestState
	require.NoError(t, shop.Reload(gate.NewPolicy(gate.Confirm("send").ApprovedByAnother())))

	assert.Contains(t, accept(t, byHand(t, shop, shop.Alice), "{}", state), "still waits")
	assert.Zero(t, shop.Runs.Load())
	assert.Len(t, must.Get(shop.Waiting(t.Context())), 1)
}
