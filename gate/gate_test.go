package gate_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

type refundArgs struct {
	Order string `json:"order" pattern:"ORD-[0-9]+"`
	Cents int    `json:"cents" validate:"min=1"`
}

func names(tools []gate.Tool) (names []string) {
	for _, t := range tools {
		names = append(names, t.Name())
	}
	return names
}

func TestListingAndCallingNeedAPermitAndARule(t *testing.T) {
	s := gatetest.NewShop(gate.MustPolicy(gate.Allow("refund", "mcp__github_*"), gate.Allow("*").For("admin"), gate.Deny("*_notes")))
	roles := []string{"guest"}
	guest, admin := s.Begin(gate.Identity{Principal: "bob", Roles: roles}, s.Grant), s.Begin(gate.Identity{Principal: "cho", Roles: []string{"admin"}}, s.Grant)
	roles[0] = "admin"
	assert.Equal(t, []string{"refund", "mcp__github_merge"}, names(s.Tools(guest)))
	assert.Equal(t, []string{"refund", "send", "fetch", "mcp__github_merge"}, names(s.Tools(admin)))

	narrow := s.Begin(gate.Identity{Principal: "cho", Roles: []string{"admin"}}, s.Grant.Narrow(s.Tools(guest)[0].AllowCall()))
	for _, name := range []string{"send", "drop_notes", "Drop_Notes ", "Refund", "absent", ""} {
		for _, conv := range []gate.Conversation{guest, narrow} {
			r := s.Call(t.Context(), conv, gate.Call{ID: "1", Name: name})
			assert.Equal(t, gate.Result{ID: "1", IsError: true, Code: sinksafe.CodeNotListed, Err: r.Err,
				Content: fmt.Sprintf("the tool %q is not available; use %s", name, strings.Join(names(s.Tools(conv)), ", "))}, r)
		}
	}
	for _, conv := range []gate.Conversation{{}, s.Begin(gate.Identity{}, s.Grant)} {
		assert.Equal(t, sinksafe.CodeNoProof, s.Call(t.Context(), conv, gate.Call{Name: "refund"}).Code)
	}
	assert.Zero(t, s.Runs.Load())
	assert.Empty(t, s.Try("refund", "").Code)
	s.Grant.Revoke()
	assert.Equal(t, sinksafe.CodeRevoked, s.Try("refund", "").Code)
}

func TestFormsOfArguments(t *testing.T) {
	s := gatetest.NewShop(gate.MustPolicy(gate.Allow("*")))
	try := func(c gate.Call) gate.Result { c.Name = "refund"; return s.Call(t.Context(), s.Alice, c) }
	assert.JSONEq(t, `{"a":[0.1,9007199254740991]}`, try(gate.Call{Decoded: map[string]any{"a": []any{0.1, float64(1<<53 - 1)}}}).Content)
	assert.Contains(t, try(gate.Call{Decoded: map[string]any{"a": int64(9100000000000001)}}).Content, "9100000000000001")
	for _, value := range []any{float64(1 << 53), []any{map[string]any{"b": 0.12345678901234568}}, func() {}} {
		assert.Equal(t, sinksafe.CodeInvalidValue, try(gate.Call{Decoded: map[string]any{"a": value}}).Code)
	}
	assert.Equal(t, sinksafe.CodeTruncated, try(gate.Call{Arguments: []byte("{}"), CutShort: true}).Code)
	assert.Equal(t, sinksafe.CodeSyntax, try(gate.Call{Arguments: []byte(`{"a":1,"a":2}`)}).Code)
}

