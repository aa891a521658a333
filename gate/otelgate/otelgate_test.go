package otelgate_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/otelgate"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/screen"
	"github.com/sinksafe/sinksafe/sink"
)

const (
	durations = "gen_ai.execute_tool.duration"
	decisions = "sinksafe.gate.decisions"
)

// private is an argument that no span may show by default.
const private = "confidential"

var (
	act            = gate.Call{ID: "7", Name: "act", Arguments: []byte(`{"text":"` + private + `"}`)}
	rejectsPrivate = gate.WithRedactor(screen.MustRedactor(screen.WithPattern("word", private, screen.Reject)))
	requiresOther  = gate.Allow("act").Require(gate.OneOf("text", "other"))
)

func failWith(err error) action {
	return func(_ context.Context, n note) (string, error) { return "", fmt.Errorf("%s: %w", n.Text, err) }
}

func TestACallFollowsTheConventions(t *testing.T) {
	tm := newTelemetry(t)
	g, conv := gateOf(gate.Allow("act"), succeed, gate.WithObserver(tm))
	g.Call(t.Context(), conv, act)

	span := tm.onlySpan()
	assert.Equal(t, "execute_tool act", span.Name())
	assert.Equal(t, trace.SpanKindInternal, span.SpanKind())
	assert.Subset(t, span.Attributes(), []any{
		semconv.GenAIOperationNameExecuteTool,
		semconv.GenAIToolName("act"),
		semconv.GenAIToolType("function"),
		semconv.GenAIToolCallID("7"),
		semconv.GenAIConversationID("c"),
		semconv.EnduserID("alice"),
	})

	histogram := tm.metrics()[durations]
	assert.Equal(t, "s", histogram.Unit)
	point := histogram.Data.(metricdata.Histogram[float64]).DataPoints[0]
	assert.InDelta(t, span.EndTime().Sub(span.StartTime()).Seconds(), point.Sum, 1e-9)
	assert.Equal(t, map[string]int{"gen_ai.tool.name=act,gen_ai.tool.type=function": 1}, tm.counts(durations))
	assert.Equal(t, map[string]int{"gen_ai.tool.name=act,sinksafe.rule=r,sinksafe.ruling=allowed": 1}, tm.counts(decisions))
}

