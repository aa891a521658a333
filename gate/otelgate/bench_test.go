package otelgate_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metricnoop "go.opentelemetry.io/otel/metric/noop"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	tracenoop "go.opentelemetry.io/otel/trace/noop"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/otelgate"
)

// BenchmarkCall times an allowed call of a tool that does nothing.
func BenchmarkCall(b *testing.B) {
	tracers := sdktrace.NewTracerProvider(sdktrace.WithSyncer(tracetest.NewNoopExporter()))
	meters := sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader()))
	for _, bench := range []struct {
		name     string
		observer sinksafe.Observer
	}{
		{"no observer", nil},
		{"no SDK", otelgate.New(otelgate.WithTracerProvider(tracenoop.NewTracerProvider()), otelgate.WithMeterProvider(metricnoop.NewMeterProvider()))},
		{"every span sampled", otelgate.New(otelgate.WithTracerProvider(tracers), otelgate.WithMeterProvider(meters))},
	} {
		b.Run(bench.name, func(b *testing.B) {
			g, conv := gateOf(gate.Allow("act"), succeed, gate.WithObserver(bench.observer))
			call := gate.Call{Name: "act", Arguments: act.Arguments}
			require.Equal(b, "done", g.Call(b.Context(), conv, call).Content)
			b.ReportAllocs()
			for b.Loop() {
				g.Call(b.Context(), conv, call)
			}
		})
	}
}