func TestGoRulesAndFailingTools(t *testing.T) {
	refund := sink.NewTool("refund", schema.MustFor[refundArgs](), func(_ context.Context, r refundArgs) (map[string]int, error) {
		switch r.Cents {
		case 1:
			panic("private")
		case 2:
			return nil, errors.New("private")
		case 3:
			return nil, gate.Failf("already refunded")
		}
		return map[string]int{"cents": r.Cents}, nil
	})
	owns := gate.Func("the order must be yours", func(_ context.Context, who gate.Identity, r refundArgs) (bool, error) {
		if r.Order == "ORD-0" {
			panic("private")
		}
		return who.Principal == "alice" && r.Order == "ORD-1", nil
	})
	g := gate.Must(gate.MustPolicy(gate.Allow("refund").Require(owns), gate.Allow("*")), []gate.Tool{gate.Of(refund, "")}, quiet)
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(refund.AllowCall()))
	for _, test := range []struct {
		name                     string
		arguments, code, content string
	}{
		{"the principal's order", `{"order":"ORD-1","cents":9}`, "", `{"cents":9}`},
		{"another's order", `{"order":"ORD-2","cents":9}`, sinksafe.CodeRequirement, "the order must be yours"},
		{"an error for the model", `{"order":"ORD-1","cents":3}`, sinksafe.CodeToolFailed, "already refunded"},
		{"a tool that panics", `{"order":"ORD-1","cents":1}`, sinksafe.CodeToolFailed, "the tool failed"},
		{"a private error", `{"order":"ORD-1","cents":2}`, sinksafe.CodeToolFailed, "the tool failed"},
		{"a rule that panics", `{"order":"ORD-0","cents":9}`, sinksafe.CodeUnavailable, "the call cannot be checked now, so it did not run; try again later"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := g.Call(t.Context(), conv, gate.Call{Name: "refund", Arguments: []byte(test.arguments)})
			assert.Equal(t, test.code, r.Code)
			assert.Equal(t, test.content, r.Content)
		})
	}
}

func codesOf(results []gate.Result) (codes []string) {
	for _, r := range results {
		codes = append(codes, r.Code)
	}
	return codes
}

func TestBatches(t *testing.T) {
	refund := gate.Call{Name: "refund", Arguments: []byte(`{"cents":600}`)}
	whole, dropping := gatetest.NewShop(gatetest.Policy), gatetest.NewShop(gatetest.Policy.DroppingRefused())
	for _, test := range []struct {
		name   string
		second gate.Call
		code   string
	}{
		{"over the budget", refund, sinksafe.CodeOverBudget},
		{"not approved", gate.Call{Name: "send"}, sinksafe.CodeNotApproved},
		{"no such tool", gate.Call{Name: "absent"}, sinksafe.CodeNotListed},
	} {
		t.Run(test.name, func(t *testing.T) {
			results := whole.CallAll(t.Context(), whole.Alice, []gate.Call{refund, test.second})
			assert.Equal(t, []string{sinksafe.CodeBatchRefused, test.code}, codesOf(results))
		})
	}
	assert.Zero(t, whole.Runs.Load())
	assert.Equal(t, []string{"", ""}, codesOf(whole.CallAll(t.Context(), whole.Alice, []gate.Call{refund, {Name: "fetch"}})), "nothing was spent")
	assert.Equal(t, []string{"", sinksafe.CodeOverBudget, ""}, codesOf(dropping.CallAll(t.Context(), dropping.Alice, []gate.Call{refund, refund, {Name: "fetch"}})))
}

