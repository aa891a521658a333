package whole_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/redisstore"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/internal/test/redistest"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/screen"
	"github.com/sinksafe/sinksafe/sink"
)

// The files in testdata/v1 are what version 1, at commit 149638c, read or wrote. They never
// change: whatever users have stored must open whole in every later version.
func storedFile(t *testing.T, name string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata", "v1", name))
	require.NoError(t, err)
	return content
}

func storedJSON[T any](t *testing.T, name string) (value T) {
	require.NoError(t, json.Unmarshal(storedFile(t, name), &value))
	return value
}

func TestStoredPolicyFiles(t *testing.T) {
	for _, c := range []struct{ file, tool, arguments, code string }{
		{"policy.yaml", "refund", `{"cents":100}`, ""},
		{"policy.yaml", "refund", `{"cents":101}`, sinksafe.CodePending},
		{"policy.yaml", "refund", `{"cents":5001}`, sinksafe.CodeDenied},
		{"policy.yaml", "send", `{"to":"a@shop.example","subject":"Tea"}`, ""},
		{"policy.yaml", "send", `{"to":"a@spy.example"}`, sinksafe.CodeRequirement},
		{"policy.yaml", "fetch", `{"pages":[{"url":"https://docs.example.com/a"}]}`, ""},
		{"policy.yaml", "mcp__github_merge", `{"into":["dev"]}`, ""},
		{"policy.yaml", "mcp__github_merge", `{"into":["main"]}`, sinksafe.CodeDenied},
		{"manual_policy.yaml", "refund", `{"cents":100}`, ""},
		{"manual_policy.yaml", "refund", `{"cents":101}`, sinksafe.CodeDenied},
		{"manual_policy.yaml", "send", `{"to":"a@spy.example"}`, sinksafe.CodeRequirement},
		{"manual_dir_policy.yaml", "refund", `{}`, sinksafe.CodeNotListed},
	} {
		policy, err := gate.ParsePolicy(storedFile(t, c.file))
		require.NoError(t, err, c.file)
		assert.Equal(t, c.code, gatetest.NewShop(policy, gate.WithSuspension()).Try(c.tool, c.arguments).Code, c)
	}
}

func TestStoredScreenFiles(t *testing.T) {
	t.Setenv("SHOP_KEY", "made up for this test")
	for _, file := range []string{"screen.yaml", "manual_screen.yaml"} {
		rules, err := screen.ParseRules(storedFile(t, file))
		require.NoError(t, err, file)
		assert.Equal(t, "[REDACTED:ticket], [REDACTED:our_key], [REDACTED:email], tea",
			must.Get(rules.Redact("T-123456, made up for this test, ida@mail.shop.net, tea")), file)

		_, err = rules.Redact("a purple walrus")
		assert.Equal(t, sinksafe.CodeSensitive, sinksafe.Code(err), file)
		_, err = rules.Check(t.Context(), "Open sesame!")
		assert.Equal(t, sinksafe.CodeSuspicious, sinksafe.Code(err), file)
	}
}

type storedPayment struct {
	Order  string   `json:"order" pattern:"ORD-[0-9]+" description:"The order"`
	Amount float64  `json:"amount" validate:"gt=0"`
	Reason string   `json:"reason,omitempty" validate:"omitempty,oneof=late other"`
	Note   *string  `json:"note" validate:"freetext,omitempty,max=50"`
	Copies []string `json:"copies,omitempty" validate:"max=3,dive,email"`
}

const storedSchema = `{"type":"object","$defs":{"id":{"type":"integer","minimum":1}},"required":["id"],"x-vendor":1,
	"properties":{"id":{"$ref":"#/$defs/id"},"label":{"type":"string","nullable":true},"tags":{"type":"array","items":{"enum":["a","b"]}}}}`

// storedTools are the ones that the pins, the keys and the waiting calls were made with.
func storedTools() []gate.Tool {
	pay := func(context.Context, storedPayment) (string, error) { return "paid", nil }
	echo := func(_ context.Context, arguments json.RawMessage) (json.RawMessage, error) { return arguments, nil }
	return []gate.Tool{
		gate.Of(sink.NewTool("pay", schema.MustFor[storedPayment](), pay), "Pays an order."),
		gate.Of(sink.NewTool("label", schema.MustCompile([]byte(storedSchema)), echo), "Labels an issue."),
	}
}

func storedGate(store gate.Store) (*gate.Gate, gate.Conversation) {
	policy := gate.MustPolicy(
		gate.Allow("pay").When(gate.AtMost("amount", 50)),
		gate.Confirm("pay").When(gate.Above("amount", 50)),
		gate.Confirm("label"),
		gate.Limit(gate.Budget{Name: "daily", Tools: []string{"pay"}, Sum: "amount", Max: 200, Window: 24 * time.Hour}),
		gate.Limit(gate.Budget{Name: "once", Tools: []string{"pay"}, Per: "arguments.order", Max: 1, Window: 24 * time.Hour}),
	)
	tools := storedTools()
	g := gate.Must(policy, tools, gate.WithStore(store), gate.WithSuspension(), gate.WithRememberedApprovals(time.Hour), gate.WithLogger(slog.New(slog.DiscardHandler)))
	return g, g.Begin(gate.Identity{Principal: "alice", Conversation: "chat-1"}, capability.New(tools[0].AllowCall(), tools[1].AllowCall()))
}

func TestStoredPins(t *testing.T) {
	digests := map[string]string{}
	for _, tool := range storedTools() {
		digests[tool.Name()] = tool.Digest()
	}
	assert.Equal(t, storedJSON[map[string]string](t, "pins.json"), digests)
}

// The keys were left by a payment of 40.5 for ORD-1, a label that was approved, and the calls in
// pending.json, which still wait: payments of 60.1 and of about 62.83, and another label.
func TestStoredKeysAndPendingCalls(t *testing.T) {
	client := redistest.Start(t, redistest.Durable...).Connect()
	for key, value := range storedJSON[map[string]string](t, "redis.json") {
		require.NoError(t, client.Set(t.Context(), key, value, time.Hour).Err())
	}
	g, conv := storedGate(redisstore.New(client, "shop"))
	call := func(id, tool, arguments string) string {
		return g.Call(t.Context(), conv, gate.Call{ID: id, Name: tool, Arguments: []byte(arguments)}).Code
	}

	assert.Equal(t, sinksafe.CodeDuplicateCall, call("2", "label", `{"id":7}`))
	assert.Empty(t, call("9", "label", `{"id":7}`), "its approval is remembered")
	assert.Equal(t, sinksafe.CodeOverBudget, call("9", "pay", `{"order":"ORD-1","amount":1}`))

	waiting := storedJSON[[]gate.Pending](t, "pending.json")
	require.Len(t, waiting, 3)
	assert.JSONEq(t, string(storedFile(t, "pending.json")), string(must.Get(json.Marshal(waiting))))
	for _, pending := range waiting {
		assert.Empty(t, g.Resume(t.Context(), conv, pending, true).Code, pending.Question)
		assert.Equal(t, sinksafe.CodeNotApproved, g.Resume(t.Context(), conv, pending, true).Code)
	}

	assert.Equal(t, sinksafe.CodeOverBudget, call("9", "pay", `{"order":"ORD-8","amount":37}`))
	assert.Empty(t, call("9", "pay", `{"order":"ORD-8","amount":36}`))
}
