package otelgate_test

import (
	"context"
	"fmt"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/otelgate"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

var quiet = gate.WithLogger(slog.New(slog.DiscardHandler))

// A telemetry is the observer on the real SDK, which keeps all in memory.
type telemetry struct {
	sinksafe.ContextObserver
	t       *testing.T
	tracers *sdktrace.TracerProvider
	spans   *tracetest.SpanRecorder
	reader  *sdkmetric.ManualReader
}

// newTelemetry also checks, at the end of the test, that every span has ended.
func newTelemetry(t *testing.T, opts ...otelgate.Option) *telemetry {
	tm := &telemetry{t: t, spans: tracetest.NewSpanRecorder(), reader: sdkmetric.NewManualReader()}
	tm.tracers = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(tm.spans))
	meters := sdkmetric.NewMeterProvider(sdkmetric.WithReader(tm.reader))
	tm.ContextObserver = otelgate.New(append(opts, otelgate.WithTracerProvider(tm.tracers), otelgate.WithMeterProvider(meters))...)
	t.Cleanup(func() { assert.Len(t, tm.spans.Ended(), len(tm.spans.Started()), "a span has not ended") })
	return tm
}

func (tm *telemetry) onlySpan() sdktrace.ReadOnlySpan {
	require.Len(tm.t, tm.spans.Ended(), 1)
	return tm.spans.Ended()[0]
}

func (tm *telemetry) metrics() map[string]metricdata.Metrics {
	var collected metricdata.ResourceMetrics
	require.NoError(tm.t, tm.reader.Collect(tm.t.Context(), &collected))
	byName := map[string]metricdata.Metrics{}
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			byName[m.Name] = m
		}
	}
	return byName
}

// counts returns how many measurements each time series of a metric has.
func (tm *telemetry) counts(name string) map[string]int {
	counts := map[string]int{}
	switch data := tm.metrics()[name].Data.(type) {
	case metricdata.Sum[int64]:
		for _, point := range data.DataPoints {
			counts[point.Attributes.Encoded(attribute.DefaultEncoder())] = int(point.Value)
		}
	case metricdata.Histogram[float64]:
		for _, point := range data.DataPoints {
			counts[point.Attributes.Encoded(attribute.DefaultEncoder())] = int(point.Count)
		}
	}
	return counts
}

// spanTexts returns every text of every span.
func (tm *telemetry) spanTexts() string {
	var texts []any
	for _, span := range tm.spans.Ended() {
		texts = append(texts, span.Name(), span.Status().Description, asMap(span.Attributes()))
		for _, event := range span.Events() {
			texts = append(texts, event.Name, asMap(event.Attributes))
		}
	}
	return fmt.Sprintln(texts...)
}

func asMap(attrs []attribute.KeyValue) map[string]any {
	byKey := map[string]any{}
	for _, attr := range attrs {
		byKey[string(attr.Key)] = attr.Value.AsInterface()
	}
	return byKey
}

type note struct {
	Text string `json:"text,omitempty" validate:"freetext"`
}

type action = func(context.Context, note) (string, error)

func succeed(context.Context, note) (string, error) { return "done", nil }

// gateOf returns a gate with the one tool act, and a conversation of Alice's.
func gateOf(rule gate.Rule, act action, opts ...gate.Option) (*gate.Gate, gate.Conversation) {
	tool := gate.Of(sink.NewTool("act", schema.MustFor[note](), act), "")
	g := gate.Must(gate.MustPolicy(rule.Named("r")), []gate.Tool{tool}, append(opts, quiet)...)
	return g, g.Begin(gate.Identity{Principal: "alice", Conversation: "c"}, capability.New(gate.Permits(tool)...))
}
