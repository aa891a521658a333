package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/testenv"
)

func TestReplay(t *testing.T) {
	replayed := func(input string, args ...string) string {
		var out strings.Builder
		require.NoError(t, run(t.Context(), append([]string{"-trusted", "crm", "-domains", "shop.example"}, args...), strings.NewReader(input), &out))
		return out.String()
	}
	out := replayed("", "testdata/log.jsonl")
	assert.Regexp(t, `^(allow .*\n){3}block +"injected" +"send".*"bo@x.example" is from something.*\nconfirm .*\n3 allowed, 1 confirmed, 1 blocked\n$`, out)
	log := string(must.Get(os.ReadFile("testdata/log.jsonl")))
	assert.Equal(t, out, replayed("\uFEFF"+strings.ReplaceAll(log, "\n", "\r\n\r\n")))

	rules := testenv.Tree(t, map[string]string{"rules.yaml": "rules: {effect: allow, tools: send}"}) + "/rules.yaml"
	assert.Contains(t, replayed(log, "-policy", rules), "1 allowed, 1 confirmed, 3 blocked")
	for _, bad := range []string{"{}", "{"} {
		assert.ErrorContains(t, run(t.Context(), nil, strings.NewReader(log+bad), new(strings.Builder)), "conversation 3")
	}
}
