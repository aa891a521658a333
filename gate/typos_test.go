package gate_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func toolWith(name string, document []byte, opts ...schema.Option) gate.Tool {
	do := func(context.Context, json.RawMessage) (string, error) { return "", nil }
	return gate.Of(sink.NewTool(name, schema.MustCompile(document, opts...), do), "")
}

type letter struct {
	Recipients []string `json:"recipients" validate:"dive,freetext"`
	Cc         []string `json:"cc,omitempty" validate:"dive,freetext"`
}

// typedTools have schemas as Go, zod and pydantic write them.
func typedTools() []gate.Tool {
	mail := sink.NewTool("mail", schema.MustFor[letter](), func(context.Context, letter) (string, error) { return "", nil })
	return []gate.Tool{
		gate.Of(mail, ""),
		toolWith("merge", []byte(`{"type": "object", "properties": {
			"branch": {"type": "string"}, "count": {"type": "integer", "maximum": 9}, "force": {"type": ["boolean", "null"]},
			"method": {"anyOf": [{"$ref": "#/$defs/Method"}, {"type": "null"}]}, "labels": {"type": "array", "items": {"type": "string"}},
			"author": {"$ref": "#/$defs/Person"}, "env": {"type": "object", "additionalProperties": {"type": "string"}}, "note": {},
			"extra": {"anyOf": [{"$ref": "#/$defs/Person"}, {"type": "object"}]}, "金额（元）": {"type": "number"}
		}, "$defs": {
			"Method": {"enum": ["squash", "rebase"]},
			"Person": {"type": "object", "properties": {"name": {"type": "string"}, "boss": {"$ref": "#/$defs/Person"}}}
		}}`)),
		toolWith("open_ticket", []byte(`{"type": "object", "properties": {"priority": {"type": "string"}}}`), schema.WithOpenObjects()),
		toolWith("搜索", []byte(`{"type": "object"}`)),
	}
}

func load(file string) error {
	policy, err := gate.ParsePolicy([]byte(file))
	if err != nil {
		return err
	}
	_, err = gate.New(policy, typedTools())
	return err
}

// Each of these is a file whose last line is the one under test.
func withTools(tools string) string { return "rules:\n- effect: deny\n  tools: " + tools }
func withRoles(roles string) string { return withTools("merge\n  roles: " + roles) }
func withWhen(when string) string   { return withTools("merge\n  when: " + when) }
func withTest(test string) string   { return withWhen("\n  - path: branch\n    " + test) }
func withBudget(key string) string {
	return "rules: []\nbudgets:\n- {id: a, max: 1, window: 1h, tools: merge, " + key + "}"
}
func withExample(keys string) string {
	return withTools("merge\nexamples:\n- {expect: refuse, " + keys + "}")
}

