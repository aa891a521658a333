package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
)

const allowEverything = "rules:\n- {effect: allow, tools: \"*\"}\n"

// ruleOnV is a rule on the argument v of send.
func ruleOnV(effect, test string) string {
	return "- effect: " + effect + "\n  tools: send\n  when:\n    path: v\n    " + strings.ReplaceAll(test, "\n", "\n    ") + "\n"
}

func sends(t *testing.T, file string, v any, roles ...string) bool {
	t.Helper()
	policy, err := gate.ParsePolicy([]byte(file))
	require.NoError(t, err)
	s := gatetest.NewShop(policy)
	conv := s.Begin(gate.Identity{Principal: "alice", Roles: roles}, s.Grant)
	return s.Call(t.Context(), conv, gate.Call{Name: "send", Decoded: map[string]any{"v": v}}).Code == ""
}

func TestWhatATestMayHaveMeantIsInDoubt(t *testing.T) {
	branches, others := []any{"main", "Master"}, []any{"dev", "maintenance", "or"}
	for _, c := range []struct {
		name, test     string
		inDoubt, unmet []any
	}{
		{"a bar", "one_of: [main|master]", branches, others},
		{"a bar beside another value", "one_of: [prod, main | master]", branches, others},
		{"a semicolon", "one_of: [main; master]", branches, others},
		{"a space", "one_of: [main master]", branches, others},
		{"no brackets", "one_of: main master", branches, others},
		{"or", "one_of: main or master", branches, others},
		{"a spaced slash", "one_of: [prod, main / master]", branches, others},
		{"dashes without spaces", "one_of:\n  -main\n  -master", branches, others},
		{"one dash without a space", "one_of:\n  -main", []any{"main"}, others},
		{"a forgotten dash", "one_of:\n  - main\n    master", branches, others},
		{"parentheses", "one_of: (main master)", branches, others},
		{"back quotes", "one_of:\n  - a`main`|`master`", []any{"master"}, others},
		{"phrases", "one_of: [in progress|on hold]", []any{"in progress", "on hold"}, []any{"progress", "on"}},
		{"thousands", "one_of: [1,000]", []any{1000}, []any{100, 10}},
		{"thousands among others", "one_of: [5, 2,500.50, -1,000,000]", []any{2500.5, -1e6}, []any{52, 1e6}},
		{"a list of numbers", "one_of: [1, 100]", nil, []any{1100}},
		{"a negative number", "one_of: -1", nil, []any{1}},
		{"a quoted phrase", `one_of: ["in progress"]`, nil, []any{"progress"}},
		{"a phrase beside another value", "one_of: [in progress, done]", nil, []any{"progress"}},
		{"a name with a slash and a dash", "one_of: feature/log-in", nil, []any{"feature", "in"}},
		{"spaces around a pattern's bar", "pattern: main | master", branches, others},
		{"spaces in a pattern's group", "pattern: 'refs/(main | master)'", []any{"refs/main", "refs/master"}, others},
		{"a space after a pattern's bar", "pattern: release/.*| main", []any{"main"}, others},
		{"spaces that a pattern means", "pattern: '.*( rm | dd ).*'", nil, []any{"a form", "add it"}},
		{"a pattern in slashes", "pattern: /main|master/", branches, others},
		{"a pattern with flags", "pattern: '/ma(in|ster)/i'", branches, others},
		{"a raw string", "pattern: r'main|master'", branches, others},
		{"a pattern of directories", "pattern: /.*/", nil, others},
	} {
		t.Run(c.name, func(t *testing.T) {
			deny := allowEverything + ruleOnV("deny", c.test)
			allow := "rules:\n" + ruleOnV("allow", c.test)
			allowOthers := "rules:\n" + ruleOnV("allow", "not: true\n"+c.test)
			for _, v := range c.inDoubt {
				assert.False(t, sends(t, deny, v), "a deny on %v", v)
				assert.False(t, sends(t, allow, v), "an allow on %v", v)
				assert.False(t, sends(t, allowOthers, v), "an allow under not on %v", v)
			}
			for _, v := range c.unmet {
				assert.True(t, sends(t, deny, v), "a deny on %v", v)
				assert.True(t, sends(t, allowOthers, v), "an allow under not on %v", v)
			}
		})
	}
}

func TestAPhraseIsOneValueWhereTheFileOrTheSchemaShowsIt(t *testing.T) {
	file := allowEverything + ruleOnV("deny", "one_of: [in progress]")
	withExample := file + "examples:\n- {tool: send, arguments: {v: in progress}, expect: refuse}"
	assert.False(t, sends(t, withExample, "in progress"))
	assert.True(t, sends(t, withExample, "progress"))

	tool := toolWith("send", []byte(`{"properties": {"v": {"enum": ["in progress", "progress"]}}}`))
	g := must.Get(gate.New(must.Get(gate.ParsePolicy([]byte(file))), []gate.Tool{tool}))
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(tool.AllowCall()))
	for v, runs := range map[string]bool{"in progress": false, "progress": true} {
		result := g.Call(t.Context(), conv, gate.Call{Name: "send", Decoded: map[string]any{"v": v}})
		assert.Equal(t, runs, result.Code == "", v)
	}
}

func TestARoleThatMayBeAListRestrictsItsParts(t *testing.T) {
	const rule = "- effect: %s\n  tools: send\n  roles: %s\n"
	for _, roles := range []string{"[intern trainee]", "intern or trainee", "\n    -intern\n    -trainee"} {
		deny := allowEverything + fmt.Sprintf(rule, "deny", roles)
		assert.False(t, sends(t, deny, 1, "intern"), roles)
		assert.False(t, sends(t, deny, 1, "trainee"), roles)
		assert.True(t, sends(t, deny, 1, "lead"), roles)
		assert.False(t, sends(t, "rules:\n"+fmt.Sprintf(rule, "allow", roles), 1, "intern"), roles)
	}
	for _, roles := range []string{`["team lead"]`, "[team lead, guest]", "[team lead]\n- {effect: allow, tools: fetch, roles: [team lead, guest]}"} {
		deny := allowEverything + fmt.Sprintf(rule, "deny", roles)
		assert.False(t, sends(t, deny, 1, "team lead"), roles)
		assert.True(t, sends(t, deny, 1, "lead"), roles)
	}
	assert.True(t, sends(t, "rules:\n"+fmt.Sprintf(rule, "allow", "[team lead]"), 1, "team lead"))
}
