package gate_test

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

//go:embed testdata/policy.yaml
var policyFile string

func assertCodes(t *testing.T, s *gatetest.Shop, want map[string][]string) {
	t.Helper()
	for code, calls := range want {
		for _, call := range calls {
			name, arguments, _ := strings.Cut(call, " ")
			r := s.Try(name, arguments)
			assert.Equal(t, code, r.Code, "%s: %s", call, r.Content)
		}
	}
}

func TestRulesFromAFile(t *testing.T) {
	for _, file := range []string{policyFile, "\uFEFF\r\n" + strings.NewReplacer("\n", " \r\n\r\n", "effect: allow", "effect: Allow").Replace(policyFile)} {
		assertCodes(t, gatetest.NewShop(must.Get(gate.ParsePolicy([]byte(file))), gate.WithSuspension()), map[string][]string{
			"": {
				`refund {"cents":100}`, `refund {"cents":"1e2"}`, `send {"to":"A@shop.example","cc":"","bcc":["B <b@shop.example>"],"subject":null}`,
				`fetch {"pages":[{"url":"https://docs.example.com/a"}]}`, `mcp__github_merge {"into":["dev",8]}`,
			},
			sinksafe.CodePending: {`refund {"cents":100.0000000000000001}`, `refund {"cents":5000}`},
			sinksafe.CodeDenied: {
				`refund {"cents":5001}`, `refund {"cents":-1}`, "refund", `refund {"cents":[1]}`, `refund {"cents":1,"Cents":9000}`,
				`fetch {"pages":[]}`, `fetch {"pages":[{"url":"https://docs.example.com"},{"url":"https://spy.example"}]}`, `fetch {"pages":[{"url":"https://docs.example.com"},{}]}`,
				`mcp__github_merge {"into":["dev","main"]}`, `mcp__github_merge {"into":7.0}`, `mcp__github_merge {"into":[{"name":"main"}]}`, "mcp__github_merge",
			},
			sinksafe.CodeRequirement: {
				"send", `send {"to":"a@shop.example","BCC":["a@spy.example"]}`, `send {"to":["a@shop.example"],"to[]":"a@spy.example"}`, `send {"to":[{"address":"a@spy.example"}]}`,
				`send {"to":"a@shop.example, a@spy.example"}`, `send {"to":"a@shop.example","subject":"!"}`,
			},
			sinksafe.CodeNotListed: {"drop_notes"},
		})
	}
}

func TestConditionsInGo(t *testing.T) {
	assertCodes(t, gatetest.NewShop(gate.MustPolicy(
		gate.Allow("send"), gate.Confirm("send").When(gate.Not(gate.RecipientsIn("message.to[]", allowlist.MustRecipients("shop.example")))),
		gate.Allow("fetch").When(gate.PathIn("file", allowlist.MustDir(t.TempDir())), gate.OneOf("raw?", false)), gate.Deny("fetch").When(gate.Below("n?", 0.5)),
	)), map[string][]string{
		"":                       {`send {"message":{"to":["a@shop.example"]}}`, `fetch {"file":"a"}`, `fetch {"file":"a","raw":false,"n":0.5}`},
		sinksafe.CodeNotApproved: {`send {"message":{"to":["a@shop.example"],"cc":"a@spy.example"}}`, "send"},
		sinksafe.CodeDenied:      {`fetch {"file":"../a"}`, `fetch {"file":"a","raw":true}`, `fetch {"file":"a","n":0}`, `fetch {"file":"a","n":"x"}`},
	})
	for _, test := range []struct {
		name string
		rule gate.Rule
	}{
		{"a zero rule", gate.Rule{}},
		{"no tools", gate.Allow()},
		{"a zero condition", gate.Allow("a").When(gate.Condition{})},
		{"a denial with a requirement", gate.Deny("a").Require(gate.AtLeast("n", 1))},
		{"a budget with only tools", gate.Limit(gate.Budget{Tools: []string{"a"}})},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := gate.NewPolicy(test.rule)
			assert.Error(t, err)
		})
	}
}