func TestEveryWayOfACallShowsWithoutItsArguments(t *testing.T) {
	type attrs = map[string]any
	allow := gate.Allow("act")
	echo := func(_ context.Context, n note) (string, error) { return n.Text, nil }
	panics := func(_ context.Context, n note) (string, error) { panic(n.Text) }
	checkPanics := gate.Func("f", func(_ context.Context, _ gate.Identity, n note) (bool, error) { panic(n.Text) })
	refusal := &sinksafe.Rejection{Code: sinksafe.CodePathDenied, Reason: private}
	bobSays := func(approved bool) gate.Option {
		return gate.WithAnswerer(func(context.Context, gate.Question) (gate.Answer, error) {
			return gate.Answer{Approved: approved, By: gate.Identity{Principal: "bob"}, Reason: private}, nil
		})
	}

	for _, test := range []struct {
		name      string
		rule      gate.Rule
		act       action
		option    []gate.Option
		want      attrs
		errorType any
		hasRun    bool
		hasPanic  bool
	}{
		{name: "succeeded", rule: allow, act: echo, want: attrs{"sinksafe.ruling": "allowed", "sinksafe.outcome": "succeeded"}, hasRun: true},
		{name: "refused", rule: requiresOther, want: attrs{"sinksafe.ruling": "refused", "sinksafe.rule": "r"}, errorType: "requirement"},
		{name: "suspended", rule: gate.Confirm("act"), option: []gate.Option{gate.WithSuspension()}, want: attrs{"sinksafe.ruling": "suspended", "sinksafe.code": "pending"}},
		{name: "approved", rule: gate.Confirm("act"), act: echo, option: []gate.Option{bobSays(true)}, want: attrs{"sinksafe.approver": "bob"}, hasRun: true},
		{name: "declined", rule: gate.Confirm("act"), option: []gate.Option{bobSays(false)}, want: attrs{"sinksafe.approver": "bob"}, errorType: "not_approved"},
		{name: "monitored", rule: requiresOther, act: echo, option: []gate.Option{gate.WithUnsafeMonitorMode()}, want: attrs{"sinksafe.would": "requirement"}, hasRun: true},
		{name: "a check panicked", rule: allow.When(checkPanics), want: attrs{"sinksafe.ruling": "refused"}, errorType: "unavailable", hasPanic: true},
		{name: "the store failed", rule: allow, option: []gate.Option{gate.WithStore(downStore{})}, want: attrs{"sinksafe.store_error": "down"}, errorType: "unavailable"},
		{name: "refused within", rule: allow, act: failWith(refusal), want: attrs{"sinksafe.outcome": "refused"}, errorType: "path_denied", hasRun: true},
		{name: "failed", rule: allow, act: failWith(os.ErrClosed), want: attrs{"sinksafe.outcome": "failed"}, errorType: "tool_failed", hasRun: true},
		{name: "timed out", rule: allow, act: failWith(context.DeadlineExceeded), want: attrs{"sinksafe.code": "tool_failed"}, errorType: "timed_out", hasRun: true},
		{name: "cancelled", rule: allow, act: failWith(context.Canceled), want: attrs{"sinksafe.outcome": "cancelled"}, errorType: "cancelled", hasRun: true},
		{name: "panicked", rule: allow, act: panics, want: attrs{"sinksafe.outcome": "panicked"}, errorType: "panicked", hasRun: true, hasPanic: true},
		{name: "withheld", rule: allow, act: echo, option: []gate.Option{rejectsPrivate}, want: attrs{"sinksafe.code": "sensitive"}, errorType: "withheld", hasRun: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			plain := newTelemetry(t)
			unsafe := newTelemetry(t, otelgate.WithUnsafeValues())
			opts := append([]gate.Option{gate.WithObserver(plain), gate.WithObserver(unsafe), gate.WithUnsafeArgumentLogging()}, test.option...)
			g, conv := gateOf(test.rule, test.act, opts...)
			g.Call(t.Context(), conv, act)

			span := plain.onlySpan()
			got := asMap(span.Attributes())
			assert.Subset(t, got, test.want)
			assert.Equal(t, test.errorType, got["error.type"])
			assert.Equal(t, test.errorType != nil, span.Status().Code == codes.Error)
			assert.Equal(t, test.hasPanic, strings.Contains(plain.spanTexts(), "exception.type:panic"))
			assert.Len(t, plain.counts(decisions), 1)
			assert.Equal(t, test.hasRun, len(plain.counts(durations)) == 1)

			assert.NotContains(t, plain.spanTexts(), private)
			assert.NotContains(t, plain.spanTexts(), "goroutine")
			assert.Contains(t, unsafe.onlySpan().Attributes(), semconv.GenAIToolCallArgumentsKey.String(string(act.Arguments)))
			assert.Equal(t, test.hasPanic, strings.Contains(unsafe.spanTexts(), "goroutine"))
			assert.Equal(t, plain.counts(decisions), unsafe.counts(decisions))
			assert.Equal(t, plain.counts(durations), unsafe.counts(durations))
		})
	}
}

type downStore struct{}

func (downStore) Apply(context.Context, []gate.Claim) (int, error) { return 0, errors.New("down") }

func TestAResumedCallNamesItsApproverAndNotItsToken(t *testing.T) {
	tm := newTelemetry(t, otelgate.WithUnsafeValues())
	g, conv := gateOf(gate.Confirm("act"), succeed, gate.WithObserver(tm), gate.WithSuspension(), gate.WithUnsafeArgumentLogging())
	pending := *g.Call(t.Context(), conv, act).Pending
	g.Answer(t.Context(), conv, pending, gate.Answer{Approved: true, By: gate.Identity{Principal: "bob"}})

	require.Len(t, tm.spans.Ended(), 2)
	want := map[string]any{"gen_ai.tool.call.id": "7", "sinksafe.approver": "bob", "sinksafe.outcome": "succeeded"}
	assert.Subset(t, asMap(tm.spans.Ended()[1].Attributes()), want)
	assert.NotContains(t, tm.spanTexts(), pending.Token)
}