func TestBudgetsAndRepeats(t *testing.T) {
	s := gatetest.NewShop(gate.MustPolicy(gate.Allow("*"),
		gate.Limit(gate.Budget{Name: "refunds", Tools: []string{"refund"}, Sum: "items[].amount", Per: "arguments.customer", Max: 10, Window: time.Hour}),
		gate.Limit(gate.Budget{Name: "calls", Tools: []string{"send"}, Max: 1, Window: time.Hour})))
	// The rows spend the same budgets, in order.
	for _, test := range []struct {
		name            string
		arguments, code string
	}{
		{"all of a budget", `{"customer":"a","items":[{"amount":4.5},{"amount":"5.5"}]}`, ""},
		{"a fraction more, in another spelling", `{"customer":"A ","items":[{"amount":0.00001}]}`, sinksafe.CodeOverBudget},
		{"a huge amount", `{"customer":"b","items":[{"amount":1e300}]}`, sinksafe.CodeOverBudget},
		{"a negative amount", `{"customer":"b","items":[{"amount":-1}]}`, sinksafe.CodeRequirement},
		{"no amount", `{"customer":"b"}`, sinksafe.CodeRequirement},
		{"no customer", `{"customer":null,"items":[{"amount":1}]}`, sinksafe.CodeRequirement},
		{"all of another budget", `{"customer":"b","items":[{"amount":10}]}`, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			assert.Equal(t, test.code, s.Try("refund", test.arguments).Code)
		})
	}
	bob := s.Begin(gate.Identity{Principal: "bob", Conversation: "1"}, s.Grant)
	assert.Equal(t, []string{"", sinksafe.CodeOverBudget, ""}, codesOf([]gate.Result{s.Try("send", ""), s.Try("send", ""), s.Call(t.Context(), bob, gate.Call{Name: "send"})}))

	fetch := func(conv gate.Conversation, arguments string) gate.Result {
		return s.Call(t.Context(), conv, gate.Call{ID: "call_0", Name: "fetch", Arguments: []byte(arguments)})
	}
	assert.Equal(t, []string{"", sinksafe.CodeDuplicateCall, "", "", ""}, codesOf([]gate.Result{
		fetch(s.Alice, `{"a":1,"b":2}`), fetch(s.Alice, `{ "b":2.0, "\u0061":1}`), fetch(s.Alice, `{"a":2}`), fetch(bob, `{"a":2}`),
		fetch(s.Begin(gate.Identity{Principal: "alice"}, s.Grant), `{"a":2}`),
	}))
}

func TestMemoryStore(t *testing.T) {
	store := gate.NewMemoryStore(0)
	gatetest.Contract(t, store, store)
	s := gatetest.NewShop(gatetest.Policy, gate.WithStore(gate.NewMemoryStore(1)))
	assert.Equal(t, []string{"", sinksafe.CodeUnavailable, sinksafe.CodeOverBudget}, codesOf([]gate.Result{
		s.Try("refund", `{"cents":1000}`), s.Call(t.Context(), s.Alice, gate.Call{ID: "1", Name: "fetch"}), s.Try("refund", `{"cents":1}`),
	}), "when full it refuses, and forgets nothing")
}

func TestLogAndMonitorMode(t *testing.T) {
	var log bytes.Buffer
	logger := gate.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))
	s := gatetest.NewShop(gatetest.Policy, logger)
	s.Try("fetch", `{"url":"private"}`)
	s.Try("refund", `{"cents":5000,"note":"private"}`)
	monitor := gatetest.NewShop(gatetest.Policy, logger, gate.WithUnsafeMonitorMode())
	assert.Equal(t, []string{"", "", "", sinksafe.CodeInvalidFields, sinksafe.CodeNotListed}, codesOf([]gate.Result{
		monitor.Try("drop_notes", ""), monitor.Try("send", ""), monitor.Try("refund", `{"cents":5000}`), monitor.Try("fetch", "[]"),
		monitor.Call(t.Context(), monitor.Begin(gate.Identity{Principal: "bob"}, capability.New()), gate.Call{Name: "fetch"}),
	}))

	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "msg=finished") })
	require.Len(t, lines, 7)
	for i, want := range []string{`msg=allowed tool=fetch call="" principal=alice conversation=1 rule=#1 code=""`, "rule=refunds code=over_budget", "would=denied", "would=pending", "would=over_budget"} {
		assert.Contains(t, lines[i], want)
	}
	assert.NotContains(t, log.String(), "private")

	gatetest.NewShop(gatetest.Policy, logger, gate.WithUnsafeArgumentLogging()).Try("fetch", `{"url":"private"}`)
	assert.Contains(t, log.String(), "private")
}