func TestABadFileNamesTheLineAndChangesNothing(t *testing.T) {
	s := gatetest.NewShop(must.Get(gate.ParsePolicy([]byte(policyFile))))
	for _, c := range []struct{ name, from, to, want string }{
		{"an unknown key", "    when:\n      - {path: cents, min", "    whenn:\n      - {path: cents, min", `line 6: unknown key "whenn"`},
		{"an empty when", "      - {path: cents, min: 1, max: 100}\n", "", "line 6: when has no value"},
		{"a condition with no test", ", min: 1, max: 100}", "}", "line 7: the condition on cents tests nothing"},
		{"a word for a number", "max: 100}", "max: ten}", `line 7: "ten" is not a plain number`},
		{"a thousands separator", "max: 100}", "max: 1,000}", "line 7"},
		{"a bad path", "max: 100}", "max: 101}\n      - {path: a..b, max: 1}", "line 8"},
		{"no roles", "roles: [admin]\n", "roles: []\n", "line 36: roles is empty"},
		{"a pattern for a glob", "tools: [fetch]", "tools: [fetch.*]", "line 21: rule pages"},
		{"a tool in another case", "tools: [fetch]", "tools: [Fetch]", "line 21: rule pages: it misses the tool fetch"},
		{"an unknown effect", "effect: deny", "effect: block", "line 28: effect must be one of"},
		{"a repeated id", "id: pages", "id: github", "line 24: rule github: another rule"},
		{"a bad pattern", `"[^!]*"`, `"("`, "line 18"},
		{"a bad window", "window: 24h", "window: 1 day", "line 38: window"},
		{"a later version", "version: 1", "version: 2", "line 1"},
		{"a repeated key", "    effect: confirm", "    effect: confirm\n    effect: allow", "line 10"},
		{"an example that fails", "above: 100,", "above: 200,", "line 41: the example expects confirm, but gets refuse"},
		{"an empty file", policyFile, "", "line 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Contains(t, policyFile, c.from)
			assert.ErrorContains(t, s.Reload(gate.ParsePolicy([]byte(strings.Replace(policyFile, c.from, c.to, 1)))), c.want)
		})
	}
	assertCodes(t, s, map[string][]string{"": {`refund {"cents":1}`}, sinksafe.CodeDenied: {`refund {"cents":9000}`}})
}

func TestReloadIsOneStep(t *testing.T) {
	// Each policy denies the call, but the rules of one with the lack of the other's would not.
	policies := []gate.Policy{gate.MustPolicy(gate.Allow("*"), gate.Deny("send").When(gate.AtLeast("n", 1))), gate.MustPolicy(gate.Allow("fetch"))}
	s := gatetest.NewShop(policies[0])
	var wg sync.WaitGroup
	for i := range 200 {
		wg.Go(func() { assert.NoError(t, s.Reload(policies[i%2], nil)) })
		wg.Go(func() { s.Try("send", `{"n":1}`) })
	}
	wg.Wait()
	assert.Zero(t, s.Runs.Load())
}

