package data_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/data"
)

func TestASelectorVisitsItsValuesAndReportsDoubt(t *testing.T) {
	for _, test := range []struct {
		name, path, document string
		visits               []string
		complete             bool
	}{
		{"a member", "a.b", `{"a":{"b":1}}`, []string{"1"}, true},
		{"every element", "to[]", `{"to":["x","y"]}`, []string{"x", "y"}, true},
		{"one value in place of a list", "to[]", `{"to":"x"}`, []string{"x"}, true},
		{"an optional value that is missing", "note?", `{}`, nil, true},
		{"a missing value", "note", `{}`, nil, false},
		{"null", "note", `{"note":null}`, nil, false},
		{"an empty list", "to[]", `{"to":[]}`, nil, false},
		{"an element without the member", "to[].a", `{"to":[{},{"a":2}]}`, []string{"2"}, false},
		{"a key of what is no object", "a.b?", `{"a":"b"}`, nil, false},
		{"a key in other letter case", "to?", `{"To":"x"}`, nil, false},
		{"a key that spells a path", "to", `{"to":"x","to[]":"y"}`, []string{"x"}, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			selector, err := data.ParseSelector(test.path)
			require.NoError(t, err)
			assert.Equal(t, strings.TrimSuffix(test.path, "?"), selector.String())
			options := data.Defaults()
			document, err := options.ParseJSON([]byte(test.document))
			require.NoError(t, err)

			var visits []string
			complete := selector.Walk(&document, func(v *data.Value) { visits = append(visits, v.Text) })
			assert.Equal(t, test.visits, visits)
			assert.Equal(t, test.complete, complete)
		})
	}
}
