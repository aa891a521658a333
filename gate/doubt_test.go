package gate_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func TestADenialCoversOtherNamesForTheSameThing(t *testing.T) {
	root := testenv.Tree(t, map[string]string{"secret/a": "", "open/a": ""})
	require.NoError(t, os.Symlink("secret", filepath.Join(root, "link")))
	require.NoError(t, os.Symlink("secret/new", filepath.Join(root, "dangling")))
	for _, c := range []struct {
		name            string
		condition       gate.Condition
		denied, allowed []any
	}{
		{
			"a path",
			gate.PathIn("v", allowlist.MustDir(root+"/secret")),
			[]any{root + "/secret/a", root + "/x/../secret/a", root + "/link/a", root + "/link/b/c", root + "/dangling", "../secret/a"},
			[]any{root + "/open/a", root + "/open/b/c"},
		},
		{"a pattern", gate.Matches("v", ".*DROP.*"), []any{"a DROP b", "a\nDROP b", "DROP\n"}, []any{"a\nb"}},
		{"a host", gate.HostIn("v", allowlist.MustHosts("https://spy.example")), []any{"http://spy.example/", "https://spy.example:8443/a"}, []any{"http://shop.example/"}},
		{"a recipient", gate.RecipientsIn("v", allowlist.MustRecipients("ceo@shop.example")), []any{"ceo+a@shop.example"}, []any{"help+a@shop.example"}},
		{"a flag", gate.OneOf("v", "yes"), []any{"yes", true, 1}, []any{"no"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := gatetest.NewShop(gate.MustPolicy(gate.Allow("*"), gate.Deny("send").When(c.condition)))
			codeFor := func(v any) string {
				return s.Call(t.Context(), s.Alice, gate.Call{Name: "send", Decoded: map[string]any{"v": v}}).Code
			}
			for _, v := range c.denied {
				assert.Equal(t, sinksafe.CodeDenied, codeFor(v), v)
			}
			for _, v := range c.allowed {
				assert.Empty(t, codeFor(v), v)
			}
		})
	}
}

type payment struct {
	Lines []struct {
		Cents int `json:"cents"`
	} `json:"lines"`
}

func TestTyposInAPolicy(t *testing.T) {
	pay := sink.NewTool("pay_back", schema.MustFor[payment](), func(context.Context, payment) (string, error) { return "", nil })
	for _, test := range []struct {
		name       string
		rule, want string
	}{
		{"swapped letters", `tools: pya_back`, "but there is pay_back"},
		{"a dash and a plural", `tools: pay-backs`, "but there is pay_back"},
		{"a glob in another case", `tools: "Pay*"`, "letter case"},
		{"a glob for roles", `tools: pay_back, roles: "*"`, "leave roles out for everyone"},
		{"an unknown optional field", `tools: pay_back, when: {path: "line?", max: 1}`, "have no line"},
		{"an unknown field in a list", `tools: pay_back, when: {path: "lines[].cent", max: 1}`, "have no lines[].cent"},
		{"JSONPath", `tools: pay_back, when: {path: $.lines, max: 1}`, "not a path"},
		{"an empty range", `tools: pay_back, when: {path: "lines[].cents", min: 500, max: 100}`, "no number"},
		{"a proper range", `tools: pay_back, when: {path: "lines[].cents", min: 1, max: 100}`, ""},
		{"a field of another gate's tool", `tools: [pay_back, elsewhere], when: {path: "other?", max: 1}`, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			policy, err := gate.ParsePolicy([]byte("rules:\n- {effect: deny, " + test.rule + "}"))
			if err == nil {
				_, err = gate.New(policy, []gate.Tool{gate.Of(pay, "")})
			}
			if test.want == "" {
				assert.NoError(t, err)
				return
			}
			assert.ErrorContains(t, err, test.want)
			assert.ErrorContains(t, err, "line 2")
		})
	}
}

func TestATurnWaitsForItsApproval(t *testing.T) {
	policy := gate.MustPolicy(gate.Allow("send"), gate.Confirm("refund"), gate.Limit(gate.Budget{Name: "a", Tools: []string{"refund"}, Sum: "cents", Max: 10, Window: time.Hour}))
	s := gatetest.NewShop(policy, gate.WithSuspension())
	turn := []gate.Call{{ID: "1", Name: "refund", Arguments: []byte(`{"cents":5}`)}, {Name: "send"}}
	results := s.CallAll(t.Context(), s.Alice, turn)
	assert.Equal(t, []string{sinksafe.CodePending, sinksafe.CodeBatchRefused}, []string{results[0].Code, results[1].Code})
	assert.Zero(t, s.Runs.Load())

	assert.Empty(t, s.Resume(t.Context(), s.Alice, *results[0].Pending, true).Code)
	assert.Equal(t, sinksafe.CodeDuplicateCall, s.Call(t.Context(), s.Alice, turn[0]).Code, "nobody is asked in vain")
	assert.Equal(t, sinksafe.CodeOverBudget, s.Try("refund", `{"cents":6}`).Code)

	require.NoError(t, s.Reload(policy.DroppingRefused(), nil))
	turn[0].ID = "2"
	results = s.CallAll(t.Context(), s.Alice, turn)
	assert.Equal(t, []string{sinksafe.CodePending, ""}, []string{results[0].Code, results[1].Code})
}

func TestErrorsOfTheApplicationStayPrivate(t *testing.T) {
	var log strings.Builder
	fails := gate.Decide(func(context.Context, gate.Request) (gate.Verdict, error) {
		return gate.Verdict{}, errors.New("private")
	}, "*")
	r := gatetest.NewShop(gate.MustPolicy(fails), gate.WithLogger(slog.New(slog.NewTextHandler(&log, nil)))).Try("send", "{}")
	assert.Contains(t, log.String(), "code=unavailable")
	assert.NotContains(t, log.String()+r.Content, "private")

	read := sink.NewTool("read", schema.MustFor[struct{}](), func(context.Context, struct{}) (string, error) { return "", fmt.Errorf("/private: %w", fs.ErrNotExist) })
	g := gate.Must(gate.MustPolicy(gate.Allow("*")), []gate.Tool{gate.Of(read, "")}, quiet)
	r = g.Call(t.Context(), g.Begin(gate.Identity{Principal: "alice"}, capability.New(read.AllowCall())), gate.Call{Name: "read"})
	assert.Equal(t, "the tool failed: file does not exist", r.Content)
}