func TestImportLiteLLM(t *testing.T) {
	const config = `
model_list: []
guardrails:
  - guardrail_name: tools
    litellm_params:
      guardrail: tool_permission
      mode: post_call
      violation_message_template: "{tool_name} by {rule_id}: {default_message}"
      rules:
        - {id: mail, tool_name: ^send$, decision: Allow, allowed_param_patterns: {"to[]": '\w+@shop\.example', urgent: "False|1\\.5"}}
        - {id: no-notes, tool_name: "drop_.*", tool_type: function, decision: DENY}
        - {id: glob, tool_name: "mcp__github_*", decision: allow}
        - {id: secrets, tool_name: fetch, decision: deny, allowed_param_patterns: {url: ".*secret.*"}}
        - {id: small, tool_name: refund, decision: allow, allowed_param_patterns: {cents: '\d{1,2}'}}
        - {id: rest, tool_name: "fetch|refund|drop_notes", decision: allow}
        - {id: glob, tool_type: custom, decision: allow, tool_name: null}
      default_action: Deny
      on_disallowed_action: rewrite`
	p, traps, err := gate.ImportLiteLLM([]byte(config))
	require.NoError(t, err)
	s := gatetest.NewShop(p)
	assert.Equal(t, []string{"refund", "send", "fetch"}, names(s.Tools(s.Alice)))
	assertCodes(t, s, map[string][]string{
		"": {`send {"to":["a@shop.example"],"urgent":false}`, `send {"to":["a@shop.example"],"urgent":1.50}`, `fetch {"url":"a"}`, `refund {"cents":999}`},
		sinksafe.CodeDenied: {
			`send {"to":["a@shop.example"]}`, `send {"to":"a@shop.example","urgent":false}`, `send {"to[]":"a@shop.example","to":"a@spy.example","urgent":false}`,
			`send {"to":["a@shop.example",{"a":"a@spy.example"}],"urgent":false}`, `fetch {"url":"a secret"}`, "fetch", "mcp__github_merge",
		},
	})
	assert.Equal(t, "drop_notes by no-notes: Tool 'drop_notes' denied by rule 'no-notes'", s.Try("drop_notes", "").Content)
	assert.Equal(t, []string{"", sinksafe.CodeDenied}, codesOf(s.CallAll(t.Context(), s.Alice, []gate.Call{{Name: "fetch", Arguments: []byte(`{"url":"a"}`)}, {Name: "send"}})))
	require.Len(t, traps, 3)
	for i, want := range []string{"line 12: rule glob: mcp__github_* looks like a glob", "line 14: rule small: a call that fails its patterns is then allowed by the rule rest", "line 16: rule glob: an earlier"} {
		assert.Contains(t, traps[i], want)
	}

	for _, test := range []struct {
		name     string
		from, to string
	}{
		{"a glob for a pattern", `"drop_.*"`, `"*"`},
		{"a repeat with no minimum", `\d{1,2}`, `\d{,2}`},
		{"an unknown decision", "DENY", "maybe"},
		{"an unknown key", "allowed_param_patterns", "param_patterns"},
		{"another guardrail", "tool_permission", "other"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, _, err := gate.ImportLiteLLM([]byte(strings.Replace(config, test.from, test.to, 1)))
			assert.ErrorContains(t, err, "line ")
		})
	}
}

func TestARuleOnPartOfAFolder(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"shared/": "", "link": "-> shared"})
	s := gatetest.NewShop(must.Get(gate.ParsePolicy(fmt.Appendf(nil, `
rules:
  - {effect: allow, tools: send, require: {path: name, dir: {root: %q, allow: "**/*.md"}}}
  - {effect: confirm, tools: send, when: {path: name, not: true, dir: {root: %[1]q, deny: /shared}}}`, top))))
	for _, test := range []struct {
		name  string
		paths []string
		code  string
	}{
		{"outside the part", []string{"a.md", "a/shared/b.md"}, ""},
		{"in the part", []string{"shared/a.md", "./shared/a.md", top + "/shared/a.md", "link/a.md", "a/../shared/a.md"}, sinksafe.CodeNotApproved},
		{"not allowed at all", []string{"a.txt", "../a.md"}, sinksafe.CodeRequirement},
	} {
		t.Run(test.name, func(t *testing.T) {
			for _, path := range test.paths {
				assert.Equal(t, test.code, s.Try("send", fmt.Sprintf(`{"name":%q}`, path)).Code, path)
			}
		})
	}
}

func TestASyntaxErrorNamesWhatCannotBeSeen(t *testing.T) {
	for _, test := range []struct{ name, file, says string }{
		{"a tab", "rules:\n\t- {effect: allow, tools: a}\n", "indented with a tab"},
		{"a no-break space after a key", "version:\u00a01\nrules: []\n", "line 1 has a no-break or wide space"},
		{"an unquoted package name", "rules:\n- {effect: allow, tools: [a, @scope/b]}\n", "quote text that starts with @"},
		{"a wide space after a dash", "rules:\n- effect: allow\n-\u3000effect: deny\n  tools: a\n", "line 3 has a no-break or wide space"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := gate.ParsePolicy([]byte(test.file))
			assert.ErrorContains(t, err, test.says)
		})
	}
	_, err := gate.ParsePolicy([]byte("rules:\n- effect: deny\n  tools: a\n  message: \"No:\u00a0ask\tfirst\"\n"))
	assert.NoError(t, err, "within a text both are ordinary")
}

func TestAnEmbeddedPolicyPassesOverOnlyTheListedKeys(t *testing.T) {
	file := []byte("port: 80\nrules: [{effect: allow, tools: [read]}]\n")
	_, err := gate.ParseEmbeddedPolicy(file, []string{"port"})
	assert.NoError(t, err)
	_, err = gate.ParseEmbeddedPolicy(file, []string{"host"})
	assert.ErrorContains(t, err, `line 1: unknown key "port"`)
}
