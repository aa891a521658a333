package gate_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/screen"
	"github.com/sinksafe/sinksafe/sink"
)

type record struct {
	Level, Msg, Tool, Call, Principal, Code, Outcome, Panic, Stack string
}

// A journal keeps a gate's log.
type journal struct{ bytes.Buffer }

func (j *journal) option() gate.Option {
	return gate.WithLogger(slog.New(slog.NewJSONHandler(j, nil)))
}

func (j *journal) records(t *testing.T) (records []record) {
	for line := range bytes.Lines(j.Bytes()) {
		var r record
		require.NoError(t, json.Unmarshal(line, &r))
		records = append(records, r)
	}
	require.NotEmpty(t, records)
	return records
}

func TestTheLogHasEachOutcome(t *testing.T) {
	dir := allowlist.MustDir(t.TempDir())
	rejecting := gate.WithRedactor(screen.MustRedactor(screen.WithPattern("plan", "private plan", screen.Reject)))
	for _, c := range []struct {
		outcome, code, level string
		tool                 func(context.Context) (any, error)
	}{
		{"succeeded", "", "INFO", func(context.Context) (any, error) { return "private", nil }},
		{"refused", sinksafe.CodeOutsideRoot, "WARN", func(context.Context) (any, error) { return dir.Check("../private") }},
		{"failed", sinksafe.CodeToolFailed, "WARN", func(context.Context) (any, error) { return nil, errors.New("private") }},
		{"failed", sinksafe.CodeToolFailed, "WARN", func(context.Context) (any, error) { return nil, gate.Failf("private") }},
		{"failed", sinksafe.CodeToolFailed, "WARN", func(context.Context) (any, error) { return make(chan int), nil }},
		{"timed_out", sinksafe.CodeToolFailed, "WARN", func(ctx context.Context) (any, error) { <-ctx.Done(); return nil, ctx.Err() }},
		{"cancelled", sinksafe.CodeToolFailed, "WARN", func(context.Context) (any, error) { return nil, context.Canceled }},
		{"panicked", sinksafe.CodeToolFailed, "ERROR", func(context.Context) (any, error) { panic("private") }},
		{"panicked", sinksafe.CodeToolFailed, "ERROR", func(context.Context) (any, error) { return nil, (*sinksafe.Rejection)(nil) }},
		{"withheld", sinksafe.CodeSensitive, "WARN", func(context.Context) (any, error) { return "the private plan", nil }},
	} {
		t.Run(c.outcome, func(t *testing.T) {
			var log journal
			run := func(ctx context.Context, _ struct{}) (any, error) {
				assert.Contains(t, log.String(), `"msg":"allowed"`, "a call that kills the process must have left a record")
				return c.tool(ctx)
			}
			tool := gate.Of(sink.NewTool("act", schema.MustFor[struct{}](), run, sink.WithTimeout(time.Millisecond)), "")
			g := gate.Must(gate.MustPolicy(gate.Allow("*")), []gate.Tool{tool}, log.option(), rejecting)
			g.Call(t.Context(), g.Begin(gate.Identity{Principal: "alice"}, capability.New(tool.AllowCall())), gate.Call{ID: "7", Name: "act"})

			records := log.records(t)
			require.Len(t, records, 2)
			last := records[1]
			last.Panic, last.Stack = "", ""
			assert.Equal(t, record{Level: c.level, Msg: "finished", Tool: "act", Call: "7", Principal: "alice", Code: c.code, Outcome: c.outcome}, last)
			assert.NotContains(t, log.String(), "private")
		})
	}
}

// A fuse panics in whichever of its roles it is given.
type fuse struct{}

func (fuse) MarshalJSON() ([]byte, error)                     { panic("private") }
func (fuse) Apply(context.Context, []gate.Claim) (int, error) { panic("private") }
func (fuse) String() string                                   { panic("private") }
func (fuse) LogValue() slog.Value                             { return slog.Value{} }

// fusedText is an argument whose decoder panics on the text "private".
type fusedText struct{}

func (*fusedText) UnmarshalText(text []byte) error {
	if string(text) == "private" {
		panic("private")
	}
	return nil
}

type fusedArgs struct {
	Text *fusedText `json:"text" validate:"freetext"`
}

func TestAPanicInAnyCheckIsALoggedRefusal(t *testing.T) {
	allow, confirm, plain := gate.Allow("*"), gate.Confirm("*"), gate.Call{ID: "1", Name: "act"}
	panickingRule := allow.When(gate.Func("", func(context.Context, gate.Identity, fusedArgs) (bool, error) { panic("private") }))
	panickingReviewer := gate.WithReviewer(func(context.Context, gate.Request) (gate.Verdict, error) { panic("private") })
	panickingApprover := gate.WithApprover(func(context.Context, gate.Question) (bool, error) { panic("private") })
	panickingEvidence := gate.WithReviewer(func(context.Context, gate.Request) (gate.Verdict, error) {
		return gate.Verdict{Effect: gate.Confirmed, Evidence: fuse{}}, nil
	})
	for _, c := range []struct {
		name string
		rule gate.Rule
		call gate.Call
		opts []gate.Option
	}{
		{"decoding an argument", allow, gate.Call{Name: "act", Arguments: []byte(`{"text":"private"}`)}, nil},
		{"encoding decoded arguments", allow, gate.Call{Name: "act", Decoded: map[string]any{"text": fuse{}}}, nil},
		{"a rule", panickingRule, plain, nil},
		{"the reviewer", allow, plain, []gate.Option{panickingReviewer}},
		{"the evidence", allow, plain, []gate.Option{panickingEvidence, gate.WithSuspension()}},
		{"the approver", confirm, plain, []gate.Option{panickingApprover}},
		{"the store", allow, plain, []gate.Option{gate.WithStore(fuse{})}},
		{"the store, for an approval", confirm, plain, []gate.Option{gate.WithStore(fuse{}), gate.WithSuspension()}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var log journal
			runs := 0
			tool := gate.Of(sink.NewTool("act", schema.MustFor[fusedArgs](), func(context.Context, fusedArgs) (int, error) { runs++; return 0, nil }), "")
			g := gate.Must(gate.MustPolicy(c.rule), []gate.Tool{tool}, append(c.opts, log.option())...)
			conv := g.Begin(gate.Identity{Principal: "alice"}, capability.New(tool.AllowCall()))

			var r gate.Result
			require.NotPanics(t, func() { r = g.Call(t.Context(), conv, c.call) })
			assert.Equal(t, sinksafe.CodeUnavailable, r.Code)
			assert.Zero(t, runs)
			logged := log.records(t)[0]
			assert.Equal(t, "ERROR refused", logged.Level+" "+logged.Msg)
			assert.Contains(t, logged.Stack, "log_test.go")
			assert.NotContains(t, log.String()+r.Content+r.Err.Error(), "private", "a panic's value can quote an argument")

			working := gate.Must(gate.MustPolicy(allow), []gate.Tool{tool}, quiet)
			assert.Empty(t, working.Call(t.Context(), conv, gate.Call{ID: "1", Name: "act", Arguments: []byte(`{"text":"tea"}`)}).Code)
		})
	}
}
