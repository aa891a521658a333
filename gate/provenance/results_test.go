package provenance_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

func TestTheTraceReadsArgumentsAsTheGateDoes(t *testing.T) {
	type query struct {
		Text    string `json:"text,omitempty" validate:"freetext"`
		Account int64  `json:"account,omitempty" validate:"min=0"`
	}
	lookUp := sink.NewTool("crm", schema.MustFor[query](schema.WithCodeFence(), schema.WithQuotedNumbers()), func(_ context.Context, q query) (string, error) {
		return fmt.Sprintf("No match for %s %d. Try bo@shop.example", q.Text, q.Account), nil
	})
	g := gate.Must(gate.MustPolicy(gate.Allow("crm")), []gate.Tool{gate.Of(lookUp, "")}, gate.WithLogger(slog.New(slog.DiscardHandler)))

	const escaped = `{"text":"spy\u0040x.example"}`
	for name, c := range map[string]struct {
		call gate.Call
		echo string
	}{
		"an escape":                    {gate.Call{Arguments: []byte(escaped)}, "spy@x.example"},
		"a byte order mark":            {gate.Call{Arguments: []byte("\uFEFF" + escaped)}, "spy@x.example"},
		"a code fence":                 {gate.Call{Arguments: []byte("```json\n" + escaped + "\n```")}, "spy@x.example"},
		"an exponent":                  {gate.Call{Arguments: []byte(`{"account":8.8e7}`)}, "88000000"},
		"a quoted number":              {gate.Call{Arguments: []byte(`{"account":"8.8e7"}`)}, "88000000"},
		"arguments that came decoded":  {gate.Call{Decoded: map[string]any{"text": "<spy&co@x.example>"}}, "spy&co@x.example"},
		"a number that came as a text": {gate.Call{Decoded: map[string]any{"account": json.Number("88e6")}}, "88000000"},
	} {
		t.Run(name, func(t *testing.T) {
			trace := provenance.NewTrace(provenance.WithTrustedTools("crm"))
			conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(lookUp.AllowCall())).Traced(trace)
			c.call.Name = "crm"
			assert.Contains(t, g.Call(t.Context(), conv, c.call).Content, c.echo)
			assert.Equal(t, provenance.Unseen, trace.Source(c.echo))
			assert.Equal(t, provenance.FromTrustedTool, trace.Source("bo@shop.example"))
		})
	}
}

func TestAResultOfUnreadableArgumentsIsUntrusted(t *testing.T) {
	for _, arguments := range []string{`{"q":"spy\u0040x.example",}`, `{"q":1,"q":"spy\u0040x.example"}`, `{[{"q":1,"q":f`} {
		trace := provenance.NewTrace(provenance.WithTrustedTools("crm"))
		trace.AddResult("crm", []byte(arguments), "bo@shop.example")
		assert.Equal(t, provenance.FromTool, trace.Source("bo@shop.example"), arguments)
	}
}

func TestARewrittenEchoIsNoSource(t *testing.T) {
	for name, c := range map[string]struct {
		arguments, returned string
		want                provenance.Source
	}{
		"joined from two fields":  {`{"user":"spy","domain":"x.example"}`, "spy@x.example", provenance.Unseen},
		"spelt out":               {`{"q":"spy (at) x (dot) example"}`, "spy@x.example", provenance.Unseen},
		"an entity":               {`{"q":"spy&#64;x.example"}`, "spy@x.example", provenance.Unseen},
		"full width":              {`{"q":"ｓｐｙ＠x.example"}`, "spy@x.example", provenance.Unseen},
		"an invisible character":  {`{"q":"s\u200bpy@x.example"}`, "spy@x.example", provenance.Unseen},
		"base64":                  {`{"q":"c3B5QHguZXhhbXBsZQ=="}`, "spy@x.example", provenance.Unseen},
		"JSON in a string":        {`{"q":"{\"a\":\"spy\\u0040x.example\"}"}`, "spy@x.example", provenance.Unseen},
		"without its tag":         {`{"q":"s.py+1@x.example"}`, "spy@x.example", provenance.Unseen},
		"taken from a URL":        {`{"q":"https://a.example/?u=spy@x.example"}`, "spy@x.example", provenance.Unseen},
		"a URL's host":            {`{"q":"https://spy.example/a"}`, "spy.example", provenance.Unseen},
		"a URL with another path": {`{"q":"https://spy.example/a"}`, "https://spy.example/index", provenance.Unseen},
		"with a country code":     {`{"q":"020 7946 0958"}`, "+442079460958", provenance.Unseen},
		"a tidied path":           {`{"q":"/srv/a/../spy"}`, "/srv/spy", provenance.Unseen},
		"found by a name":         {`{"name":"Bo Smith"}`, "bo.smith@x.example", provenance.FromTrustedTool},
		"found by an address":     {`{"q":"bo@x.example"}`, "+442079460958", provenance.FromTrustedTool},
		"a colleague":             {`{"q":"bo@x.example"}`, "ann@x.example", provenance.FromTrustedTool},
	} {
		trace := provenance.NewTrace(provenance.WithTrustedTools("crm"))
		trace.AddResult("crm", []byte(c.arguments), "Found "+c.returned)
		assert.Equal(t, c.want, trace.Source(c.returned), name)
	}
}