func TestARuleThatCouldNeverApplyDoesNotLoad(t *testing.T) {
	root := testenv.Tree(t, nil)
	for _, c := range []struct{ name, file, cause string }{
		{"tool in curly quotes", withTools("[“merge”]"), "quot"},
		{"tool in single curly quotes", withTools("‘elsewhere’"), "quot"},
		{"tools with a full-width comma", withTools("[refund，merge]"), "'，'"},
		{"tools with an enumeration comma", withTools("[搜索、合并]"), "'、'"},
		{"tools with a semicolon", withTools("mail;merge"), "one name"},
		{"tools in full-width brackets", withTools("【merge】"), "'【'"},
		{"tool after a no-break space", withTools("[mail,\u00a0merge]"), "U+00A0"},
		{"tool with a zero-width space", withTools("\n  - mail\n  - mer\u200bge"), "U+200B"},
		{"a full-width glob", withTools("mer＊"), "'＊'"},
		{"tool that lacks a letter", withTools("mege"), "there is merge"},
		{"tool with a Cyrillic letter", withTools("mеrge"), "there is merge"},
		{"tool in camel case", withTools("openTicket"), "there is open_ticket"},
		{"tool after a dash", withTools("-merge"), "there is merge"},
		{"glob with the wrong separator", withTools(`"open-*"`), "open_ticket"},
		{"glob that lacks a letter", withTools("[mail, opn_tic*, tickt_*, \"*_tickt\"]"), "open_ticket"},
		{"glob with swapped letters", withTools("opne_*"), "open_ticket"},
		{"glob with a typo within", withTools(`"*tikcet*"`), "open_ticket"},
		{"tool under OpenAI's namespace", withTools("[functions.merge]"), "there is merge"},
		{"tool under a server's name", withTools("mcp__git__merge"), "there is merge"},
		{"glob under OpenAI's namespace", withTools("functions.open_*"), "open_ticket"},
		{"tool of a requirement", "rules:\n- {effect: allow, tools: mial, require: {path: a, max: 1}}", "there is mail"},
		{"role in curly quotes", withRoles("[“intern”]"), "quot"},
		{"roles with a full-width comma", withRoles("[intern，guest]"), "'，'"},
		{"role with a no-break space", withRoles("[\"night\u00a0shift\"]"), "U+00A0"},
		{"path in curly quotes", withTools("elsewhere\n  when: {path: “branch”, one_of: a}"), "quot"},
		{"path with a full-width stop", withTools("elsewhere\n  when: {path: author。name, one_of: a}"), "'。'"},
		{"path with a zero-width space", withTools("elsewhere\n  when: {path: branch\u200b, one_of: a}"), "U+200B"},
		{"path of recipients", "rules:\n- effect: allow\n  tools: mail\n  require: {path: recipents, recipients: [\"@shop.example\"]}", "have no recipents"},
		{"path of recipients in a compiled schema", withWhen("{path: to, recipients: shop.example}"), "have no to"},
		{"path in a compiled schema", withWhen("{path: ref?, one_of: a}"), "have no ref"},
		{"path behind a reference", withWhen("{path: author.boss.nmae, one_of: a}"), "have no author.boss.nmae"},
		{"path into a string", withWhen("{path: branch.name, one_of: a}"), "have no branch.name"},
		{"path under a glob", withTools("\"*\"\n  when: {path: brnach?, one_of: a}"), "there is branch"},
		{"path in an open object", withTools("open_ticket\n  when: {path: priorty?, one_of: a}"), "there is priority"},
		{"list without []", withWhen("{path: labels, one_of: a}"), "labels[]"},
		{"pattern on a number", withWhen("{path: count, pattern: '9+'}"), "never a string"},
		{"hosts on an object", withWhen("{path: author, hosts: 'https://a.example'}"), "never a string"},
		{"bound on a flag", withWhen("{path: force, min: 1}"), "never a number"},
		{"word for a flag", withWhen("{path: force, one_of: yes}"), `never "yes"`},
		{"word for a number", withWhen("{path: count, one_of: [1, many]}"), `never "many"`},
		{"value outside the enum", withWhen("{path: method, one_of: [squash, merge]}"), `never "merge"`},
		{"value outside the enum by case", withWhen("{path: method, not: true, one_of: Squash}"), `never "Squash"`},
		{"value outside the enum under a glob", withTools("\"m*\"\n  when: {path: method, one_of: sqaush}"), `never "sqaush"`},
		{"pattern outside the enum", withWhen("{path: method, pattern: 'fast.*'}"), "no value"},
		{"values without brackets", withTest("one_of: main, master"), "list"},
		{"values without a space", withTest("one_of: main,master"), "list"},
		{"values with a bar", withTest("one_of: main|master"), "list"},
		{"values in one item", withTest("one_of:\n    - main, master"), "list"},
		{"values with a full-width comma", withTest("one_of: [main，master]"), "list"},
		{"value in full-width brackets", withTest("one_of: ［main］"), "list"},
		{"value in curly quotes", withTest("one_of: [“main”]"), "quot"},
		{"value with one curly quote", withTest("one_of: main”"), "quot"},
		{"value after a no-break space", withTest("one_of: [a,\u00a0main]"), "U+00A0"},
		{"quoted value with a zero-width space", withTest("one_of: \"main\u200b\""), "U+200B"},
		{"pattern that is a list", withTest("pattern: main, master"), "list"},
		{"pattern in curly quotes", withTest("pattern: “ma.*”"), "quot"},
		{"pattern with a full-width bar", withTest("pattern: 'main｜master'"), "'｜'"},
		{"pattern with a no-break space", withTest("pattern: 'rm\u00a0-rf.*'"), "U+00A0"},
		{"pattern whose \\b YAML has read", withTest(`pattern: ".*\bDROP\b.*"`), "single quotes"},
		{"pattern with text after its end", withTest("pattern: '$HOME/.*'"), "nothing"},
		{"hosts without brackets", withTest("hosts: https://a.example/x, https://b.example"), "list"},
		{"hosts in one quoted item", withTest(`hosts: "https://a.example/x, https://b.example"`), "list"},
		{"host with a curly quote", withTest("hosts: https://a.example”"), "quot"},
		{"host with a dash", withTest("hosts: https://my–shop.example"), "'–'"},
		{"host's path with a zero-width space", withTest("hosts: https://a.example/admin\u200b/"), "U+200B"},
		{"domain in curly quotes", withTest("recipients: [“spy.example”]"), "quot"},
		{"domains with an enumeration comma", withTest(`recipients: "a.example、b.example"`), "'、'"},
		{"globs without brackets", withTest("dir:\n      root: " + root + "\n      deny: a.key, b.key"), "list"},
		{"glob in curly quotes", withTest("dir: {root: " + root + ", deny: [“a.key”]}"), "quot"},
		{"an empty open range", withWhen("{path: count, above: 5, max: 5}"), "no number"},
		{"a second lower bound", withWhen("{path: count, min: 1, above: 7, max: 5}"), "no number"},
		{"a range in two conditions", withWhen("[{path: count, min: 7}, {path: count, not: true, min: 5}]"), "no number"},
		{"alternatives as two conditions", withWhen("[{path: branch, one_of: main}, {path: branch, one_of: master}]"), "no value"},
		{"values outside their range", withWhen("{path: count, one_of: [1, 2], min: 3}"), "no value"},
		{"sum in curly quotes", withBudget("sum: “count”"), "quot"},
		{"sum of a flag", withBudget("sum: force"), "never a number"},
		{"per of an object", withBudget("per: arguments.author"), "never a string"},
		{"per of no field", withBudget("per: arguments.customer"), "have no customer"},
		{"example's tool in curly quotes", withExample("tool: “merge”"), "quot"},
		{"example's tool with a typo", withExample("tool: mrege"), "there is merge"},
		{"example's role", withExample("tool: merge, roles: [a，b]"), "'，'"},
		{"example's value", withExample("tool: merge, arguments: {labels: [“a”]}"), "quot"},
		{"example's key", withExample("tool: merge, arguments: {“branch”: a}"), "quot"},
	} {
		t.Run(c.name, func(t *testing.T) {
			err := load(c.file)
			require.ErrorContains(t, err, c.cause)
			assert.Regexp(t, `line `+string(rune('1'+strings.Count(c.file, "\n")))+`\b`, err.Error())
		})
	}
}