func TestTheCallsOfATurnAreSiblingsAndAToolsSpanIsAChild(t *testing.T) {
	tm := newTelemetry(t)
	tracer := tm.tracers.Tracer("test")
	g, conv := gateOf(gate.Allow("act"), func(ctx context.Context, _ note) (string, error) {
		_, own := tracer.Start(ctx, "own")
		own.End()
		return "done", nil
	}, gate.WithObserver(tm))

	ctx, turn := tracer.Start(t.Context(), "turn")
	g.CallAll(ctx, conv, []gate.Call{{Name: "act"}, {Name: "act"}})
	turn.End()

	spans := tm.spans.Ended()
	require.Len(t, spans, 5)
	for _, own := range []int{0, 2} {
		call := spans[own+1]
		assert.Equal(t, call.SpanContext(), spans[own].Parent())
		assert.Equal(t, turn.SpanContext(), call.Parent())
	}
}

func TestAWithheldRefusalOfAnInnerGateLeavesTheOuterSpanOpen(t *testing.T) {
	tm := newTelemetry(t)
	inner, innerConv := gateOf(gate.Allow("act"), succeed, gate.WithObserver(tm), rejectsPrivate)
	outer, conv := gateOf(gate.Allow("act"), func(ctx context.Context, _ note) (string, error) {
		assert.Contains(t, inner.Call(ctx, innerConv, gate.Call{Name: private}).Content, "withheld")
		assert.True(t, trace.SpanFromContext(ctx).IsRecording())
		return "done", nil
	}, gate.WithObserver(tm))
	outer.Call(t.Context(), conv, act)

	span := tm.spans.Ended()[1]
	assert.Equal(t, codes.Unset, span.Status().Code)
	assert.Equal(t, "sinksafe.withheld", span.Events()[0].Name)
	assert.NotContains(t, tm.spanTexts(), private)
}

func TestMadeUpToolsShareOneName(t *testing.T) {
	plain := newTelemetry(t)
	unsafe := newTelemetry(t, otelgate.WithUnsafeValues())
	shop := gatetest.NewShop(gatetest.Policy, gate.WithObserver(plain), gate.WithObserver(unsafe))
	gatetest.InParallel([]*gatetest.Shop{shop}, func(s *gatetest.Shop, i int) gate.Result {
		s.Try("fetch", "{}")
		return s.Try(fmt.Sprint(private, i), "{}")
	})
	shop.Try("drop_notes", "{}") // which the gate has, and does not offer

	assert.Len(t, plain.counts(decisions), 3)
	assert.Subset(t, plain.counts(decisions), map[string]int{
		"gen_ai.tool.name=_OTHER,sinksafe.code=not_listed,sinksafe.ruling=refused":     200,
		"gen_ai.tool.name=drop_notes,sinksafe.code=not_listed,sinksafe.ruling=refused": 1,
	})
	assert.NotContains(t, plain.spanTexts(), private)
	assert.Equal(t, plain.counts(decisions), unsafe.counts(decisions))
	assert.Contains(t, unsafe.spanTexts(), "sinksafe.unknown_tool:"+private+"199")
	assert.NotContains(t, unsafe.spanTexts(), "execute_tool "+private)
}

