package schema_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// runs reports whether a call gets past a gate that denies it under the condition.
func runs[T any](t *testing.T, s schema.Schema[T], deny gate.Condition, arguments string) (ran bool) {
	t.Helper()
	tool := gate.Of(sink.NewTool("pay", s, func(context.Context, T) (string, error) {
		ran = true
		return "paid", nil
	}), "Pays")
	policy := gate.MustPolicy(gate.Allow("pay"), gate.Deny("pay").When(deny))
	g := gate.Must(policy, []gate.Tool{tool}, gate.WithLogger(slog.New(slog.DiscardHandler)))
	conversation := g.Begin(gate.Identity{Principal: "alice", Conversation: "1"}, capability.New(tool.AllowCall()))
	g.Call(t.Context(), conversation, gate.Call{Name: "pay", Arguments: []byte(arguments)})
	return ran
}

type amounts struct {
	Wide   float64        `json:"wide,omitempty"`
	Narrow *float32       `json:"narrow"`
	Quoted float32        `json:"quoted,string,omitempty"`
	List   []float32      `json:"list,omitempty"`
	ByID   map[int]uint16 `json:"by_id,omitempty"`
	Open   any            `json:"open,omitempty" validate:"freetext"`
}

func TestARuleJudgesTheValueThatTheToolGets(t *testing.T) {
	s := schema.MustFor[amounts](schema.WithQuotedNumbers())
	for _, c := range []struct{ name, path, denied, allowed string }{
		{"float64", "wide", `{"wide":99.999999999999999999}`, `{"wide":3.14159265358979323846}`},
		{"float32", "narrow", `{"narrow":99.999999}`, `{"narrow":99.99999}`},
		{"a quoted number", "narrow", `{"narrow":"99.999999"}`, `{"narrow":"99.5"}`},
		{"the string option", "quoted", `{"quoted":"99.999999"}`, `{"quoted":"0.1"}`},
		{"an open field", "open", `{"open":99.999999999999999999}`, `{"open":3.14159265358979323846}`},
		{"an element", "list[]", `{"list":[99.999999]}`, `{"list":[3.14159265358979323846]}`},
		{"a key that is a number", "by_id.7?", `{"by_id":{"7.0":100}}`, `{"by_id":{"7.0":99}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.False(t, runs(t, s, gate.AtLeast(c.path, 100), c.denied))
			assert.True(t, runs(t, s, gate.AtLeast(c.path, 100), c.allowed))
		})
	}
}

func TestARuleJudgesTheValueThatACompiledToolGets(t *testing.T) {
	s := schema.MustCompile([]byte(fieldA(`{"type":"number"}`)), schema.WithQuotedNumbers())
	assert.False(t, runs(t, s, gate.AtLeast("a", 100), `{"a":99.999999999999999999}`))
	assert.False(t, runs(t, s, gate.AtLeast("a", 100), `{"a":"99.999999999999999999"}`))
	assert.False(t, runs(t, s, gate.AtLeast("a", 100), `{"a":"1e2"}`))
	assert.True(t, runs(t, s, gate.AtLeast("a", 100), `{"a":"99.5"}`))
	assert.True(t, runs(t, s, gate.AtLeast("a", 100), `{"a":3.14159265358979323846}`))
}

func TestTheTreeChangesOnlyWhereTheToolGetsAnotherNumber(t *testing.T) {
	s := schema.MustFor[amounts](schema.WithQuotedNumbers())
	tree := func(arguments string) string {
		return string(access.Read(must.Get(s.Parse([]byte(arguments)))).JSON())
	}
	for _, same := range []string{
		`{"wide":1.50,"narrow":0.1,"quoted":"5.0","list":[1e3,-0,1073741824],"by_id":{"-7":1}}`,
		`{"wide":4611686018427387904}`, `{"wide":1e23}`, `{"wide":"0.30000000000000004"}`, `{"open":99.999999999999999999}`,
	} {
		assert.Equal(t, same, tree(same))
	}
	assert.Equal(t, "3.141592653589793", access.Read(must.Get(s.Parse([]byte(`{"wide":3.14159265358979323846}`)))).Get("wide").Text)
	assert.JSONEq(t, `{"list":[1073741824,1073741824],"quoted":"100"}`, tree(`{"list":[1073741824.5,1073741800],"quoted":"99.999999"}`))

	valid, err := s.Parse([]byte(`{"open":99.999999999999999999,"list":[1073741824.5]}`))
	require.NoError(t, err)
	for range 2 { // the second is filled from the tree
		assert.Equal(t, amounts{Open: json.Number("99.999999999999999999"), List: []float32{1 << 30}}, valid.Value())
	}
}