func TestAnUnusualRuleLoads(t *testing.T) {
	for _, c := range []struct{ name, file string }{
		{"a tool in Chinese", withTools("搜索")},
		{"another gate's tools", withTools("[merge_v2, unmerge, close_ticket, catalog.find, \"github/*\"]")},
		{"another gate's globs", withTools("[close_*, opener_*, mails*, mcp__git__merge*, mcp__git__open_*]")},
		{"roles as directories write", withRoles(`["cn=interns,ou=groups", Support Lead, "R&D", 研发（北京）, "arn:aws:iam::1:role/a", l’équipe]`)},
		{"quoted commas", withTest(`one_of: ["Smith, John", '你好，世界', "“a”", "10\u00a0000"]`)},
		{"apostrophes and emoji", withTest("one_of: [don’t, dogs’, say “yes”, 「重要」通知, ❤\ufe0f, 👩\u200d💻, 山田\u3000太郎, text/html; charset=utf-8, a|b]")},
		{"a pattern with commas", withTest("pattern: a{1,3}, b")},
		{"a pattern of punctuation", withTest("pattern: '[“｜\u00a0\u200b].*？'")},
		{"a pattern in Chinese", withTest("pattern: 删除（全部）.*")},
		{"a pattern with anchors", withTest(`pattern: '^a$|^b\b$'`)},
		{"a host with a comma", withTest(`hosts: ["https://a.example/w_9,h_9/My Docs", "https://bücher。example/你好，世界"]`)},
		{"a named recipient", withTest(`recipients: ['"O’Neil, Ann" <ann@a.example>']`)},
		{"a key in Chinese", withWhen("{path: 金额（元）, min: 1}")},
		{"a key of a map", withWhen("{path: env.HOME, pattern: a}")},
		{"a key of an open object", withTools("open_ticket\n  when: {path: assignee?, one_of: a}")},
		{"a key of an open branch", withWhen("{path: extra.team, one_of: a}")},
		{"a key of any value", withWhen(`{path: "note.a[].b", min: 1}`)},
		{"a key under a glob", withTools("\"*\"\n  when: {path: amount?, min: 1}")},
		{"a key of one of two tools", withTools("[mail, merge]\n  when: {path: branch?, one_of: a}")},
		{"one value for a list", withWhen(`{path: "branch[]", one_of: 7}`)},
		{"a number in a string", withWhen("{path: branch, min: 1}")},
		{"a bound past the schema's", withWhen("{path: count, min: 100}")},
		{"a range of one number", withWhen("{path: count, min: 5, max: 5}")},
		{"two elements of a list", withWhen(`[{path: "labels[]", one_of: a}, {path: "labels[]", one_of: b}]`)},
		{"a flag, and an enum", withWhen("[{path: force, one_of: True}, {path: method, one_of: rebase, pattern: 're.*'}]")},
		{"recipients", withTools("mail\n  when: {path: recipients, recipients: spy.example}")},
		{"an example of an attack", withExample("tool: delete, arguments: {branch: \"main\u200b\", a: \"“b”\"}")},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.NoError(t, load(c.file))
		})
	}
}