func TestEffectsAreEventsOfTheCall(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(root, private), nil, 0o600))
	dir := allowlist.MustDir(root)
	plain := newTelemetry(t)
	unsafe := newTelemetry(t, otelgate.WithUnsafeValues())

	for _, tm := range []*telemetry{plain, unsafe} {
		files := sink.NewFiles(sink.WithObserver(tm))
		grant := capability.New(files.AllowRead(dir))
		g, conv := gateOf(gate.Allow("act"), func(ctx context.Context, n note) (string, error) {
			_, found := files.ReadFile(ctx, grant, must.Get(dir.Check(n.Text)))
			_, missing := files.ReadFile(ctx, grant, must.Get(dir.Check(n.Text+".old")))
			_, refused := files.ReadFile(ctx, capability.New(), must.Get(dir.Check(n.Text)))
			return "", errors.Join(found, missing, refused)
		}, gate.WithObserver(tm))
		g.Call(t.Context(), conv, act)

		assert.Len(t, tm.onlySpan().Events(), 3)
		assert.Equal(t, map[string]int{
			"sinksafe.op=files.read":                        1,
			"error.type=failed,sinksafe.op=files.read":      1,
			"error.type=not_granted,sinksafe.op=files.read": 1,
		}, tm.counts("sinksafe.sink.effects"))
	}
	assert.NotContains(t, plain.spanTexts(), private)
	assert.NotContains(t, plain.spanTexts(), "sinksafe.reason")
	refused := asMap(unsafe.onlySpan().Events()[2].Attributes)
	assert.Contains(t, refused["sinksafe.subject"], private)
	assert.NotEmpty(t, refused["sinksafe.reason"])
}

func TestAFindingIsAnEventOfTheSpanInItsContext(t *testing.T) {
	tm := newTelemetry(t)
	rules := screen.MustRules(screen.WithPattern("word", private, screen.Mask))
	echo := func(_ context.Context, prompt string) (string, error) { return prompt, nil }
	model := screen.New(rules).Wrap(echo, screen.WithObserver(tm), screen.WithLogger(nil))

	ctx, chat := tm.tracers.Tracer("test").Start(t.Context(), "chat")
	must.Get(model(ctx, "a "+private))
	chat.End()

	want := map[string]any{"sinksafe.rule": "word", "sinksafe.action": "mask", "sinksafe.start": int64(2), "sinksafe.end": int64(14)}
	assert.Equal(t, want, asMap(tm.onlySpan().Events()[0].Attributes))
	assert.Equal(t, map[string]int{"sinksafe.action=mask,sinksafe.rule=word": 1}, tm.counts("sinksafe.screen.findings"))
}

type brokenError struct{}

func (brokenError) Error() string { panic("broken") }

func TestOddTextsAreFitToExport(t *testing.T) {
	for _, test := range []struct {
		name string
		err  error
	}{
		{"not UTF-8", errors.New("caf\xE9")},
		{"long", errors.New(strings.Repeat("茶", 100_000))},
		{"an Error method that panics", brokenError{}},
	} {
		t.Run(test.name, func(t *testing.T) {
			tm := newTelemetry(t, otelgate.WithUnsafeValues())
			fail := func(context.Context, note) (string, error) { return "", test.err }
			g, conv := gateOf(gate.Allow("act"), fail, gate.WithObserver(tm), gate.WithUnsafeArgumentLogging())
			g.Call(t.Context(), conv, gate.Call{ID: "\xFF", Name: "act"})

			assert.Contains(t, asMap(tm.onlySpan().Attributes()), "sinksafe.reason")
			assert.True(t, utf8.ValidString(tm.spanTexts()))
			assert.Less(t, len(tm.spanTexts()), 10_000)
		})
	}
}

func TestTheGlobalProviderIsTheDefault(t *testing.T) {
	tm := newTelemetry(t)
	otel.SetTracerProvider(tm.tracers)
	g, conv := gateOf(gate.Allow("act"), succeed, gate.WithObserver(otelgate.New()))
	g.Call(t.Context(), conv, act)
	assert.Equal(t, "execute_tool act", tm.onlySpan().Name())
}

func TestTheSDKIsNotLinked(t *testing.T) {
	linked := string(must.Get(exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()))
	assert.Contains(t, linked, "go.opentelemetry.io/otel/trace")
	assert.NotContains(t, linked, "go.opentelemetry.io/otel/sdk")
}
