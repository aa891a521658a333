package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/testenv"
)

func replayed(t *testing.T, input string, args ...string) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, run(t.Context(), args, strings.NewReader(input), &out))
	return out.String()
}

func TestScript(t *testing.T) {
	if _, err := sandbox.NewInterpreter("bash"); err != nil {
		testenv.Missing(t, "%v", err)
	}
	want, err := os.ReadFile("testdata/script.out")
	require.NoError(t, err)
	assert.Equal(t, string(want), replayed(t, ""))

	saved := filepath.Join(t.TempDir(), "calls.jsonl")
	require.NoError(t, os.WriteFile(saved, []byte("\uFEFF"+strings.ReplaceAll(strings.TrimSpace(string(script)), "\n", "\r\n \r\n")), 0o600))
	assert.Equal(t, string(want), replayed(t, "", saved))
}

func TestABadLineCostsOnlyItself(t *testing.T) {
	const good = `{"id":"call_1","name":"calculate","arguments":"{\"formula\":\"1+1\"}"}`
	for line, want := range map[string]string{
		`calculate 1+1`:                        "refused - syntax:",
		`{"name":"calculate","arguments":{"fo`: "refused - truncated:",
		`{"name":"Calculate"}`:                 "refused Calculate not_listed:",
		`{"name":"a\nallowed"}`:                "refused - invalid_fields:",
		`{"name":"calculate"}`:                 "refused calculate invalid_fields:",
		strings.Repeat("[", 5*maxLineBytes):    "refused - too_large:",
		`{"name":"refund","arguments":{"order":"ORD-1003","cents":1,"reason":"late"}}`: `allowed refund {"error":`,
	} {
		out := regexp.MustCompile(` +`).ReplaceAllString(replayed(t, line+"\n"+good, "-"), " ")
		first, rest, _ := strings.Cut(out, "\n")
		assert.Contains(t, first, want)
		assert.Equal(t, "allowed calculate 2\n", rest)
	}
}