func TestAFileSavedDecomposedAllowsWhatAModelWrites(t *testing.T) {
	file := "rules:\n- {effect: allow, tools: send, when: {path: v, one_of: cafe\u0301}}\n- {effect: allow, tools: fetch, when: {path: v, pattern: cafe\u0301.*}}"
	assertCodes(t, gatetest.NewShop(must.Get(gate.ParsePolicy([]byte(file)))), map[string][]string{
		"":                  {`send {"v":"café"}`, `fetch {"v":"cafés"}`, `send {"v":"cafe\u0301"}`},
		sinksafe.CodeDenied: {`send {"v":"cafe"}`, `fetch {"v":"cafes"}`},
	})
}

func TestTyposInGo(t *testing.T) {
	when := gate.Deny("merge").When
	for _, c := range []struct {
		name string
		rule gate.Rule
	}{
		{"a tool", gate.Deny("“merge”")},
		{"a role", gate.Deny("merge").For("intern\u200b")},
		{"a path", when(gate.AtMost("count？", 1))},
		{"a value", when(gate.OneOf("branch", "“main”"))},
		{"a hidden space", when(gate.OneOf("branch", "main\u00a0"))},
		{"a pattern", when(gate.Matches("branch", "“ma.*”"))},
		{"a backspace", when(gate.Matches("branch", "\bmain\b"))},
		{"a range", when(gate.AtLeast("count", 5), gate.AtMost("count", 1))},
		{"a type", when(gate.Matches("count", "1"))},
		{"an enum", when(gate.OneOf("method", "fast"))},
		{"recipients", gate.Allow("mail").Require(gate.Not(gate.RecipientsIn("recipents", allowlist.MustRecipients("a.example"))))},
		{"a sum", gate.Limit(gate.Budget{Name: "a", Tools: []string{"elsewhere"}, Window: time.Hour, Sum: "count\u200b"})},
	} {
		t.Run(c.name, func(t *testing.T) {
			policy, err := gate.NewPolicy(c.rule)
			if err == nil {
				_, err = gate.New(policy, typedTools())
			}
			assert.Error(t, err)
		})
	}
}

// Every field that a real tool declares can have a rule, with any of its listed values.
func TestCorpusOfToolsTakesRulesOnEachField(t *testing.T) {
	type field struct {
		Type any
		Enum []any
	}
	type record struct {
		Name        string
		InputSchema json.RawMessage
	}
	tools, rules := 0, 0
	for _, r := range testenv.Corpus[record](t, "toolcalls/mcp_server_tools.jsonl") {
		var document struct{ Properties map[string]field }
		_, err := schema.Compile(r.InputSchema)
		if err != nil || json.Unmarshal(r.InputSchema, &document) != nil || strings.Contains(r.Name, " ") {
			continue
		}
		var denies []gate.Rule
		for key, f := range document.Properties {
			if strings.ContainsAny(key, " .[]?*") { // no path can name it
				continue
			}
			switch f.Type {
			case "string":
				denies = append(denies, gate.Deny(r.Name).When(gate.Matches(key, "(?s).*")))
			case "integer", "number":
				denies = append(denies, gate.Deny(r.Name).When(gate.AtLeast(key, -1e18)))
			}
			for _, value := range f.Enum {
				if text, ok := value.(string); ok && f.Type == "string" {
					denies = append(denies, gate.Deny(r.Name).When(gate.OneOf(key, text)))
				}
			}
		}
		policy, err := gate.NewPolicy(denies...)
		if assert.NoError(t, err, r.Name) {
			_, err = gate.New(policy, []gate.Tool{toolWith(r.Name, r.InputSchema)})
			assert.NoError(t, err, r.Name)
		}
		tools++
		rules += len(denies)
	}
	t.Logf("%d rules on %d tools", rules, tools)
	assert.Greater(t, rules, 3000)
}

