package data_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func parseJSON(text string) (data.Value, error) {
	options := data.Defaults()
	return options.ParseJSON([]byte(text))
}

func TestAKeyThatIsNoStringIsASyntaxError(t *testing.T) {
	for _, c := range []struct{ name, input string }{
		{"a list with a duplicate key inside", `{[{"sift":false,"sift":f`},
		{"an object with a duplicate key", `{{"a":1,"a":2}:1}`},
		{"after a member", `{"a":[{"b":1,[[{"c":1,"c":1}]]:2}]}`},
		{"a list that never closes", "{" + strings.Repeat("[", 20_000)},
		{"a number", `{1:2}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := parseJSON(c.input)
			assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeSyntax).Reason, "must be a string")
		})
	}
}

func TestADuplicateKeyIsNamedByItsPath(t *testing.T) {
	_, err := parseJSON(`[0,{"0":[[],{"a/b":1,"a/b":2}]}]`)
	assert.Equal(t, `[1].0[1]["a/b"]`, testenv.Refused(t, err, sinksafe.CodeSyntax).Fields[0].Path)
}

func TestAnyRunOfTokensIsParsedOrRefused(t *testing.T) {
	token := rapid.SampledFrom([]string{"{", "}", "[", "]", ",", ":", `"a"`, `"a":`, `"a":1,`, `{"a":1,"a":`, "1", "f", "null", `"`})
	rapid.Check(t, func(t *rapid.T) {
		for _, tokens := range rapid.SliceOfN(rapid.SliceOfN(token, 1, 10), 50, 50).Draw(t, "documents") {
			text := strings.Join(tokens, "")
			if _, err := parseJSON(text); err != nil {
				require.NotEmpty(t, sinksafe.Code(err), text)
			} else {
				require.True(t, json.Valid([]byte(text)), text)
			}
		}
	})
}
