package gate_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/screen"
	"github.com/sinksafe/sinksafe/sink"
)

type saveArgs struct {
	Text string `json:"text" validate:"freetext"`
}

func TestAMarkerIsNotSavedOverASecret(t *testing.T) {
	settings := "retries: 3\ngithub: " + githubToken + "\n"
	read := toolOf(func() string { return settings })
	save := gate.Of(sink.NewTool("save", schema.MustFor[saveArgs](), func(_ context.Context, args saveArgs) (string, error) {
		settings = args.Text
		return "saved", nil
	}), "")
	g := gate.Must(gate.MustPolicy(gate.Allow("*")), []gate.Tool{read, save}, gate.WithRedactor(screen.MustRedactor()), quiet)
	call := func(name string, arguments map[string]string) gate.Result {
		conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(read.AllowCall(), save.AllowCall()))
		return g.Call(t.Context(), conv, gate.Call{Name: name, Arguments: must.Get(json.Marshal(arguments))})
	}

	edited := strings.Replace(call("act", nil).Content, "3", "5", 1)
	refused := call("save", map[string]string{"text": edited})
	assert.Equal(t, sinksafe.CodeSensitive, refused.Code)
	assert.Contains(t, refused.Content, "[REDACTED:github]")
	assert.Contains(t, refused.Content, "change only")
	require.Contains(t, settings, githubToken)

	assert.Equal(t, "saved", call("save", map[string]string{"text": "retries: 5\n"}).Content)
}

func TestMarkersInArguments(t *testing.T) {
	everything := gate.MustPolicy(gate.Allow("*"))
	redactor := gate.WithRedactor(screen.MustRedactor())
	for _, c := range []struct{ name, arguments, code string }{
		{"a whole value", `{"token":"[REDACTED:github]"}`, sinksafe.CodeSensitive},
		{"deep in a list", `{"a":[{"b":["x=[REDACTED:card];"]}]}`, sinksafe.CodeSensitive},
		{"a key", `{"[REDACTED:email] 1":true}`, sinksafe.CodeSensitive},
		{"written with escapes", `{"a":"\u005bREDACTED:jwt\u005d"}`, sinksafe.CodeSensitive},
		{"the word", `{"a":"The token was REDACTED: see the log."}`, ""},
		{"another program's marker", `{"a":"[REDACTED]"}`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.code, gatetest.NewShop(everything, redactor).Try("send", c.arguments).Code)
			assert.Equal(t, c.code, gatetest.NewShop(everything, redactor, gate.WithUnsafeMonitorMode()).Try("send", c.arguments).Code)
			assert.Empty(t, gatetest.NewShop(everything).Try("send", c.arguments).Code, "with no redactor, it is only text")
		})
	}
}

func TestAToolThatTakesMarkers(t *testing.T) {
	echo := func(_ context.Context, args saveArgs) (string, error) { return args.Text, nil }
	search := gate.Of(sink.NewTool("search", schema.MustFor[saveArgs](), echo), "")
	taking := search.TakingMarkers()
	assert.Equal(t, search.Digest(), taking.Digest())

	g := gate.Must(gate.MustPolicy(gate.Allow("*")), []gate.Tool{taking}, gate.WithRedactor(screen.MustRedactor()), quiet)
	conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(search.AllowCall()))
	r := g.Call(t.Context(), conv, gate.Call{Name: "search", Arguments: []byte(`{"text":"[REDACTED:github]"}`)})
	assert.Equal(t, "[REDACTED:github]", r.Content)
}