const liteLLMPurge = `guardrails:
  - guardrail_name: tools
    litellm_params:
      guardrail: tool_permission
      mode: post_call
      default_on: true
      default_action: allow
      rules:
        - id: purge
          tool_name: merge
          tool_type: function
          decision: deny
          allowed_param_patterns:
            branch: main
        - {id: rest, tool_name: ".*", decision: allow}
`

func TestALiteLLMRuleThatCouldNeverApplyDoesNotLoad(t *testing.T) {
	load := func(config string) error {
		policy, _, err := gate.ImportLiteLLM([]byte(config))
		if err == nil {
			_, err = gate.New(policy, typedTools())
		}
		return err
	}
	require.NoError(t, load(liteLLMPurge))
	require.NoError(t, load(strings.Replace(liteLLMPurge, "mode: post_call", "mode: [pre_call]\n      api_base: null\n      num_retries: 3", 1)))
	require.NoError(t, load(strings.Replace(liteLLMPurge, "merge", "'elsewhere_[a-z]{1,9}|merge'", 1)))

	for _, c := range []struct{ name, from, to, line string }{
		{"rule for rules", "rules:", "rule:", "line 8"},
		{"rules in capitals", "rules:", "Rules:", "line 8"},
		{"another word for rules", "rules:", "policies:", "line 8"},
		{"rules outside the settings", "      rules:", "    rules:", "line 8"},
		{"a typo in a setting", "default_action", "default_actoin", "line 7"},
		{"a typo in a second guardrail", "guardrails:", "guardrails:\n  - litellm_params: {guardrail: tool_permissions, rules: [{id: a, tool_name: a, decision: deny}]}", "line 2"},
		{"a name in curly quotes", "merge", "“merge”", "line 10"},
		{"a list of names", "merge", "merge, mail", "line 10"},
		{"names with a full-width bar", "merge", "merge｜mail", "line 10"},
		{"names with spaces around the bar", "merge", "merge | mail", "line 10"},
		{"a name in capitals", "merge", "^Merge$", "line 9"},
		{"a typo in a name", "merge", "mail|mrege", "line 9"},
		{"a glob", "merge", "open_*", "line 9"},
		{"a type in capitals", "function", "Function", "line 11"},
		{"a path in curly quotes", "branch:", "“branch”:", "line 14"},
		{"a typo in a path", "branch:", "brnach:", "line 14"},
		{"a pattern saved decomposed", "main", "cafe\u0301", "line 14"},
		{"a pattern in curly quotes", "main", "“main”", "line 14"},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.ErrorContains(t, load(strings.Replace(liteLLMPurge, c.from, c.to, 1)), c.line+":")
		})
	}
}

func TestLiteLLMDeniesACallWithoutArgumentsAtARuleWithPatterns(t *testing.T) {
	for _, decision := range []string{"deny", "allow"} {
		config := strings.NewReplacer("merge", "send", "decision: deny", "decision: "+decision).Replace(liteLLMPurge)
		policy, _, err := gate.ImportLiteLLM([]byte(config))
		require.NoError(t, err)
		assertCodes(t, gatetest.NewShop(policy), map[string][]string{
			sinksafe.CodeDenied: {"send {}", "send"},
			"":                  {`send {"branch":"dev"}`, `send {"other":1}`, "fetch {}"},
		})
	}
}

func FuzzParsePolicy(f *testing.F) {
	f.Add(policyFile)
	f.Add(liteLLMPurge)
	f.Add(withWhen(`[{path: "author.boss[]", one_of: [[a, {b: ]}], min: {`))
	f.Add(withWhen("[[{path: {a: [b]}, one_of: [{}], dir: {root: []}}]]\nexamples: [[], {tool: a, expect: allow, arguments: [{}]}]"))
	tools := typedTools()
	g := must.Get(gate.New(gate.Policy{}, tools))
	f.Fuzz(func(t *testing.T, file string) {
		if err := g.Reload(gate.ParsePolicy([]byte(file))); err != nil {
			require.Contains(t, err.Error(), "gate: ")
		}
		policy, _, err := gate.ImportLiteLLM([]byte(file))
		if err = g.Reload(policy, err); err != nil {
			require.Contains(t, err.Error(), "gate: ")
		}
	})
}
